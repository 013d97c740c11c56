"""The engine plays frames: it decides when script code runs, and commits what that code writes.

A frame takes these steps, in `Engine.play`:

1. Timers and input events since the last frame are delivered in time order, each at its own time.
2. The `on_frame` blocks run, and then the script itself, which records the display list.
3. Live animations add their offsets to that list.
4. Pending writes are committed, queued `animate` calls are applied, and slots that nothing reached are dropped.

An `animate` call has three phases. The *begin* phase rehearses the script, the callback makes its change, and the
*commit* phase rehearses again. The difference between the two rehearsals is the animation.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from kinescript.base.diagnostics import Span
from kinescript.base.limits import RUNS_PER_FRAME
from kinescript.media.audio.clips import Clip
from kinescript.runtime.animation.number_offsets import NumberLog
from kinescript.runtime.callbacks import Callback, ChunkedList, Listener
from kinescript.runtime.host import Host
from kinescript.runtime.identity import ROOT
from kinescript.runtime.input.devices import Devices, Event
from kinescript.runtime.input.gestures import Gestures
from kinescript.runtime.locating import located, running_span
from kinescript.runtime.program import MAIN, Definition, Program
from kinescript.runtime.run import Run, moment_at
from kinescript.runtime.state.snapshot import Snapshot
from kinescript.runtime.state.storage import StorageMeter
from kinescript.runtime.timers import TimerQueue
from kinescript.runtime.values.model import SAME_TIME, Function, Value, span_of
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.hit_test import KINDS, Hit, by_key, topmost
from kinescript.scene.transitions.cues import NO_CUES

T = TypeVar("T")

COPIES_PER_STEP = 10
"""An execution may copy this many elements on write for each step that it is allowed."""
STEPS_PER_TIMER = 50
"""A frame pays this for the engine's own work in calling a timer."""
SOUND_PER_FRAME = 4_000
"""A frame's audio built-ins can return about this many elements without charging steps for them."""


class Rehearsal(NamedTuple):
    time: float
    moment: int
    display_list: DisplayList
    numbers: NumberLog


class FrameOutput(NamedTuple):
    shown: list[str]
    sounds: tuple[Clip, ...]
    held_sounds: tuple[Clip, ...]
    display_lists: list[DisplayList]
    """The frame's own list, followed by those of its motion blur's subframes."""


class Sequencer(Protocol):
    """What plays a film's actions, which the engine delivers along with timers and input. See `film.director`."""

    @property
    def due(self) -> float: ...

    def deliver(self) -> None: ...

    def before_execution(self) -> None: ...

    def run_script(self, main: Callable[..., None], *arguments: Value) -> None: ...

    def run_callback(self, function: Callable[..., Value], *arguments: Value) -> Value: ...

    def before_commit(self, pending: dict[int, Value]) -> None: ...

    def snapshot(self) -> Any: ...

    def restore(self, saved: Any) -> None: ...


