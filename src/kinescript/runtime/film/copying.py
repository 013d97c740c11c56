"""Copies the section of a rehearsed scene: to record it, and to carry a record over to an edited program."""

from dataclasses import replace
from typing import Any

from kinescript.runtime.film.plan import Action, Addition, Change, Write
from kinescript.runtime.film.schedule import Beat
from kinescript.runtime.film.timeline import NamedStep, Section
from kinescript.runtime.film.visibility import Reveal, Visibility
from kinescript.runtime.state.correspondence import Correspondence


def copy_of(section: Section) -> Section:
    """Copy the parts of a rehearsed section that the rest of planning changes."""
    copy = Section(section.plan, section.places, replace(section.layer), 0)
    copy.beats, copy.named_steps, copy.drawn_names = section.beats[1:], section.named_steps[:], section.drawn_names
    copy.actions = [_pristine(action) for action in section.actions[1:]]
    copies = dict(zip(section.actions[1:], copy.actions, strict=True))
    _point_to(copies, section, copy)
    copy.length = section.length
    return copy


def _pristine(action: Action) -> Action:
    if isinstance(action, Change):
        return Change(action.start, action.writes[:], action.curve, action.morphs)
    return replace(action, visibility=Visibility(action.visibility.reveals[:])) if type(action) is Addition else action


def _point_to(copies: dict[Any, Any], original: Section, copy: Section) -> None:
    """Make a section refer to the copies of the original's additions."""
    additions = original.layer.additions
    copy.layer.additions = {identity: [copies[each] for each in blocks] for identity, blocks in additions.items()}
    copy.named_steps = [
        step._replace(addition=copies[step.addition]) if step.addition else step for step in copy.named_steps
    ]


def carry_over(old: Section, section: Section, edit: Correspondence) -> None:
    """Fill in a scene's new section, which has only its opening beat and action, from a recorded one."""
    span, value = edit.span, edit.value

    def reveal(old: Reveal) -> Reveal:
        return old._replace(transition=value(old.transition)) if old.transition.function else old

    def action(old: Action) -> Action:
        if isinstance(old, Change):
            writes = [Write(slot, keys, value(written), span(place)) for slot, keys, written, place in old.writes]
            curve = old.curve
            if curve and (function := value(curve.curve)) is not curve.curve:
                curve = replace(curve, curve=function)
            return Change(old.start, writes, curve, old.morphs)
        if isinstance(old, Addition):
            visibility = Visibility([*map(reveal, old.visibility.reveals)])
            return replace(old, drawable=value(old.drawable), dynamic=value(old.dynamic), visibility=visibility)
        return old

    for kind, name, start, end, place, timing, scene, payload in old.beats:
        section.beats.append(Beat(kind, name, start, end, span(place), timing and span(timing), scene, payload))
    section.named_steps = [
        NamedStep(name, reveal(how), span(place), block) for name, how, place, block in old.named_steps
    ]
    copies = {each: action(each) for each in old.actions}
    section.actions += copies.values()
    _point_to(copies, old, section)
    section.layer.declared = {slot: (value(first), value(site)) for slot, (first, site) in old.layer.declared.items()}
    section.layer.kept = old.layer.kept
    section.drawn_names, section.length = old.drawn_names, old.length
    section.beats_left -= len(old.beats)
