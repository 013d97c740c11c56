"""`Player`, the public face of playback."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from os import PathLike
from typing import TYPE_CHECKING, Any

from kinescript.base.limits import Limits, make_stack_room
from kinescript.jit.policy.controller import Jit
from kinescript.media.audio.clips import Mix
from kinescript.playback.frame import Frame
from kinescript.playback.script import CompiledScript
from kinescript.playback.session import Session
from kinescript.runtime import startup
from kinescript.runtime.engine import Engine
from kinescript.runtime.film.schedule import Beat
from kinescript.runtime.host import Host
from kinescript.runtime.input.recording import as_record, expand, in_time_order, read_recording
from kinescript.runtime.locating import Origin
from kinescript.runtime.program import Program
from kinescript.runtime.run import Run
from kinescript.runtime.settings import PlayOptions, Settings, checked_options, positive
from kinescript.runtime.values.model import SAME_TIME
from kinescript.runtime.values.printing import in_brief

if TYPE_CHECKING:
    from kinescript.media.speech.cues import Cue


class Player:
    """A sketch that is being played. `Sketch.play` makes one. It has no last frame."""

    def __init__(self, sketch: CompiledScript, options: PlayOptions) -> None:
        options = checked_options(options)
        limits, host = options.get("limits") or Limits(), _host(sketch, options)
        make_stack_room(limits.depth)
        self.sketch = sketch
        self._engine = Engine(Run(limits, host, options.get("seed") or 0, options.get("clock") or datetime.now()))
        events = options.get("events") or ()
        self._engine.events = in_time_order(read_recording(events) if isinstance(events, str | PathLike) else events)
        self._is_live = False
        """Whether the events that are not yet delivered came from `send`."""
        self.jit = Jit(self._engine.run, enabled=options.get("native") is not False)
        program = sketch.locating_program if options.get("locate") else sketch.program
        self._session = Session(self._engine, self.jit, program, host, options, forgiving=False)

    @property
    def settings(self) -> Settings:
        return self._session.settings

    @property
    def params(self) -> dict[str, startup.Param]:
        return self._session.params

    @property
    def host(self) -> Host:
        return self._session.host

    @property
    def mix(self) -> Mix:
        """The sound that is known before frame 0. What handlers and timers start comes in each frame's `sounds`."""
        return self.settings.mix

    @property
    def starts_sounds(self) -> bool:
        """Whether any frame may have `sounds` or `held_sounds`."""
        return "live_sound" in self._session.program.traits

    @property
    def cues(self) -> "list[Cue]":
        """The subtitles of all that is said, in order."""
        return self.settings.speech.cues if self.settings.speech else []

    @property
    def schedule(self) -> list[Beat]:
        """The scenes and the steps of the timelines, in the order in which they start."""
        return list(self._session.schedule)

    @property
    def events(self) -> list[dict[str, Any]]:
        """All input so far, as the records of a recording."""
        return [as_record(event) for event in self._engine.events]

    @property
    def steps_taken(self) -> int:
        """The steps that the latest frame took, as `Limits.steps` counts them."""
        return self._engine.steps_taken

    @property
    def retains_pixels(self) -> bool:
        """Whether any frame may be drawn over earlier pixels, as with a trail or a kept canvas."""
        return self._session.painter.retains_pixels

    def is_self_contained(self, frame: Frame) -> bool:
        """Return whether a frame's pixels are independent of all earlier frames."""
        return self._session.painter.is_self_contained(frame.samples)

    def step(self) -> Frame:
        """Play the next frame, which is frame 0 at first."""
        return self._session.step()

    def seek(
        self, index: int, until: Callable[[], bool] | None = None, passing: Callable[[Frame], None] | None = None
    ) -> Frame:
        """Play any frame; `step` goes on from there. If `until` returns true on the way, stop at the frame reached.

        With `passing`, no frame on the way is skipped, and each is given to it, perhaps without pixels.
        """
        index = operator.index(index)
        if not 0 <= index < 2**53:
            raise ValueError(f"frames are numbered from 0, so there is no frame {index}")
        self._is_live &= index >= self._engine.run.frame
        return self._session.seek(index, until, passing)

    def send(self, record: Mapping[str, Any]) -> None:
        """Add a live input event, no earlier than the latest frame. Recorded events that lay ahead are dropped."""
        engine, events = self._engine, expand(record)
        if not self._is_live:
            del engine.events[engine.delivered :]
        self._is_live = True
        self._session.checkpoints.drop_after(engine.run.frame)
        earliest = engine.run.time + 2 * SAME_TIME if engine.run.frame else 0.0
        earliest = max(earliest, engine.events[-1].t) if engine.events else earliest
        engine.events += [event._replace(t=max(event.t, earliest)) for event in events]

    def reload(self, sketch: CompiledScript) -> Frame:
        """Make a live edit: play the latest frame again, keeping the state and animations that it did not touch.

        A film shows what an export would, at the same place in the same scene. If the new sketch fails, the old one
        stays.
        """
        session = self._session
        frame = self._switch(
            sketch.as_edit_of(session.program), _host(sketch, session.options), session.options, forgiving=True
        )
        self.sketch = sketch
        return frame

    def set_params(self, values: Mapping[str, Any]) -> Frame:
        """Change some params, as a live edit would. A value of None restores the script's default."""
        session = self._session
        current = {name: param.value for name, param in session.params.items() if param.is_set}
        chosen = {name: value for name, value in (current | dict(values)).items() if value is not None}
        return self._switch(
            session.program, session.host, session.options | PlayOptions(params=chosen), forgiving=False
        )

    def rescale(self, scale: float) -> Frame:
        """Draw the latest frame again, at `scale` pixels per unit."""
        settings = replace(self.settings, scale=positive(scale, "scale"))
        startup.check_size(self._engine, settings, None)
        self._session.options = self._session.options | PlayOptions(scale=scale)
        return self._session.redraw(settings)

    def reset(self, keep_input: bool = False) -> Frame:
        """Forget all state, and all input unless `keep_input`, and play frame 0."""
        if not keep_input:
            self._engine.events.clear()
        self._is_live = False
        self._session.rewind()
        return self.step()

    def state(self, as_drawn: bool = False) -> list[dict[str, Any]]:
        """Return the props and states, each with its `kind`, `name`, `line` and its `value` as `show` prints it.

        With `as_drawn`, a state has the value that the latest frame read, not the one that `next` has given it since.
        """
        run, program = self._engine.run, self._session.program
        drawn = self._engine.drawn_slots if as_drawn else {}
        stored = [("prop", d.span, run.props[d.variable]) for d in program.definitions if d.kind == "prop"]
        declared = program.states  # An edit may have moved them.
        stored += [
            ("state", span, drawn.get(slot, run.slots[slot]))
            for slot, site in run.state_sites.items()
            if (span := declared.get(site.key))
        ]
        return [
            {"kind": kind, "name": span.text, "line": span.source.position(span.start)[0], "value": in_brief(value)}
            for kind, span, value in stored
        ]

    def origins(self) -> list[Origin]:
        """Return where in the script each command of the latest frame's display list came from.

        The frame is played again without the JIT, so this costs nothing until it is asked for.
        """
        return self._session.origins()

    @property
    def has_kept_pixels(self) -> bool:
        """Whether the latest frame was drawn over earlier ones."""
        return self._session.painter.has_history

    def kept_pixels(self) -> Any:
        """Return the renderer's retained state after the latest frame, from which an SVG takes its trails."""
        return self._session.painter.snapshot().pixels

    def _switch(self, program: Program, host: Host, options: PlayOptions, forgiving: bool) -> Frame:
        """Continue in a new session. If that fails, restore the old one exactly and raise."""
        earlier, now = self._session, self._engine.snapshot()
        kept = earlier.painter.snapshot()
        try:
            history = earlier.history_before() if earlier.painter.has_history and not program.film else None
            initial_props = {} if program.film else earlier.initial_props()
            with self.jit.editing():
                session = Session(self._engine, self.jit, program, host, options, forgiving)
                frame = (
                    session.continue_film(earlier)
                    if program.film
                    else session.continue_from(earlier, initial_props, history)
                )
        except BaseException:
            earlier.host.wanted |= host.wanted | set(
                host.opened.values()
            )  # A change to one of these files may fix the edit.
            earlier.resume(now)
            earlier.painter.restore(kept)
            raise
        self._session = session
        return frame


def _host(sketch: CompiledScript, options: PlayOptions) -> Host:
    return sketch.new_host(options.get("allow") or (), bool(options.get("strict")))
