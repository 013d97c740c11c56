"""Plays a sketch frame by frame. Export, the studio and notebooks all get their frames here."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from os import PathLike
from time import perf_counter
from typing import TYPE_CHECKING, Any

from kinescript.checkpoints import Checkpoint, Checkpoints
from kinescript.diagnostics import Fault, ScriptError, Span
from kinescript.limits import Limits, make_stack_room
from kinescript.native.tier import NativeTier
from kinescript.painter import BLANK, Painter, Pixels
from kinescript.runtime import startup
from kinescript.runtime.host import Host
from kinescript.runtime.operators import equal
from kinescript.runtime.printing import to_text
from kinescript.runtime.program import Program
from kinescript.runtime.recording import as_record, expand, in_time_order, read_recording
from kinescript.runtime.run import Run
from kinescript.runtime.settings import PlayOptions, Settings, positive, whole
from kinescript.runtime.stage import SAME_TIME, Output, Snapshot, Stage
from kinescript.runtime.values import Value
from kinescript.scene.display_list import DisplayList

if TYPE_CHECKING:
    from kinescript.sketch import Sketch

CHECKPOINT_BYTES = 512_000_000
SHUTTER = 0.5
"""The share of a frame for which the shutter is open: 180°."""
LONGEST_STATE_TEXT = 400


class Frame:
    """One frame of a sketch. It stays valid whatever the player does next."""

    def __init__(self, index: int, time: float, output: Output, draw: Callable[[], Pixels] | None) -> None:
        self.index = index
        self.time = time
        """In seconds: exactly `index / fps`."""
        self.shown: list[str] = output.shown
        """What `show` was given."""
        self.scene: DisplayList = output.scenes[0]
        self._draw = draw

    @cached_property
    def pixels(self) -> Pixels:
        """Shape (height, width, 4): sRGB, straight alpha, RGBA."""
        if self._draw is None:
            raise ValueError("this player was made with `pixels=False`")
        return self._draw()

    def __repr__(self) -> str:
        return f"<Frame {self.index} at {self.time:.3f} s>"

    def _repr_png_(self) -> bytes | None:
        from kinescript.export.png import encode_png

        return None if self._draw is None else encode_png(self.pixels)


class Player:
    """A sketch being played. It has no last frame, and is made by `Sketch.play`."""

    settings: Settings
    params: dict[str, startup.Param]

    def __init__(self, sketch: "Sketch", options: PlayOptions) -> None:
        limits, seed = options.get("limits") or Limits(), operator.index(options.get("seed") or 0)
        if not isinstance(limits, Limits) or not -(2**63) <= seed < 2**63:
            raise ValueError("`limits` must be a `kinescript.Limits`, and `seed` must fit in 64 bits")
        make_stack_room(limits.depth)
        self.sketch = sketch
        self._options = options
        self._threads, self._moments = (
            None if (count := options.get(name)) is None else whole(count, name) for name in ("threads", "motion_blur")
        )
        run = Run(limits, self._new_host(sketch), seed, options.get("clock") or datetime.now())
        self.native = NativeTier(run, enabled=options.get("native") is not False)
        self._stage = Stage(run, sketch.program, self.native.bind(sketch.program))
        events = options.get("events") or ()
        self._stage.events = in_time_order(read_recording(events) if isinstance(events, str | PathLike) else events)
        self._sent = 0
        """How many of the events that are not yet delivered came from `send`."""
        self._blank = self._stage.snapshot()
        self._start(forgiving=False)
        self._painter = self._new_painter()
        self._before = self._first
        """The state from which the latest frame was played."""

    @property
    def host(self) -> Host:
        return self._stage.run.host

    @property
    def events(self) -> list[dict[str, Any]]:
        """All input, as the records of a recording."""
        return [as_record(event) for event in self._stage.events]

    @property
    def steps_taken(self) -> int:
        """By the latest frame, as `Limits.steps` counts them."""
        return self._stage.steps_taken

    def step(self) -> Frame:
        """The next frame: 0 at first."""
        return self._step(wanted=True)

    def seek(self, index: int, until: Callable[[], bool] | None = None) -> Frame:
        """Any frame; `step` goes on from there. If `until` turns true on the way, the frame reached by then."""
        index, run = operator.index(index), self._stage.run
        if not 0 <= index < 2**53:
            raise ValueError(f"frames are numbered from 0, so there is no frame {index}")
        if index != run.frame and (frame := self._jump(index)):
            return frame
        checkpoint = self._checkpoints.before(index)
        if not checkpoint.frame <= run.frame <= index:
            self._restore(checkpoint)
        while run.frame < index and not (until and until()):
            self._step(wanted=False)
        return self.step()

    def send(self, record: Mapping[str, Any]) -> None:
        """Add a live input event, no earlier than the latest frame. Recorded events that lay ahead are dropped."""
        stage = self._stage
        events = expand(record)
        del stage.events[stage.delivered + self._sent :]
        self._checkpoints.drop_after(stage.run.frame)
        earliest = stage.run.time + 2 * SAME_TIME if stage.run.frame else 0.0
        earliest = max(earliest, stage.events[-1].t) if stage.events else earliest
        stage.events += [event._replace(t=max(event.t, earliest)) for event in events]
        self._sent += len(events)

    def reload(self, sketch: "Sketch") -> Frame:
        """A live edit: the latest frame again, with the state and animations that the edit did not touch.

        If the new sketch fails, the old one stays.
        """
        host = self._new_host(sketch)
        return self._switch(sketch, sketch.as_edit_of(self._stage.program), host, self._options, forgiving=True)

    def set_params(self, values: Mapping[str, Any]) -> Frame:
        """Change some params, as a live edit would. None gives one back to the script."""
        current = {name: value for name, value in (self._options.get("params") or {}).items() if name in self.params}
        still_fitting = {
            name: self.params[name].value
            for name in current
            if self.params[name].value is not self.params[name].default
        }
        chosen = {name: value for name, value in (still_fitting | dict(values)).items() if value is not None}
        options = self._options | PlayOptions(params=chosen)
        return self._switch(self.sketch, self._stage.program, self.host, options, forgiving=False)

    def rescale(self, scale: float) -> Frame:
        """The latest frame again, with so many pixels to a unit."""
        settings = replace(self.settings, scale=positive(scale, "scale"))
        startup.check_size(self._stage, settings, None)
        self.settings, self._options = settings, self._options | PlayOptions(scale=scale)
        startup.show_to_script(self._stage, settings)
        self._painter = self._new_painter()
        self._checkpoints.drop_after(0)
        before = self._before
        frame = self._replay(before)
        if self._options.get("pixels") is False or self._painter.stands_alone([frame.scene]):
            return frame
        self._restore(self._checkpoints.before(0))  # Kept pixels cannot be scaled, only drawn again.
        return self.seek(before.frame)

    def reset(self) -> Frame:
        """Forget all input and state, and play frame 0."""
        self._stage.events.clear()
        self._checkpoints.drop_after(0)
        self._restore(self._checkpoints.before(0))
        return self.step()

    def state(self) -> list[dict[str, Any]]:
        """The props and states as they stand, each with its `kind`, `name`, `line` and `value` as `show` prints it."""
        run = self._stage.run
        stored = [("prop", d.span, run.props[d.variable]) for d in self._stage.program.definitions if d.kind == "prop"]
        stored += [("state", site.span, run.slots[slot]) for slot, site in run.state_sites.items() if site.span]
        return [
            {"kind": kind, "name": span.text, "line": span.source.position(span.start)[0], "value": self._brief(value)}
            for kind, span, value in stored
        ]

    def _brief(self, value: Value) -> str:
        run = self._stage.run
        run.steps = LONGEST_STATE_TEXT
        try:
            text = to_text(run, [value])[1:-1]
        except Fault:
            return f"({len(value):,} elements)" if hasattr(value, "__len__") else "…"
        return text if len(text) <= LONGEST_STATE_TEXT else f"{text[:LONGEST_STATE_TEXT]}…"

    def kept_pixels(self) -> Any:
        """The renderer's state after the latest frame, from which its trails can be drawn apart."""
        return self._painter.snapshot().pixels

    def _new_host(self, sketch: "Sketch") -> Host:
        return sketch.new_host(self._options.get("allow") or (), bool(self._options.get("strict")))

    def _new_painter(self) -> Painter:
        blame = Span(self._stage.program.source, 0, 0)
        return Painter(self.settings, self._threads, self._stage.run.limits.coverage, blame)

    def _start(self, forgiving: bool) -> None:
        self._stage.restore(self._blank)
        self.settings, self.params = startup.start(self._stage, self._options, forgiving)
        self._first = self._stage.snapshot()
        budget = self._options.get("checkpoint_bytes")
        self._checkpoints = Checkpoints(Checkpoint(self._first, BLANK), CHECKPOINT_BYTES if budget is None else budget)

    def _restore(self, checkpoint: Checkpoint) -> None:
        self._stage.restore(checkpoint.state)
        self._painter.restore(checkpoint.history)
        self._sent = 0

    def _play(self) -> Output:
        stage, index = self._stage, self._stage.run.frame
        time, period, moments = self.settings.time_of(index), self.settings.time_of(1), self._moments or 1
        shutter = [time + period * SHUTTER * moment / moments for moment in range(1, moments)]
        return stage.guarded(index, stage.play, time, period if index else 0.0, shutter)

    def _step(self, wanted: bool) -> Frame:
        began, stage = perf_counter(), self._stage
        before = stage.snapshot()
        try:
            output = self._play()
            draws = self._options.get("pixels") is not False
            draw = self._painter.take(before.frame, output.scenes, wanted) if draws else None
        except BaseException:
            stage.restore(before)
            raise
        self._before, self._sent = before, max(0, self._sent - (stage.delivered - before.delivered))
        self.native.end_frame()
        if self._checkpoints.is_due(stage.run.frame, perf_counter() - began):
            self._checkpoints.add(stage.snapshot(), self._painter.snapshot())
        return Frame(before.frame, self.settings.time_of(before.frame), output, draw)

    def _replay(self, state: Snapshot) -> Frame:
        self._stage.restore(state)
        return self.step()

    def _jump(self, index: int) -> Frame | None:
        """Play a frame without those before it, if it cannot depend on them."""
        stage = self._stage
        if index == 0 or stage.events or not stage.program.traits.isdisjoint({"slot", "write", "animate"}):
            return None
        before = stage.snapshot()
        state = self._first._replace(frame=index, due_blocks=(), shown=[])
        try:
            stage.restore(state)
            output = self._play()
        except BaseException:
            stage.restore(before)
            raise
        if self._options.get("pixels") is False:
            draw = None
        elif self._painter.stands_alone(output.scenes):
            draw = self._painter.take(index, output.scenes, wanted=True)
        else:
            stage.restore(before)
            return None
        self._before = state
        self.native.end_frame()
        return Frame(index, self.settings.time_of(index), output, draw)

    def _switch(self, sketch: "Sketch", program: Program, host: Host, options: PlayOptions, forgiving: bool) -> Frame:
        stage, old = self._stage, vars(self).copy()
        old_loaded, old_host, now, before = (stage.program, stage.namespace), self.host, stage.snapshot(), self._before
        try:
            old_props = self._props_after_init()
            self.sketch, self._options, stage.run.host = sketch, options, host
            stage.load(program, self.native.bind(program))
            self._start(forgiving)
            if replace(self.settings, duration=0) != replace(old["settings"], duration=0):
                self._painter = self._new_painter()
            if before.frame == 0:
                self._painter.restore(BLANK)
                return self._replay(self._first)
            return self._replay(self._carried_over(before, old_props, old["settings"]))
        except BaseException:
            old_host.wanted |= host.wanted | set(host.opened.values())  # Mending one of these may mend the edit.
            vars(self).update(old)
            stage.load(*old_loaded)
            stage.run.host = old_host
            startup.show_to_script(stage, self.settings)
            stage.restore(now)
            raise

    def _props_after_init(self) -> dict[str, Value]:
        stage = self._stage
        stage.restore(self._first)
        stage.renew_allowance()
        try:
            stage.guarded(0, stage.run_blocks, "on_init")
        except ScriptError:
            return {}
        return stage.snapshot().props

    def _carried_over(self, before: Snapshot, old_props: dict[str, Value], old_settings: Settings) -> Snapshot:
        """A prop keeps its value unless the edit changed what it starts as."""
        run, props = self._stage.run, self._first.props | self._props_after_init()
        for name in props.keys() & old_props.keys():
            run.steps = run.limits.stored
            try:
                if equal(run, props[name], old_props[name]):
                    props[name] = before.props[name]
            except Fault:
                continue
        resized = (self.settings.width, self.settings.height) != (old_settings.width, old_settings.height)
        frame = before.frame
        if self.settings.fps != old_settings.fps:
            frame = int(before.time * self.settings.fps) + 1
        return before._replace(frame=frame, props=props, due_blocks=("on_resize",) if resized else ())
