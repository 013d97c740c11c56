"""Rewrites the scopes of a finished display list that have a TRANSITION, so that they look as their cues say."""

from dataclasses import replace

import numpy as np

from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Shadow
from kinescript.scene.ink import Bounds, bounds_of
from kinescript.scene.nesting import marked_scopes
from kinescript.scene.recorder import Recorder, bare_command
from kinescript.scene.transitions.cues import CUT, DISSOLVE, Cue
from kinescript.scene.transitions.effects import NEEDS_BOX, open_effect
from kinescript.scene.transitions.staggering import staggered


def resolve(scene: DisplayList) -> DisplayList:
    """Return a list as it is to be drawn, with no TRANSITION left in it."""
    scopes = marked_scopes(scene.commands["kind"], commands.TRANSITION)
    if not scopes:
        return scene
    out, done, numbers = Recorder(), 0, scene.numbers
    out.resources = scene.resources.copy()
    leaving: DisplayList | None = None
    for marker, end in scopes:
        if marker < done:
            continue
        out.emit(scene.commands[done:marker].tobytes())
        cue, done = scene.resource_at(marker), end
        if cue.is_hidden:
            continue
        content = resolve(DisplayList(scene.commands[marker + 1 : end], numbers, out.resources))
        joins_scenes = _joins_scenes(cue)
        if joins_scenes and leaving and cue.transition.effect == "morph":
            from kinescript.scene.transitions.carrying import carried_over

            content, cue, leaving = carried_over(leaving, content, cue.amount), Cue(CUT, 0.0), None
        out.resources, numbers = content.resources, content.numbers
        if joins_scenes and cue.leaving:
            leaving = content
        elif joins_scenes and leaving:
            _dissolve(out, leaving, content, cue)
            leaving = None
        else:
            _add(out, content, cue)
    out.emit(scene.commands[done:].tobytes())
    return DisplayList(out.finish_list().commands, numbers, out.resources)


def _joins_scenes(cue: Cue) -> bool:
    """Return whether a cue is part of the way through a transition that makes one picture of two scenes."""
    transition = cue.transition
    is_dissolve = transition.effect == "fade" and transition.by is None and transition.stagger is None
    return bool(cue.box) and 0 < cue.age < transition.duration and (is_dissolve or transition.effect == "morph")


def _dissolve(out: Recorder, leaving: DisplayList, entering: DisplayList, cue: Cue) -> None:
    """Add two faded scenes together. If one lay over the other, a quarter of the background would show through both."""
    out.add(commands.GROUP, 0, option=DISSOLVE)
    for content, each, blend in ((leaving, replace(cue, leaving=True), "alpha"), (entering, cue, "additive")):
        out.add(commands.ENTER, 0)
        out.add(commands.BLEND, 0, option=commands.BLEND_MODES.index(blend))
        open_effect(out, each, each.amount, None)
        out.add(commands.BLEND, 0)
        out.emit(content.commands.tobytes() + bare_command(commands.END) + bare_command(commands.LEAVE))
    out.add(commands.END, 0)


def _add(out: Recorder, content: DisplayList, cue: Cue) -> None:
    transition = cue.transition
    by = transition.by or ("letter" if transition.effect == "write" or transition.stagger is not None else None)
    if cue.is_over or cue.age <= 0:
        out.emit(content.commands.tobytes())
    elif by:
        staggered(content, cue, by, out)
    else:
        groups = open_effect(out, cue, cue.amount, _box(content, cue))
        out.emit(content.commands.tobytes() + bare_command(commands.END) * groups)


def _box(content: DisplayList, cue: Cue) -> Bounds | None:
    """Return the box that an effect works in. It has room for shadows, which would otherwise appear all at once."""
    if cue.box:
        return Bounds(0.0, 0.0, *cue.box)
    ink = bounds_of(content) if cue.transition.effect in NEEDS_BOX else None
    shadows = abs(content.commands["values"][content.commands["kind"] == commands.SHADOW])
    margin = float(np.max(shadows[:, Shadow.BLUR] + shadows[:, : Shadow.BLUR].max(axis=1), initial=0.0))
    return ink and Bounds(ink.left - margin, ink.top - margin, ink.right + margin, ink.bottom + margin)
