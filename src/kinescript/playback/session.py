"""Steps and seeks through one program, with one set of options.

A session borrows the player's runtime state, and has its own settings, painter and checkpoints. A frame that fails is
rolled back to a snapshot. A seek jumps straight to its frame if the script has no state, and otherwise replays from a
checkpoint, skipping the frames that can leave no trace.

A live edit starts a new session, which inherits the old one's state at the latest frame. That state may differ from
what the new program would reach from frame 0, so seeking back past the edit discards all that was built on it. A film
inherits nothing: it seeks to the same place afresh, by the short route that `runtime.film.seeking` finds.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from time import perf_counter
from typing import TYPE_CHECKING

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.jit.policy.controller import Jit
from kinescript.playback.checkpoints import Checkpoint, Checkpoints
from kinescript.playback.frame import Frame
from kinescript.playback.painter import BLANK, History, Painter
from kinescript.runtime import startup
from kinescript.runtime.engine import Engine, FrameOutput
from kinescript.runtime.film.schedule import Beat, corresponding_frame
from kinescript.runtime.host import Host
from kinescript.runtime.locating import Origin, current_origin
from kinescript.runtime.program import Program
from kinescript.runtime.settings import PlayOptions, Settings
from kinescript.runtime.state.relinking import Relinker
from kinescript.runtime.state.snapshot import Snapshot
from kinescript.runtime.values.model import Value
from kinescript.runtime.values.operators import equal
from kinescript.scene.feedback import lift_alongside, lift_scramble

if TYPE_CHECKING:
    from kinescript.runtime.film.director import Director
    from kinescript.runtime.film.seeking import Route

CHECKPOINT_BYTES = 512_000_000
NEARBY_FRAMES = 4
"""In a film, playing this many frames costs about as much as skipping them."""
SHUTTER = 0.5
"""The fraction of a frame for which the shutter is open: 180°."""


class Session:
    """One program that is being played. With `forgiving`, a param that does not fit it takes its default."""

    def __init__(
        self, engine: Engine, jit: Jit, program: Program, host: Host, options: PlayOptions, forgiving: bool
    ) -> None:
        self.program, self.host, self.options = program, host, options
        self._engine, self._jit = engine, jit
        self._namespace = jit.bind(program)
        self._draws = options.get("pixels") is not False
        record = engine.run.film.record if engine.run.film else None
        engine.load(program, self._namespace, host)
        engine.restore(engine.blank)
        self.settings, self.params = startup.start(engine, options, forgiving, record)
        self.film: Director | None = engine.run.film
        self.painter = self._new_painter()
        self._first = self.before = engine.snapshot()
        """`before` is the state from which the latest frame was played."""
        budget = options.get("checkpoint_bytes")
        self.checkpoints = Checkpoints(Checkpoint(self._first, BLANK), CHECKPOINT_BYTES if budget is None else budget)
        self._edit: Checkpoint | None = None
        """The state that a live edit inherited, for as long as the current frame descends from it."""

    @property
    def schedule(self) -> list[Beat]:
        return self.film.plan.beats if self.film else []

    def resume(self, state: Snapshot) -> None:
        """Make this the runtime's session again, in the given state."""
        self._engine.load(self.program, self._namespace, self.host)
        self._engine.set_sequencer(self.film)
        startup.publish_settings(self._engine, self.settings)
        self.painter.program = self.program
        self._engine.restore(state)

    def step(self, wanted: bool = True) -> Frame:
        """Play the next frame. If its pixels are not `wanted`, draw only what later frames depend on."""
        began, engine = perf_counter(), self._engine
        before = engine.snapshot()
        try:
            frame = self._finish(before, self._play(), wanted)
        except BaseException:
            engine.restore(before)
            raise
        if self.checkpoints.is_due(engine.run.frame, perf_counter() - began):
            self.checkpoints.add(engine.snapshot(), self.painter.snapshot())
        return frame

    def seek(
        self, index: int, until: Callable[[], bool] | None = None, passing: Callable[[Frame], None] | None = None
    ) -> Frame:
        run = self._engine.run
        if index != run.frame and not passing and (frame := self._jump(index)):
            return frame
        checkpoint = self.checkpoints.before(index)
        if run.frame > index or (run.frame < checkpoint.frame and not passing):
            self._restore(checkpoint)
        if not passing:
            self._skip_scenes(index)
        while run.frame < index and not (until and until()):
            frame = self.step(wanted=False)
            if passing:
                passing(frame)
            elif "idles" in self.program.traits and not (self._draws and self.painter.retains_pixels):
                self._skip_idle_frames(index)
        return self.step()

    def rewind(self) -> None:
        """Return to the state before frame 0, and drop all later checkpoints."""
        self.checkpoints.drop_after(0)
        self._restore(self.checkpoints.before(0))

    def redraw(self, settings: Settings) -> Frame:
        """Play the latest frame again, with settings that differ in scale."""
        self.settings, before = settings, self.before
        self.painter = self._new_painter()
        self.checkpoints.drop_after(0)
        self._edit = Checkpoint(before, BLANK)
        self.resume(before)
        frame = self.step()
        if not self._draws or self.painter.is_self_contained([frame.display_list]):
            return frame
        self.rewind()  # Retained pixels cannot be rescaled, only drawn again.
        return self.seek(before.frame)

    def initial_props(self) -> dict[str, Value]:
        """Return the props as `on_init` leaves them."""
        engine = self._engine
        engine.restore(self._first)
        engine.begin_frame()
        try:
            engine.guarded(0, engine.run_blocks, "on_init")
        except ScriptError:
            return {}
        return engine.snapshot().props

    def history_before(self) -> History:
        """Return the pixels under the latest frame, by replay: copying them in every frame would be slow."""
        before, start = self.before, self.checkpoints.before(self.before.frame)
        if self._edit and start.frame <= self._edit.frame <= before.frame:
            start = self._edit
        if start.frame == before.frame:
            return start.history
        self._engine.restore(start.state)
        self.painter.restore(start.history)
        try:
            with suppress(ScriptError):  # The edit may be the fix for this error.
                while self._engine.run.frame < before.frame:
                    self.step(wanted=False)
        finally:
            self.before = before
        return self.painter.snapshot()

    def continue_from(
        self, earlier: "Session", earlier_initial_props: dict[str, Value], history: History | None
    ) -> Frame:
        """Play the earlier session's latest frame again. A prop keeps its value unless its initial value has changed.

        `history` is the earlier session's `history_before`, if that frame changed retained pixels.
        """
        before, old, new, run = earlier.before, earlier.settings, self.settings, self._engine.run
        if before.frame == 0:
            return self.step()
        if self._take_painter(earlier) and history:
            self.painter.restore(history)
        relinker = Relinker(self._namespace)
        before = relinker.snapshot(before)
        props = self._first.props | self.initial_props()
        for name in props.keys() & earlier_initial_props.keys():
            run.budget.steps = run.limits.stored
            try:
                if equal(run.budget, props[name], relinker.value(earlier_initial_props[name])):
                    props[name] = before.props[name]
            except Fault:
                continue
        frame = before.frame if new.fps == old.fps else int(old.time_of(before.frame - 1) * new.fps) + 1
        due_blocks = ("on_resize",) if (new.width, new.height) != (old.width, old.height) else ()
        state = before._replace(frame=frame, props=props, due_blocks=due_blocks)
        self._edit = Checkpoint(state, history if history and self.painter is earlier.painter else BLANK)
        self._engine.restore(state)
        return self.step()

    def continue_film(self, earlier: "Session") -> Frame:
        """Show what an export would, at the place that the earlier session had reached in its scene."""
        if self._take_painter(earlier):
            self.painter.restore(BLANK)
        old, new = (earlier.schedule, earlier.settings.fps), (self.schedule, self.settings.fps)
        return self.seek(corresponding_frame(earlier.before.frame, *old, *new))

    def _take_painter(self, earlier: "Session") -> bool:
        """Go on with the earlier session's painter, and its caches, if the canvas is the same."""
        if is_same := replace(self.settings, duration=0) == replace(earlier.settings, duration=0):
            self.painter = earlier.painter
            self.painter.program = self.program
        return is_same

    def origins(self) -> list[Origin]:
        """Play the latest frame again, noting the script's call stack at each command, and leave no trace.

        Morphs and transitions rewrite the recorded list, so its commands are then traced by their identities. Only a
        script that animates needs those, and in any other they are replaced by serial numbers.
        """
        engine, run = self._engine, self._engine.run
        now, found, identities = engine.snapshot(), list[Origin](), list[int]()
        if not now.frame:
            return found

        def note(identity: int) -> int:
            if run.rehearsing:
                return identity
            found.append(current_origin())
            identities.append(identity if "animate" in self.program.traits else len(found))
            return identities[-1]

        try:
            engine.restore(self.before)
            run.recorder.observer = note
            with self._jit.suspended():
                (display_list, *_) = self._run_frame().display_lists
        finally:
            run.recorder.observer = None
            engine.restore(now)
        if (drawn := display_list.commands["identity"].tolist()) != identities:
            known = {identity: origin for identity, origin in zip(identities, found, strict=True) if identity}
            # A command that the script did not record, such as a fade's group, counts with the one before it.
            found = list(accumulate(drawn, lambda last, identity: known.get(identity, last), initial=Origin()))[1:]
        return lift_alongside(display_list, found, ())

    def _new_painter(self) -> Painter:
        return Painter(self.settings, self.options.get("threads"), self._engine.run.limits.coverage, self.program)

    def _restore(self, checkpoint: Checkpoint) -> None:
        if self._edit and checkpoint.frame <= self._edit.frame:
            self.checkpoints.drop_after(checkpoint.frame)  # Later checkpoints hold inherited state.
            self._edit = None
        self._engine.restore(checkpoint.state)
        self.painter.restore(checkpoint.history)

    def _play(self) -> FrameOutput:
        output = self._run_frame()
        if self._engine.run.has_renditions:
            from kinescript.media.svg.fallbacks import sharpened

            lists = [sharpened(each, self.settings.scale) for each in output.display_lists]
            output = output._replace(display_lists=lists)
        if "scramble" in self.program.traits:
            return output._replace(display_lists=[lift_scramble(each) for each in output.display_lists])
        return output

    def _run_frame(self) -> FrameOutput:
        """Run the script for the next frame, and for its motion blur samples."""
        engine, index, samples = self._engine, self._engine.run.frame, self.options.get("motion_blur") or 1
        time, period = self.settings.time_of(index), self.settings.time_of(1)
        shutter = [time + period * SHUTTER * sample / samples for sample in range(1, samples)]
        return engine.guarded(index, engine.play, time, period if index else 0.0, shutter)

    def _finish(self, before: Snapshot, output: FrameOutput, wanted: bool) -> Frame:
        draw = self.painter.submit(before.frame, output.display_lists, wanted) if self._draws else None
        self.before = before
        self._jit.end_frame()
        return Frame(before.frame, self.settings.time_of(before.frame), output, draw)

    def _follow(self, route: "Route") -> None:
        assert self.film is not None
        self._engine.restore(self._first)
        self._engine.guarded(route.frame, self.film.follow, route)

    def _skip_scenes(self, index: int) -> None:
        """On the way to a frame in a scene that must be replayed, go straight to that scene's start."""
        engine, film = self._engine, self.film
        keeps_canvas = self._draws and (self.settings.keep or "scramble" in self.program.traits)
        route = film.route_to(index) if film and index > engine.run.frame and not keeps_canvas else None
        if not (film and route and route.replay and route.frame > engine.run.frame):
            return
        now = Checkpoint(engine.snapshot(), self.painter.snapshot()), self.before
        try:
            self._follow(route)
            self.painter.restore(BLANK)
            # Frames that lack the outgoing scene must be neither seen nor kept as checkpoints.
            while route.leaves_out(film.plan, self.settings.time_of(engine.run.frame)):
                self._finish(engine.snapshot(), self._play(), wanted=False)
        except BaseException:
            self._restore(now[0])
            self.before = now[1]
            raise

    def _skip_idle_frames(self, index: int) -> None:
        """Move on to the first frame in which anything is due, but not past `index`."""
        run, frames = self._engine.run, self._engine.next_due * self.settings.fps
        if run.frame < index and frames > run.frame:
            run.frame = index if frames > index else max(run.frame, math.ceil(frames - 1e-3))
            run.time = self.settings.time_of(run.frame - 1)

    def _jump(self, index: int) -> Frame | None:
        """Play a frame without those before it, or return None if it may depend on them."""
        engine = self._engine
        if self.film:
            route = None if 0 < index - engine.run.frame <= NEARBY_FRAMES else self.film.route_to(index)
            is_direct = route is not None and route.replay is None
        else:
            route, is_direct = None, not engine.events and self.program.traits.isdisjoint({"slot", "write", "animate"})
        if index == 0 or not is_direct:
            return None
        now, frame = engine.snapshot(), None
        try:
            if route:
                self._follow(route)
            else:
                engine.restore(self._first._replace(frame=index, due_blocks=(), shown=[]))
            before = engine.snapshot()
            output = self._play()
            if not self._draws or self.painter.is_self_contained(output.display_lists):
                frame = self._finish(before, output, wanted=True)
        finally:
            if frame is None:
                engine.restore(now)
        return frame
