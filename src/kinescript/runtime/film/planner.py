"""Plans a film, by rehearsing the script once with each scene at its time 0 and running each timeline on the way."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.base.limits import RUNS_PER_FRAME
from kinescript.runtime.engine import Engine
from kinescript.runtime.film.endings import cut_off, warn_of_unseen
from kinescript.runtime.film.names import resolve_names
from kinescript.runtime.film.places import Places
from kinescript.runtime.film.plan import Action, Addition, Change, Layer, Plan, Scene
from kinescript.runtime.film.reuse import PlanRecord, SceneReuse
from kinescript.runtime.film.scene_clock import inside
from kinescript.runtime.film.schedule import MAX_BEATS, Beat, first_frame
from kinescript.runtime.film.timeline import LONGEST_FILM, Section, Timeline
from kinescript.runtime.identity import hash_text
from kinescript.runtime.locating import running_site
from kinescript.runtime.program import FilmFacts, PictureFacts
from kinescript.runtime.run import TIMELINE
from kinescript.runtime.settings import DEFAULT_DURATION
from kinescript.runtime.values.model import SAME_TIME, Value, snapped
from kinescript.scene.transitions.cues import Cue, Transition


def plan_film(
    engine: Engine, fps: Fraction, is_timed: bool, duration: float | None, earlier: PlanRecord | None
) -> tuple[Plan, PlanRecord]:
    """Plan a film. If the script looks into a scene that was reused, and so not drawn, plan it again in full."""
    facts, warnings = engine.program.film, engine.run.host.warnings
    assert facts is not None
    earlier_warnings, planner = warnings[:], Planner(engine, facts, fps, is_timed, earlier)
    try:
        plan = planner.plan(duration)
        if not planner.reuse.has_missed_names():
            return plan, planner.record
    except ScriptError:
        if not planner.reuse.has_missed_names():
            raise
    warnings[:] = earlier_warnings
    return plan_film(engine, fps, is_timed, duration, None)


class Planner:
    """While the script is rehearsed, this is `run.film`."""

    def __init__(
        self, engine: Engine, facts: FilmFacts, fps: Fraction, is_timed: bool, earlier: PlanRecord | None = None
    ) -> None:
        """`fps` is the script's own rate, and `is_timed` says whether the piece has been given a duration.

        In a live edit, scenes are reused from the `earlier` record where they can be.
        """
        self._engine, self._run, self._facts, self._fps, self._is_timed = engine, engine.run, facts, fps, is_timed
        self._plan = Plan(Layer(facts.top))
        self._places = Places(self._run, self._plan.first_values)
        self._top = self._section = Section(self._plan, self._places, self._plan.top, MAX_BEATS)
        self._scenes: dict[str, Section] = {}
        self._steps_left = RUNS_PER_FRAME * self._run.limits.steps
        self._resources_seen = 0
        self.record = PlanRecord(engine.program, engine.namespace, self._run.host)
        self.reuse = SceneReuse(self._run, self._plan, self._places, self.record, earlier)
        self.notes: dict[str, Any] = {}
        """What built-ins keep from one step to the next, such as when the latest speech ends."""

    @property
    def beats(self) -> list[Beat]:
        """The beats so far of the current scene, or outside scenes those of the top-level timelines."""
        return self._section.beats

    def plan(self, canvas_duration: float | None) -> Plan:
        """Rehearse the script after `on_init`, and leave the engine as it was."""
        engine, run, plan, top = self._engine, self._run, self._plan, self._top
        saved, run.film = engine.snapshot(), self
        try:
            engine.begin_frame()
            engine.guarded(0, engine.run_blocks, "on_init")
            engine.guarded(None, engine.rehearse)
            top.drawn_names |= self._names_drawn()
            self.record.stamps = run.host.stamps()
        finally:
            run.film = run.timeline = None
            engine.restore(saved)
        scenes = list(self._scenes.values())
        plan.duration = max(self._next_start(), self._rounded_up(top.length or 0.0))
        end = run.duration if self._is_timed else plan.duration or run.duration
        top.beats = [beat._replace(end=end) if beat.end == math.inf else beat for beat in top.beats]
        sections = [*scenes, top]
        resolve_names(top, scenes)
        for section in sections:
            warn_of_unseen(run.host, section, canvas_duration or plan.duration or math.inf, self._fps)
            _order_additions(section)
        plan.actions = _in_order([action for section in sections for action in section.actions])
        plan.beats = sorted((beat for section in sections for beat in section.beats), key=lambda beat: beat.start)
        return plan

    # What the built-ins call.

    def scene(
        self,
        name: str,
        duration: float | None,
        enter: Transition | None,
        f: Value,
        draw: Callable[[Scene, Cue | None], None],
    ) -> None:
        """Rehearse a scene by calling `draw`, and fix its length."""
        run, top, site = self._run, self._top, running_site()
        if self._section is not top:
            raise Fault("a scene cannot stand inside another", "for a part of a scene, use `during` or a `mark`")
        if name in self._scenes:
            hint = 'a scene\'s name is its identity; in a loop, number them, as in "Step \\(i)"'
            raise Fault(f'two scenes are named "{name[:80]}"', hint, "name")
        start, entrance = self._next_start(), enter.duration if enter else 0.0
        if duration is not None and entrance > duration + SAME_TIME:
            message = f"this `enter` takes {entrance:g} s, which is longer than the scene's {duration:g} s"
            raise Fault(message, "shorten its curve, or lengthen the scene", "enter")
        if start + (duration or entrance) > LONGEST_FILM:
            raise Fault(f"a film may last {LONGEST_FILM:,.0f} seconds", "times are in seconds", "duration")
        length = DEFAULT_DURATION if duration is None else self._rounded_up(duration)
        layer = Layer((site.span and self._facts.scenes.get(site.span)) or PictureFacts())
        scene = Scene(len(self._scenes), name, hash_text(f"scene {name}") | 1, start, length, duration, enter, layer)
        section = Section(self._plan, self._places, layer, top.beats_left, scene, actions=[scene])
        section.add_beat("scene", name, start, math.inf, None, "duration")
        before = run.slots.copy()

        top.drawn_names |= self._names_drawn()
        self._section, run.time, run.moment = section, start, 0
        run.commits += 1  # The scene sees what earlier timelines wrote.

        def rehearse() -> int:
            with self._fresh_allowance(), inside(run, scene, self._fps):
                draw(scene, None)
            section.drawn_names = self._names_drawn()
            return steps_left - self._steps_left

        inputs = f, start, scene.index, duration, entrance, self._fps.as_integer_ratio()
        steps_left = self._steps_left
        self._steps_left = steps_left - self.reuse.plan(section, inputs, rehearse, steps_left)
        self._section, run.time, top.beats_left = top, 0.0, section.beats_left

        if duration is None:
            if not section.length:
                hint = 'give it one, as in `scene("…", duration: 3)`, or a `timeline` with steps that take time'
                raise Fault(f'the scene "{name[:80]}" has no duration', hint)
            scene.duration = self._rounded_up(section.length)
        section.own_slots = run.slots.keys() - before.keys()
        run.slots = {slot: run.slots[slot] for slot in before}
        cut_off(run, section, snapped(start + scene.duration), before)
        if self._plan.scenes:
            self._plan.scenes[-1].end = snapped(start + entrance)
        self._plan.scenes.append(scene)
        self._scenes[name] = section

    def timeline(self, identity: int, function: Value) -> list[tuple[Addition, Cue | None]]:
        """Run a timeline. It has added nothing by time 0, so there is nothing to draw."""
        run, section = self._run, self._section
        if identity in section.layer.additions:  # The drawable that holds it is drawn twice.
            return []
        section.layer.additions[identity] = []
        begins = section.scene.enter.duration if section.scene and section.scene.enter else 0.0
        known, outer = set(run.slots), (run.restricted, run.recorder.emit, run.moment)
        run.restricted, run.recorder.emit, run.moment = TIMELINE, run.refuse_drawing, 0
        with self._fresh_allowance():
            end = Timeline(run, section, identity, snapped(begins), run.dynamic).run_steps(function, identity)
        run.restricted, run.recorder.emit, run.moment = outer
        self._places.share_all()
        section.length = max(section.length or 0.0, end)
        for slot in run.slots.keys() - known:
            section.layer.declared[slot] = self._plan.first_values.get(slot, run.slots[slot]), run.state_sites[slot]
            section.layer.kept.add(slot)
        return []

    def add_backdrop(self, kind: str, name: str, payload: Any) -> None:
        """Add a beat that lasts for the whole of the current scene, or outside scenes for the whole piece."""
        self._section.add_beat(kind, name, self._section.start, math.inf, payload, "")

    def require_duration(self) -> None:
        """Refuse to give a timeline a `$DURATION` that depends on that very timeline."""
        scene = self._section.scene
        if not (scene.given_duration is not None if scene else self._is_timed):
            hint = f"give {'the scene' if scene else '`canvas`'} a `duration`, or let the steps set the length"
            raise Fault("`$DURATION` is not known until the timelines have run", hint)

    def _names_drawn(self) -> set[str]:
        """Return the names that `named` has kept in the display list since this was last called."""
        resources = self._run.recorder.resources
        recent, self._resources_seen = resources[self._resources_seen :], len(resources)
        return {resource for resource in recent if type(resource) is str}

    # Lengths.

    def _next_start(self) -> float:
        return snapped(self._plan.scenes[-1].start + self._plan.scenes[-1].duration) if self._plan.scenes else 0.0

    def _rounded_up(self, seconds: float) -> float:
        frames = max(first_frame(seconds, self._fps), 1) if seconds else 0
        return float(frames / self._fps)

    @contextmanager
    def _fresh_allowance(self) -> Iterator[None]:
        """Give a scene or a timeline the steps of a whole run, for as long as those of a whole frame last."""
        budget = self._run.budget
        outer, allowance = (budget.steps, budget.frame_is_spent), min(budget.limits.steps, self._steps_left)
        budget.steps, budget.frame_is_spent = allowance, allowance < budget.limits.steps
        yield
        self._steps_left -= allowance - budget.steps
        budget.steps, budget.frame_is_spent = outer


def _in_order(actions: list[Action]) -> list[Action]:
    """Sort actions by time. Plays that start together on one curve become one, which is rehearsed once."""
    ordered: list[Action] = []
    for action in sorted(actions, key=lambda action: action.start):
        latest = ordered[-1] if ordered else None
        if isinstance(action, Change) and isinstance(latest, Change) and latest.is_in_step_with(action):
            latest.writes += action.writes
            latest.morphs |= action.morphs
            continue
        if isinstance(action, Addition):
            action.position = len(ordered)
        ordered.append(action)
    return ordered


def _order_additions(section: Section) -> None:
    """Put each timeline's blocks in the order in which they are drawn, and find when each is last needed."""
    for additions in section.layer.additions.values():
        additions.sort(key=lambda addition: addition.start)
        for addition in additions:
            last = addition.visibility.reveals[-1]
            addition.end = min(
                last.end if last.is_leaving else math.inf, section.scene.end if section.scene else math.inf
            )