class Engine:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.events: list[Event] = []
        """The input events in time order, of which the first `delivered` are in the past."""
        self.delivered = 0
        self.due_blocks: tuple[str, ...] = ("on_init",)
        self.steps_taken = 0
        """The steps that all executions of the latest frame took together."""
        self.drawn_slots: dict[int, Any] = {}
        """The slots that the latest frame was drawn with, if it went on to write any."""
        self._meter, self._unmetered = StorageMeter(), 0
        """`_unmetered` bounds how much the stored values can have grown since they were last measured."""
        self._gestures, self._timers = Gestures(), TimerQueue(run)
        self._has_callbacks = False
        """Whether `run.timers` comes from a rehearsal, so that it leads to the timers' functions."""
        self._rehearsal: Rehearsal | None = None
        self._calls: Counter[tuple[int, int]] = Counter()
        """How many times each callback has been called, by its identity and the moment."""
        self._out_of_reach: set[int] = set()
        """The slots that an earlier rehearsal of this frame reached, but the latest did not."""
        self._committed: Set[int] | None = None
        """The states that the latest execution wrote, or None if it wrote a prop."""
        self._sequencer: Sequencer | None = None
        self.blank = self.snapshot()

    def load(self, program: Program, namespace: dict[str, Any], host: Host) -> None:
        self.program, self.namespace, self.run.host = program, namespace, host
        host.running_span = running_span
        self._blame = self._beginning = Span(program.source, 0, 0)
        self.run.measuring_writes = "measured_write" in program.traits
        self.set_sequencer(None)

    def set_sequencer(self, sequencer: Sequencer | None) -> None:
        self._sequencer = self.run.film = sequencer
        self.run.is_film, self.run.cues, self.run.takes_input = sequencer is not None, NO_CUES, True
        main = self.namespace[MAIN]
        self._main: Callable[..., None] = partial(sequencer.run_script, main) if sequencer else main

    def snapshot(self) -> Snapshot:
        run = self.run
        run.owned.clear()
        return Snapshot(
            frame=run.frame,
            time=run.time,
            delivered=self.delivered,
            unmetered=self._unmetered,
            due_blocks=self.due_blocks,
            props=run.props.copy(),
            slots=run.slots.copy(),
            state_sites=run.state_sites.copy(),
            one_shots=run.one_shots.copy(),
            timers=run.timers.copy(),
            next_interval=run.next_interval,
            shown=run.shown.copy(),
            animations=run.animator.animations,
            devices=vars(run.devices).copy(),
            gestures=vars(self._gestures).copy(),
            playhead=self._sequencer and self._sequencer.snapshot(),
        )

    def restore(self, saved: Snapshot) -> None:
        run = self.run
        run.frame, run.time, run.next_interval = saved.frame, saved.time, saved.next_interval
        self.delivered, self._unmetered, self.due_blocks = saved.delivered, saved.unmetered, saved.due_blocks
        run.props, run.slots = saved.props.copy(), saved.slots.copy()
        run.set_state_sites(saved.state_sites.copy())
        run.one_shots, run.timers, run.shown = saved.one_shots[:], saved.timers.copy(), saved.shown[:]
        run.animator.animations = saved.animations
        vars(run.devices).update(saved.devices)
        vars(self._gestures).update(saved.gestures)
        if self._sequencer:
            self._sequencer.restore(saved.playhead)
        run.pending, run.changes, self._rehearsal, self._has_callbacks = {}, [], None, False
        run.owned.clear()
        run.commits += 1

    def begin_frame(self) -> None:
        """Reset the limits that apply to a frame as a whole."""
        self.steps_taken, self.run.budget.events_left, self._blame = 0, self.run.limits.events, self._beginning
        self.run.moment, self.run.event = self.run.frame, 0
        self.run.sounds, self._has_callbacks = (), False
        self._calls.clear()

    def guarded(self, frame: int | None, work: Callable[..., T], *arguments: Any) -> T:
        """Call something that runs script code, and turn any failure into a located ScriptError."""
        try:
            return work(*arguments)
        except Exception as error:
            raise located(error, self._blame, frame)  # noqa: B904 (`located` sets the cause)

    def evaluate(self, definition: Definition) -> Value:
        self._blame = definition.span
        callee = Function.of_block(self.namespace[definition.initialiser])
        return self.guarded(None, self._metered, self.run.call_restricted, f"a {definition.kind}'s value", callee, ROOT)

    def play(self, time: float, delta: float, shutter: list[float]) -> FrameOutput:
        """Play the frame `run.frame`, with a subframe at each `shutter` time. After an error, restore a snapshot."""
        run = self.run
        self.begin_frame()
        run.delta, self._rehearsal = delta, None
        self.run_due_blocks()
        self._deliver_until(time)
        run.time, run.moment = time, run.frame
        self.run_blocks("on_frame")
        later = [self._subframe(moment) for moment in shutter]
        run.reached, run.held_sounds = set(), ()
        display_list = self._as_drawn(self._execute(rehearsing=False), is_run=True)
        self.drawn_slots = run.slots.copy() if run.pending or run.changes else {}
        self._commit()
        self._apply_changes()
        self._drop_unreached()
        self._unmetered += SOUND_PER_FRAME if run.audio else 0
        shown, run.shown = run.shown, []
        run.frame += 1
        return FrameOutput(shown, run.sounds, _of_shown_videos(run, display_list), [display_list, *later])

    def run_due_blocks(self) -> None:
        blocks, self.due_blocks = self.due_blocks, ()
        for block in blocks:
            self.run_blocks(block)

    def _metered(self, function: Callable[..., T], *arguments: Any, within: Callback | None = None) -> T:
        """Make one execution: call script code with a fresh budget and context, and count what it spends."""
        run, budget, limits = self.run, self.run.budget, self.run.limits
        if self._unmetered > limits.stored // 4:
            self._unmetered = 0
            self._meter.check(run, self.program, self.namespace)
        allowance = min(limits.steps, RUNS_PER_FRAME * limits.steps - self.steps_taken)
        budget.steps, budget.depth, budget.frame_is_spent = allowance, limits.depth, allowance < limits.steps
        budget.copies = COPIES_PER_STEP * limits.steps
        run.effect_bounds = run.canvas_width, run.canvas_height
        run.dynamic, (run.width, run.height) = (within.dynamic, within.bounds) if within else ({}, run.effect_bounds)
        run.pushes, run.interval_start, run.origin = 0, 0.0, run.time
        run.measuring = run.rehearsing = False
        run.restricted = None
        run.local_time, run.local_frame = run.time, run.frame
        run.executions += 1
        if self._sequencer:
            self._sequencer.before_execution()
        result = function(*arguments)
        self.steps_taken += allowance - budget.steps
        self._unmetered += 1 + allowance - budget.steps + (COPIES_PER_STEP * limits.steps - budget.copies) // 4
        return result

    def _execute(
        self, rehearsing: bool, before: Rehearsal | None = None, snapping: bool = False, morphing: bool = False
    ) -> DisplayList:
        """Run or rehearse the script. Given the rehearsal `before` a change, this is a commit phase."""
        run = self.run
        event, run.event = run.event, 0
        run.timers, run.next_interval, self._has_callbacks = {}, math.inf, rehearsing
        if rehearsing:
            run.timer_callbacks, run.listeners = ChunkedList(), ChunkedList()
        run.visits.clear()
        run.recorder.start_list()
        logging = rehearsing and "animate" in self.program.traits
        log = before.numbers if before else None
        self._metered(run.animator.prepare, not rehearsing, logging, log, snapping, morphing)
        self._metered(self._rehearse_main if rehearsing else self._main, (), ROOT)
        run.event = event
        return run.recorder.finish_list()

    def _rehearse_main(self, *arguments: Value) -> None:
        self.run.rehearsing = True
        self.run.owned.clear()
        self.run.undoing_writes(self._main, *arguments)

    def rehearse(self) -> Rehearsal:
        """Rehearse this moment, or reuse the last rehearsal if nothing has changed since."""
        run = self.run
        if self._rehearsal is None or (self._rehearsal.time, self._rehearsal.moment) != (run.time, run.moment):
            earlier, run.reached = run.reached, set()
            display_list = self._execute(rehearsing=True)
            self._out_of_reach = earlier - run.reached
            run.reached |= self._out_of_reach
            self._rehearsal = Rehearsal(run.time, run.moment, display_list, run.animator.numbers.log)
            self._rehearsal.numbers.resources = display_list.resources
        return self._rehearsal

    def _moved_copy(self, display_list: DisplayList) -> DisplayList:
        if self.run.animator.animations:
            display_list = DisplayList(
                display_list.commands.copy(), display_list.numbers.copy(), display_list.resources
            )
        return self._as_drawn(display_list, is_run=False)

    def _as_drawn(self, display_list: DisplayList, is_run: bool) -> DisplayList:
        """Apply the live animations and the transitions to a list that nobody else has seen."""
        display_list = self.run.animator.move(display_list, forget_missing=is_run)
        if self.run.has_transitions:
            from kinescript.scene.transitions.resolve import resolve

            return resolve(display_list)
        return display_list

    def _subframe(self, time: float) -> DisplayList:
        """Return what would be drawn at a later time, and leave the state as it was."""
        with self.leaving_no_trace():
            self.run.time = time
            return self._moved_copy(self._execute(rehearsing=True))

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """Enclose rehearsals of what might be, and then put the state back."""
        saved, outer = self.snapshot(), (self.steps_taken, self.run.reached, self._out_of_reach)
        self.run.reached, self._rehearsal = set(), None
        yield
        self.restore(saved)
        self.steps_taken, self.run.reached, self._out_of_reach = outer

    def forget_rehearsal(self) -> None:
        self._rehearsal = None

    def _commit(self) -> bool:
        """Give states their pending values, and say whether any state or prop was written."""
        run = self.run
        self._committed = None if run.wrote_prop else set(run.pending)
        wrote, run.wrote_prop = run.wrote_prop or bool(run.pending), False
        if run.pending:
            if self._sequencer:
                self._sequencer.before_commit(run.pending)
            run.slots.update(run.pending)
            for identity in run.pending if run.owned else ():
                run.owned.pop(identity, None)
            run.pending = {}
            run.commits += 1
        if wrote:
            self._rehearsal = None
        return wrote

    def _call(self, callback: Callback, place: str, *arguments: Value) -> bool:
        """Execute a callback, commit its writes, and say whether there were any."""
        run, function = self.run, callback.function
        self._blame = span_of(function) or self._beginning
        self._calls[callback.identity, run.moment] += 1
        run.event = self._calls[callback.identity, run.moment]
        run.wrote_prop = False
        call = partial(self._sequencer.run_callback, run.call_restricted) if self._sequencer else run.call_restricted
        self._metered(call, place, function, callback.identity, *arguments, within=callback)
        return self._commit()

    def _apply_changes(self) -> None:
        run = self.run
        while run.changes:
            curve, change, morph = run.changes.pop(0)
            self.animate(curve, partial(self._call, change, "the function given to `animate` or `snap`"), morph=morph)

    def animate(self, curve: Value, change: Callable[[], bool], is_planned: bool = False, morph: bool = False) -> None:
        """Animate what `change` does, which returns whether it wrote anything. With no curve, make that stop moving."""
        before = self.rehearse()
        if change():
            self._rehearsal = None
            after = self._execute(True, before, snapping=curve is None, morphing=morph or is_planned)
            self.run.animator.start(curve, before.display_list, after, is_planned)

    def invoke(self, callback: Callback, *arguments: Value, place: str = "a handler", is_event: bool = True) -> None:
        self._settle(self._call(callback, place, *arguments) and is_event)

    def _settle(self, event_wrote: bool) -> None:
        self._apply_changes()
        if event_wrote and "slot" in self.program.traits and "steady" not in self.program.traits:
            self.rehearse()  # Any clocks that the event has made reachable start now, not at the next frame.

    @property
    def devices(self) -> Devices:
        return self.run.devices

    def is_on_canvas(self, x: float, y: float) -> bool:
        return 0 <= x < self.run.canvas_width and 0 <= y < self.run.canvas_height

    def run_blocks(self, event: str) -> None:
        bounds = self.run.canvas_width, self.run.canvas_height
        for block in self.program.event_blocks:
            if block.event == event:
                function = Function.of_block(self.namespace[block.function], block.span)
                callback = Callback(function, block.identity, {}, bounds)
                self.invoke(callback, place=f"`{event}`", is_event=event.startswith("on_input"))

    def topmost(self, *kinds: int) -> tuple[Listener, Hit] | None:
        if self.program.traits.isdisjoint(KINDS[kind] for kind in kinds):
            return None
        display_list = self._moved_copy(self.rehearse().display_list)
        found = topmost(display_list, kinds, self.run.devices.x, self.run.devices.y)
        return found and (self.run.listeners[found[0]], found[1])

    def find_again(self, known: Listener) -> tuple[Listener, Hit] | None:
        display_list = self._moved_copy(self.rehearse().display_list)
        found = by_key(display_list, known.kind, known.key, self.run.devices.x, self.run.devices.y)
        return found and (self.run.listeners[found[0]], found[1])

    def _deliver_until(self, end: float) -> None:
        """Deliver every action of a film, timer and input event up to `end`, earliest first."""
        run = self.run
        run.reached, self._out_of_reach = set(), set()
        film = self._sequencer
        while film or run.timers or run.one_shots or self.delivered < len(self.events) or run.next_interval < end:
            timer_due = self._timers.due
            shot_due = run.one_shots[0][0] if run.one_shots else math.inf
            input_due = self.events[self.delivered].t if self.delivered < len(self.events) else math.inf
            due = min(timer_due, shot_due, input_due)
            if is_action := film and film.due <= due + SAME_TIME:
                due = film.due
            if starts_interval := run.next_interval < min(due, end) - SAME_TIME:
                due = run.next_interval
            if due > end + SAME_TIME:
                return
            if due > run.time + SAME_TIME and self._rehearsal:
                self._forget(self._out_of_reach)  # A frame between the two events would have dropped these.
            run.time = min(max(run.time, due), end)
            run.moment = moment_at(run.time)
            if film and is_action and not starts_interval:  # The limit on beats bounds these.
                film.deliver()
                continue
            run.budget.count_event()
            if starts_interval:
                self.rehearse()  # This finds the interval's timers.
            elif due == timer_due:
                self._fire()
            elif due == shot_due:
                self.invoke(run.one_shots.pop(0)[1], place="a timer")
            else:
                self.delivered += 1
                if "input" in self.program.traits:
                    self._rehearsal = None
                self._gestures.deliver(self, self.events[self.delivered - 1])
                if self.program.traits >= {"input", "clock"}:
                    self.rehearse()  # Followers of the pointer start moving now too.

    @property
    def next_due(self) -> float:
        """The time of the next timer or input event, or now if anything is moving."""
        run = self.run
        dues = [self._timers.due] + [due for due, _ in run.one_shots[:1]]
        dues += [event.t for event in self.events[self.delivered : self.delivered + 1]]
        return run.time if run.animator.animations else min(dues)

    def _fire(self) -> None:
        """Call the function of the first timer that is due, unless a rehearsal shows that it is cancelled or postponed.

        The timers of other items, which have the same function and are due too, share that rehearsal for as long as
        each writes only states that the others do not capture. In a steady program all that are due share it.
        """
        run, is_steady = self.run, "steady" in self.program.traits
        if not (is_steady and self._has_callbacks):
            self.rehearse()
        first, written, wrote = None, set[int](), False
        with self._timers.taking(run.time + SAME_TIME) as due:
            for identity in due:
                callback = run.timer_callbacks[run.timers[identity]]
                first, function = first or callback, callback.function
                if not is_steady and span_of(function) != span_of(first.function):
                    continue
                captured = {part for part in function[2] if type(part) is int} if span_of(function) else set()
                if not (is_steady or written.isdisjoint(captured)):
                    break
                self._timers.count_firing(identity)
                self.steps_taken += STEPS_PER_TIMER
                wrote |= self._call(callback, "a timer")
                if run.changes or not (is_steady or (self._committed is not None and self._committed <= captured)):
                    break
                written.update(self._committed or ())
        self._settle(wrote)

    def _forget(self, identities: set[int]) -> None:
        run = self.run
        for identity in identities:
            run.slots.pop(identity, None)
            run.state_sites.pop(identity, None)
        if identities:
            run.set_state_sites(run.state_sites)

    def _drop_unreached(self) -> None:
        run = self.run
        if not run.reached.issuperset(run.slots):
            self._forget(run.slots.keys() - run.reached)
        if run.animator.animations:
            run.animator.drop_unreached()


def _of_shown_videos(run: Run, drawn: DisplayList) -> tuple[Clip, ...]:
    """Return the held sounds whose pictures a finished list shows. A video that a timeline has hidden is silent."""
    if not run.held_sounds:
        return ()
    images = drawn.commands["resource"][drawn.commands["kind"] == commands.IMAGE]
    shown = {id(drawn.resources[index]) for index in images.tolist()}
    return tuple(clip for picture, clip in run.held_sounds if id(picture) in shown)
