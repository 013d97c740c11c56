"""What becomes of the steps that fall at or after the end of their scene, or of the piece."""

import math
from fractions import Fraction

from kinescript.runtime.film.places import stored
from kinescript.runtime.film.plan import Change
from kinescript.runtime.film.schedule import first_frame
from kinescript.runtime.film.timeline import Section
from kinescript.runtime.host import Host
from kinescript.runtime.run import Run
from kinescript.runtime.state.ownership import Owned
from kinescript.runtime.values.model import Value

IDLE = ("wait", "scene")
"""Nothing is lost if one of these beats is not seen."""
VISIBLE = ("cut", "play", "add", "remove")


def cut_off(run: Run, section: Section, end: float, slots_before: dict[int, Value]) -> None:
    """Drop the steps that a scene's duration leaves no room for, and undo what they wrote to top-level states."""

    def is_late(start: float, own_end: float) -> bool:
        return start > end or start == end < own_end

    if late := next((beat for beat in section.beats if is_late(beat.start, beat.end) and beat.kind not in IDLE), None):
        when, length = late.start - section.start, end - section.start
        run.host.warn(f"this step is dropped: it starts at {when:g} s, and its scene lasts {length:g} s", late.span)
    beats = (beat for beat in section.beats if not is_late(beat.start, beat.end))
    section.beats = [beat._replace(end=end) if beat.end > end else beat for beat in beats]

    actions = [action for action in section.actions if not is_late(action.start, action.end)]
    if len(actions) < len(section.actions):
        run.slots.update(slots_before)
        owned: Owned = {}
        for slot, keys, value, _ in (
            write for action in actions if isinstance(action, Change) for write in action.writes
        ):
            if slot in slots_before:
                run.slots[slot] = stored(run, owned, slot, run.slots[slot], keys, value)
    section.actions = actions
    for additions in section.layer.additions.values():
        additions[:] = [addition for addition in additions if addition.start < end]

    # What a dropped `add` would have revealed stays hidden.
    steps, section.named_steps = section.named_steps, []
    for step in steps:
        if not is_late(step.reveal.start, step.reveal.end):
            section.named_steps.append(step)
        elif not step.reveal.is_leaving:
            section.named_steps.append(step._replace(reveal=step.reveal._replace(start=math.inf, end=math.inf)))


def warn_of_unseen(host: Host, section: Section, piece_end: float, fps: Fraction) -> None:
    """Warn of the first step that comes after the last frame in which its scene, or the piece, is drawn."""
    end = min(section.scene.end, piece_end) if section.scene else piece_end
    if end == math.inf:
        return
    last_frame = first_frame(end, fps) - 1
    # A scene may leave a top-level state for the next one to show.
    handed_on = {
        write.span
        for action in section.actions
        if end < piece_end and isinstance(action, Change) and first_frame(action.start, fps) > last_frame
        for write in action.writes
        if write.slot not in section.own_slots
    }
    for beat in section.beats:
        if beat.kind in VISIBLE and first_frame(beat.start, fps) > last_frame and beat.span not in handed_on:
            remedy = "add a `wait` after it" if beat.start <= end else "lengthen the piece's `duration`"
            host.warn(f"no frame shows this step, as the last one comes before it: {remedy}", beat.span)
            return
