"""Plays a plan: gives the engine each action as an event, and tells the script which scenes and blocks to draw."""

import math
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from kinescript.base.diagnostics import Fault, Span, did_you_mean
from kinescript.runtime.engine import Engine
from kinescript.runtime.film.counts import Count, check_counts
from kinescript.runtime.film.plan import Addition, Change, Layer, NameCheck, Output, Plan, Scene
from kinescript.runtime.film.reuse import PlanRecord
from kinescript.runtime.film.scene_clock import SCENE, inside
from kinescript.runtime.film.schedule import first_frame
from kinescript.runtime.film.seeking import Route, route_to
from kinescript.runtime.film.states import TimelineStates
from kinescript.runtime.film.travel import Journey
from kinescript.runtime.film.visibility import NamedCues
from kinescript.runtime.run import moment_at
from kinescript.runtime.values.model import SAME_TIME, Value, snapped
from kinescript.scene.hit_test import KINDS as HANDLERS
from kinescript.scene.names import names_in
from kinescript.scene.transitions.cues import Cue, Transition

SAME_SCENES = "the scenes are fixed when the film is loaded, so they cannot depend on time, input, states or props"


class Playhead(NamedTuple):
    """What a snapshot keeps of the film."""

    actions: int = 0
    """How many actions have been delivered."""
    scenes: tuple[Scene, ...] = ()
    """The current scene, after the one that it entered over."""
    journeys: dict[int, Journey] = {}  # noqa: RUF012 (it is replaced, and never changed)


