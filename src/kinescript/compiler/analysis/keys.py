"""Gives each site the key that it adds to identities.

A key is a hash of what the site is, the named functions around it, and how many like it come before. After a live edit,
a site that can be recognised keeps its old key instead, and with it its state and animations.

Random numbers must depend on the text alone, so a site on the way to `random()` is *fixed*, and never inherits a key.
Its hash includes the text of its statement, less the numbers, so that edits of other statements do not change it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from itertools import count

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.effects import Effects
from kinescript.compiler.analysis.model import Analysis
from kinescript.library.registry import Builtin
from kinescript.runtime.identity import hash_text
from kinescript.runtime.program import KeyedSite
from kinescript.syntax import tree

TEXT_COMPARED = 400
"""How many characters of a site, and of its line, serve to recognise it."""
BRACE = re.compile(r"[{};]|//")
NUMBERS_AND_SPACE = re.compile(r"[-\d.\s]")

MATCHERS: tuple[Callable[[KeyedSite], object], ...] = (
    lambda site: (site.label, _text_of(site), "".join(_line_around(site.span)).strip()),
    lambda site: (site.label, _text_of(site)),
    # Editing a state's first value is a request to see it, so such a state starts afresh.
    lambda site: (site.label, _text_of(site) if site.label.rpartition("/")[2].startswith("state ") else ""),
)
"""The ways to recognise a site after an edit, from the strictest to the loosest."""


def assign_keys(analysis: Analysis, effects: Effects, previous: Sequence[KeyedSite]) -> dict[tree.Node, KeyedSite]:
    seen: dict[str, int] = {}
    keyed_sites = {}
    fixed = {node for node in analysis.labels if effects.mentions_random and _leads_to_random(node, analysis, effects)}
    for node, label in analysis.labels.items():
        if node in fixed:
            before, after = _line_around(node.span)
            label += NUMBERS_AND_SPACE.sub("", BRACE.split(before)[-1] + BRACE.split(after)[0])
        number = seen[label] = seen.get(label, 0) + 1
        keyed_sites[node] = KeyedSite(label, node.span, hash_text(f"{label}#{number}"))
    if previous:
        _carry_over(keyed_sites, fixed, previous)
    return keyed_sites


def _text_of(site: KeyedSite) -> str:
    source, start, end = site.span
    return " ".join(source.text[start : min(end, start + TEXT_COMPARED)].split())


def _line_around(span: Span) -> tuple[str, str]:
    """Return the text of a line, before the start of a span and from there on."""
    text, start = span.source.text, span.start
    before, after = text[max(0, start - TEXT_COMPARED) : start], text[start : start + TEXT_COMPARED]
    return before.rpartition("\n")[2], after.partition("\n")[0]


def _carry_over(keyed_sites: dict[tree.Node, KeyedSite], fixed: set[tree.Node], previous: Sequence[KeyedSite]) -> None:
    """Give each recognised site its previous key, and each other site a key that no previous site had."""
    taken = {keyed_sites[node].key for node in fixed}
    unmatched = [node for node in keyed_sites if node not in fixed]
    for matcher in MATCHERS:
        waiting: defaultdict[object, deque[int]] = defaultdict(deque)
        for site in previous:
            if site.key not in taken:
                waiting[matcher(site)].append(site.key)
        candidates, unmatched = unmatched, []
        for node in candidates:
            if keys := waiting[matcher(keyed_sites[node])]:
                keyed_sites[node] = keyed_sites[node]._replace(key=keys.popleft())
                taken.add(keyed_sites[node].key)
            else:
                unmatched.append(node)
    taken.update(site.key for site in previous)
    for node in unmatched:
        site = keyed_sites[node]
        key = next(key for key in (hash_text(f"{site.key}+{n}") for n in count()) if key not in taken)
        keyed_sites[node] = site._replace(key=key)
        taken.add(key)


def _leads_to_random(node: tree.Node, analysis: Analysis, effects: Effects) -> bool:
    if isinstance(node, tree.Call) and isinstance(callee := analysis.callee_of(node), Builtin) and callee.calls_back:
        # Such a built-in passes its identity on to the functions that it is given.
        functions = [argument.value for argument in node.arguments]
        written = [analysis.bodies[function] for function in functions if isinstance(function, tree.FunctionLiteral)]
        is_all_written = len(written) == sum(parameter.called_with is not None for parameter in callee.parameters)
        return any("random" in body.traits for body in written) or (not is_all_written and effects.values_use_random)
    if isinstance(node, tree.For | tree.While | tree.NamedBlock):
        inner = (part for part in tree.walk(node) if isinstance(part, tree.Call | tree.DrawableLiteral))
        return any(_leads_to_random(part, analysis, effects) for part in inner)
    return "random" in effects.of(node)
