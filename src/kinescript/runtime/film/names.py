"""Finds what each name in an `add` or a `remove` stands for: blocks that timelines added, or a `named` picture."""

from collections.abc import Sequence

from kinescript.base.diagnostics import ScriptError, did_you_mean
from kinescript.runtime.film.plan import Addition, Visibility
from kinescript.runtime.film.timeline import NamedStep, Section


def resolve_names(top: Section, scenes: Sequence[Section]) -> None:
    """Give each step to its things. A name belongs to the step's own scene if it can, or else to the whole film."""
    blocks = {section: {step.name for step in section.named_steps if step.addition} for section in (top, *scenes)}
    steps: dict[Section, list[NamedStep]] = {section: [] for section in blocks}
    for section in (*scenes, top):
        for step in section.named_steps:
            steps[_owner(step, section, top, scenes, blocks)].append(step)
    for section, its_steps in steps.items():
        added: dict[str, list[Addition]] = {}
        for step in sorted(its_steps, key=lambda step: step.reveal.start):
            if step.name in blocks[section]:
                _apply_to_blocks(step, added.setdefault(step.name, []))
            else:
                _append(section.layer.named.setdefault(step.name, Visibility()), step)


def _owner(
    step: NamedStep, section: Section, top: Section, scenes: Sequence[Section], blocks: dict[Section, set[str]]
) -> Section:
    def names_of(candidate: Section) -> tuple[set[str] | frozenset[str], ...]:
        return blocks[candidate], candidate.drawn_names, candidate.layer.facts.names

    for candidate in (section, top):
        if any(step.name in names for names in names_of(candidate)):
            return candidate
    # A name that the picture makes up, or draws only later, cannot be checked until then.
    for candidate in (section, top):
        if candidate.layer.facts.may_name(step.name):
            return candidate
    if section is top and any(step.name in each.drawn_names or each.layer.facts.may_name(step.name) for each in scenes):
        return top
    known = sorted({name for candidate in (section, top) for names in names_of(candidate) for name in names})
    hint = did_you_mean(step.name, known[:1000]) or f'draw it as `named("{step.name[:40]}", …)`, or give `add` a block'
    where = f' in the scene "{section.scene.name}"' if section.scene else ""
    raise ScriptError(step.span, f'nothing{where} is named "{step.name[:80]}"', hint)


def _apply_to_blocks(step: NamedStep, group: list[Addition]) -> None:
    """`group` is the blocks that were added under the step's name since it was last removed, or else before that."""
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