class Director:
    """In playback this is `run.film`, and the engine's `sequencer`."""

    def __init__(self, engine: Engine, plan: Plan, fps: Fraction, record: PlanRecord) -> None:
        """`fps` is the rate at which the host plays. The `record` is kept for the next live edit."""
        self.record = record
        self.plan, self._engine, self._run, self._fps = plan, engine, engine.run, fps
        self._states = TimelineStates(engine.run, plan.first_values)
        self._actions = 0
        self._scenes: tuple[Scene, ...] = ()
        self._scenes_reached = 0
        """How many scenes the current run has come to."""
        self._layer = plan.top
        self._backdrops = {beat.payload for beat in plan.beats if beat.kind == "music"}
        self._named_cues: dict[Layer, NamedCues] = {}
        self._checked_counts: set[Span] = set()
        self._drawn: dict[int, tuple[int, float, list[Addition]]] = {}
        """By timeline: a number of actions, a time, and the blocks that had been added and not removed by then."""

    # What the engine calls.

    def snapshot(self) -> Playhead:
        return Playhead(self._actions, self._scenes, self._states.journeys)

    def restore(self, saved: Playhead | None) -> None:
        self._actions, self._scenes, journeys = saved or Playhead()
        self._states.restore(journeys)

    @property
    def due(self) -> float:
        """The time of the next action."""
        return self.plan.actions[self._actions].start if self._actions < len(self.plan.actions) else math.inf

    def deliver(self, is_needed: bool = True) -> None:
        """Carry out the next action. Unless it `is_needed`, only its writes are made."""
        engine, action = self._engine, self.plan.actions[self._actions]
        if self._actions == 0:
            self._open()
        self._actions += 1
        if isinstance(action, Scene):
            outgoing = tuple(scene for scene in self._scenes if scene.end > action.start + SAME_TIME)
            self._scenes = (*outgoing, action) if is_needed else outgoing
            if is_needed:
                self._declare(action.layer)
        elif isinstance(action, Change) and action.curve and is_needed:
            self._play(action)
        elif isinstance(action, Change):
            self._states.apply(self._states.prepare(action))
        elif isinstance(action, NameCheck) and is_needed:
            self._check_name(action)
        elif isinstance(action, Output):
            self._run.shown.append(action.text)
        engine.forget_rehearsal()
        starts_slots = isinstance(action, Scene) or (isinstance(action, Addition) and action.keeps_slots)
        if is_needed and (starts_slots or (self._keeps_history() and self.due > action.start)):
            engine.rehearse()  # Any states and clocks that have become reachable start now, not at the next frame.

    def before_execution(self) -> None:
        self._states.show_travel()
        self._run.takes_input = True
        self._enter(self.plan.top)

    def run_script(self, main: Callable[..., None], *arguments: Value) -> None:
        """Make a run or a rehearsal."""
        self._scenes_reached = 0
        self._run.reached |= self.plan.top.kept
        main(*arguments)
        if self._scenes_reached < len(self.plan.scenes):
            missing = self.plan.scenes[self._scenes_reached]
            fault = Fault(f'the scene "{missing.name[:80]}" is no longer reached', SAME_SCENES)
            fault.span = next(
                beat.span for beat in self.plan.beats if beat.kind == "scene" and beat.name == missing.name
            )
            raise fault

    def run_callback(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """Call a handler or a timer, on the clock of the scene that it was made in."""
        index = self._run.dynamic.get(SCENE)
        if index is None or index >= len(self.plan.scenes):
            return function(*arguments)
        with inside(self._run, self.plan.scenes[index], self._fps):
            return function(*arguments)

    def before_commit(self, pending: dict[int, Value]) -> None:
        self._states.note_writes(pending)

    # What the built-ins call.

    def scene(
        self,
        name: str,
        duration: float | None,
        enter: Transition | None,
        f: Value,
        draw: Callable[[Scene, Cue | None], None],
    ) -> None:
        """Check that the script has reached the scene that was planned, and `draw` it if it is on show."""
        run, scenes, index = self._run, self.plan.scenes, self._scenes_reached
        if index >= len(scenes) or scenes[index].name != name or self._layer is not self.plan.top:
            raise Fault(f'the scene "{name[:80]}" was not reached here when the film was loaded', SAME_SCENES)
        scene, self._scenes_reached = scenes[index], index + 1
        if duration != scene.given_duration:
            raise Fault("this duration has changed since the film was loaded", SAME_SCENES, "duration")
        if scene in self._scenes and (scene is self._scenes[-1] or run.time + SAME_TIME < scene.end):
            run.reached |= scene.layer.kept
            self._enter(scene.layer)
            run.takes_input = scene is self._scenes[-1]
            with inside(run, scene, self._fps):
                draw(scene, self._cue_of(scene))
            run.takes_input = True
            self._enter(self.plan.top)

    def timeline(self, identity: int, function: Value) -> list[tuple[Addition, Cue | None]]:
        """Return the blocks that a timeline has added and that have not finished leaving, each with its cue."""
        additions, time = self._layer.additions.get(identity), self._run.time + SAME_TIME
        if additions is None:
            hint = "a timeline runs once, at load, so it must be reached at its scene's time 0; use `wait` to delay it"
            raise Fault("this timeline was not reached when the film was loaded", hint)
        actions, since, drawn = self._drawn.get(identity, (-1, 0.0, additions))
        if actions != self._actions or time < since:
            drawn = [each for each in additions if each.position < self._actions and each.end > time]
            self._drawn[identity] = self._actions, time, drawn
        return [(each, each.visibility.cue_at(self._run.time)) for each in drawn if each.end > time]

    def add_backdrop(self, kind: str, name: str, payload: Any) -> None:
        """Check that the planner has added this beat already."""
        if payload not in self._backdrops:
            hint = "it is fixed then, so it cannot depend on time, input, states or props; use its fades, or a scene"
            raise Fault(f"this `{kind}` is not as it was when the film was loaded", hint)

    def _enter(self, layer: Layer) -> None:
        if layer not in self._named_cues:
            self._named_cues[layer] = NamedCues(self.plan.top.named | layer.named)
        self._layer, self._run.cues = layer, self._named_cues[layer].at(self._run.time)

    def _cue_of(self, scene: Scene) -> Cue | None:
        """Return how far a scene that is on show has entered or left, or None if it is simply there."""
        run, latest = self._run, self._scenes[-1]
        age = max(snapped(run.time - latest.start), 0.0)
        if latest.enter is None or age + SAME_TIME >= latest.enter.duration:
            return None
        return Cue(latest.enter, age, leaving=scene is not latest, box=(run.width, run.height))

    # Seeking.

    def route_to(self, frame: int) -> Route | None:
        """Return the way to a frame, or None if every frame before it must be played."""
        engine, time = self._engine, float(frame / self._fps)
        listens = not engine.program.traits.isdisjoint(("input", *HANDLERS)) or any(
            block.event.startswith("on_input") for block in engine.program.event_blocks
        )
        if self.plan.top.facts.keeps_history or (listens and engine.events and engine.events[0].t <= time + SAME_TIME):
            return None
        return route_to(self.plan, frame, self._fps)

    def follow(self, route: Route) -> None:
        """Go from the state before frame 0 to that before the route's frame, without playing the frames between."""
        engine, run, period = self._engine, self._run, float(1 / self._fps)
        engine.begin_frame()
        engine.run_due_blocks()
        self._open()
        run.shown.clear()
        for action in self.plan.actions[: route.actions]:
            run.frame, run.time = first_frame(action.start, self._fps), action.start
            if is_needed := action in route.needed:
                engine.begin_frame()
                run.moment, run.delta = moment_at(run.time), period if run.frame else 0.0
            self.deliver(is_needed)
            if run.frame < route.frame:
                run.shown.clear()
        run.frame = route.frame
        # Nothing has listened to the input so far.
        engine.delivered = bisect_right(engine.events, (route.frame - 1) * period, key=lambda event: event.t)

    # Actions.

    def _open(self) -> None:
        """Give the top-level states their first values, before anything is written to them."""
        self._declare(self.plan.top)
        self._engine.rehearse()

    def _declare(self, layer: Layer) -> None:
        for slot, (value, site) in layer.declared.items():
            self._run.slots[slot], self._run.state_sites[slot] = value, site
        self._run.set_state_sites(self._run.state_sites)

    def _play(self, action: Change) -> None:
        update = self._states.prepare(action)
        if not update.morphs:
            self._states.apply(update)
            return
        counts = [Count(write, old) for write, old in update.counts]
        if counts and counts[0].write.span not in self._checked_counts:
            self._checked_counts.add(counts[0].write.span)
            check_counts(self._engine, counts)
        self._engine.animate(action.curve, lambda: self._states.apply(update), is_planned=True)

    def _check_name(self, check: NameCheck) -> None:
        with self._engine.leaving_no_trace():
            names = names_in(self._engine.rehearse().display_list)
        if check.name not in names:
            hint = did_you_mean(check.name, sorted(names)[:1000])
            message = f'nothing is named "{check.name[:80]}" when this step comes'
            self._run.host.warn(f"{message}: {hint}" if hint else message, check.span)

    def _keeps_history(self) -> bool:
        return self.plan.top.facts.keeps_history or any(scene.layer.facts.keeps_history for scene in self._scenes)
