"""Finds what each name in an `add` or a `remove` stands for: blocks that timelines added, or a `named` picture."""

from collections import defaultdict
from collections.abc import Sequence

from kinescript.base.diagnostics import ScriptError, did_you_mean
from kinescript.runtime.film.plan import Addition, NameCheck
from kinescript.runtime.film.timeline import NamedStep, Section
from kinescript.runtime.film.visibility import Visibility


def resolve_names(top: Section, scenes: Sequence[Section]) -> None:
    """Give each step to its things. A name belongs to the step's own scene if it can, or else to the whole film."""
    sections = (*scenes, top)
    blocks = {section: {step.name for step in section.named_steps if step.addition} for section in sections}
    users: defaultdict[str, set[Section]] = defaultdict(set)
    for section in sections:
        for step in section.named_steps:
            users[step.name].add(section)

    def owner_of(step: NamedStep, section: Section) -> Section:
        name, facts = step.name, section.layer.facts
        if name in blocks[section] or name in section.drawn_names or name in facts.names:
            return section
        if name in blocks[top] or name in top.drawn_names:
            return top
        seen_by = sections if section is top else (section, top)
        if any(name in each.drawn_names for each in seen_by):
            return section
        if not any(each.layer.facts.may_name(name) for each in seen_by):
            raise _unknown(step, section, [blocks[section], blocks[top]], seen_by)
        # The picture may draw it later, so it is looked for when its step comes.
        section.actions.append(NameCheck(step.reveal.start, name, step.span))
        return section if facts.may_name(name) or len(users[name]) > 1 else top

    steps: dict[Section, list[NamedStep]] = {section: [] for section in sections}
    for section in sections:
        for step in section.named_steps:
            steps[owner_of(step, section)].append(step)
    for section, its_steps in steps.items():
        added: dict[str, list[Addition]] = {}
        for step in sorted(its_steps, key=lambda step: step.reveal.start):
            if step.name in blocks[section]:
                _apply_to_blocks(step, added.setdefault(step.name, []))
            else:
                _append(section.layer.named.setdefault(step.name, Visibility()), step)


def _unknown(step: NamedStep, section: Section, blocks: list[set[str]], seen_by: Sequence[Section]) -> ScriptError:
    known = set[str]().union(*blocks, *(each.drawn_names | each.layer.facts.names for each in seen_by))
    hint = did_you_mean(step.name, sorted(known)[:1000])
    where = f' in the scene "{section.scene.name}"' if section.scene else ""
    remedy = f'draw it as `named("{step.name[:40]}", …)`, or give `add` a block that draws it'
    return ScriptError(step.span, f'nothing{where} is named "{step.name[:80]}"', hint or remedy)


def _apply_to_blocks(step: NamedStep, group: list[Addition]) -> None:
    """`group` holds the blocks that share the step's name. A block that comes after a `remove` starts a new one."""
    if step.addition:
        if group and group[-1].visibility.reveals[-1].is_leaving:
            group.clear()
        group.append(step.addition)
    elif not group:
        raise ScriptError(step.span, f'"{step.name[:80]}" has not been added yet', "move this step after its `add`")
    else:
        for addition in group:
            _append(addition.visibility, step)


def _append(visibility: Visibility, step: NamedStep) -> None:
    """Removing what is already hidden changes nothing."""
    if not (step.reveal.is_leaving and visibility.reveals and visibility.reveals[-1].is_leaving):
        visibility.reveals.append(step.reveal)
