"""Gives each site the key that it adds to identities.

A key is a hash of what the site is, the named functions around it, and how many like it come before. After a
live edit, a site that can be recognised keeps its old key instead, and with it its state and animations. Sites on
the way to `random()` never do, so that random numbers depend on the text alone.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from itertools import count

from kinescript.compiler.effects import Effects
from kinescript.compiler.model import Analysis
from kinescript.runtime.identity import hash_text
from kinescript.runtime.program import Mark
from kinescript.syntax import tree

TEXT_COMPARED = 400

LIKENESSES: tuple[Callable[[Mark], object], ...] = (
    lambda mark: (mark.label, mark.text, mark.line),
    lambda mark: (mark.label, mark.text),
    # Editing a state's first value is a request to see it, so such a state starts afresh.
    lambda mark: (mark.label, mark.text if mark.label.rpartition("/")[2].startswith("state ") else ""),
)


def assign_keys(analysis: Analysis, effects: Effects, previous: Sequence[Mark]) -> dict[tree.Node, Mark]:
    seen: Counter[str] = Counter()
    marks = {}
    for node, label in analysis.labels.items():
        seen[label] += 1
        source, start, end = node.span
        line_start = source.text.rfind("\n", max(0, start - TEXT_COMPARED), start) + 1 or max(0, start - TEXT_COMPARED)
        line = source.text[line_start : start + TEXT_COMPARED].partition("\n")[0]
        text = source.text[start : min(end, start + TEXT_COMPARED)]
        marks[node] = Mark(label, " ".join(text.split()), line.strip(), hash_text(f"{label}#{seen[label]}"))
    if previous:
        _carry_over(marks, effects, previous)
    return marks


def _carry_over(marks: dict[tree.Node, Mark], effects: Effects, previous: Sequence[Mark]) -> None:
    fixed = {node for node in marks if "random" in effects.program and _leads_to_random(node, effects)}
    taken = {marks[node].key for node in fixed}
    unmatched = [node for node in marks if node not in fixed]
    for likeness in LIKENESSES:
        waiting: defaultdict[object, deque[int]] = defaultdict(deque)
        for mark in previous:
            if mark.key not in taken:
                waiting[likeness(mark)].append(mark.key)
        candidates, unmatched = unmatched, []
        for node in candidates:
            if keys := waiting[likeness(marks[node])]:
                marks[node] = marks[node]._replace(key=keys.popleft())
                taken.add(marks[node].key)
            else:
                unmatched.append(node)
    taken.update(mark.key for mark in previous)
    for node in unmatched:
        mark = marks[node]
        key = next(key for key in (hash_text(f"{mark.key}+{n}") for n in count()) if key not in taken)
        marks[node] = mark._replace(key=key)
        taken.add(key)


def _leads_to_random(node: tree.Node, effects: Effects) -> bool:
    is_container = isinstance(node, tree.For | tree.While | tree.NamedBlock)
    return "random" in (effects.within(node) if is_container else effects.of(node))
