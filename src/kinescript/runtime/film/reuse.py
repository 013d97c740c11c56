"""Lets a live edit skip rehearsing each scene that would plan exactly as it did before.

Rehearsing a scene is a function of its `inputs`, of the code and constants that they reach, and of the files. A scene
that may depend on more, or change more than its section and the top-level states, leaves no record. A built-in that
gives scenes another way to affect each other must be accounted for in `SceneReuse`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from kinescript.runtime.film.copying import carry_over, copy_of
from kinescript.runtime.film.places import Places, Written
from kinescript.runtime.film.plan import Change, Plan
from kinescript.runtime.film.timeline import Section
from kinescript.runtime.host import Host, Stamps
from kinescript.runtime.program import PictureFacts, Program
from kinescript.runtime.run import Run
from kinescript.runtime.state.correspondence import Correspondence
from kinescript.runtime.values.model import Value


class SceneRecord(NamedTuple):
    """One rehearsal of a scene."""

    inputs: Value
    facts: PictureFacts
    section: Section
    """A copy of its section, from before the planner cut and ordered it."""
    slots: dict[int, Value]
    first_values: dict[int, Value]
    """The states that it made or wrote, and the first values that it noted."""
    steps: int
    copies: int


@dataclass(eq=False)
class PlanRecord:
    """What planning a film leaves for the planning of its next edit."""

    program: Program
    namespace: dict[str, Any]
    host: Host
    stamps: Stamps = field(default_factory=dict)
    scenes: dict[str, SceneRecord] = field(default_factory=dict)


class SceneReuse:
    def __init__(self, run: Run, plan: Plan, places: Places, record: PlanRecord, earlier: PlanRecord | None) -> None:
        self._run, self._plan, self._places, self._record = run, plan, places, record
        self._earlier: dict[str, SceneRecord] = {}
        self._undrawn: set[str] = set()
        """The names in the scenes that were reused."""
        self._foreign: set[str] = set()
        """The names whose `bounds` were asked for outside the scene that draws them, or were not found."""
        program = record.program
        calls_python = any(name.startswith("py::") for name in program.builtins)
        if earlier and not calls_python and program.traits == earlier.program.traits:
            self._edit = Correspondence(earlier.program, earlier.namespace, program, record.namespace)
            self._earlier = earlier.scenes if run.host.take_over(earlier.host, earlier.stamps) else {}

    def plan(self, section: Section, given: Value, rehearse: Callable[[], int], steps_left: int) -> int:
        """Fill in a scene's section, from its record or by calling `rehearse`. Both return the steps that it takes."""
        run, first_values, scene = self._run, self._plan.first_values, section.scene
        assert scene is not None
        self._foreign |= self._asked_before(math.inf)
        before, noted, copies, first_command = (
            run.slots.copy(),
            len(first_values),
            run.budget.copies,
            run.recorder.count(),
        )
        inputs = (
            *(given, before, [first_values.get(slot) for slot in before], dict(run.props), run.dynamic),
            *(run.width, run.height, run.effect_bounds, run.canvas_width, run.canvas_height, run.scale),
            *(run.background, run.foreground, repr(run.audio)),
        )
        is_isolated = self._is_undisturbed(before) and self._places.latest_write <= scene.start
        old = self._earlier.get(scene.name)
        if is_isolated and old and self._fits(old, section, steps_left) and self._edit.is_same(old.inputs, inputs):
            steps = self._replay(old, section, before)
        else:
            steps = rehearse()
        self._foreign |= (foreign := self._asked_before(first_command))
        if is_isolated and self._is_undisturbed(before) and not foreign and not run.host.warnings:
            self._record.scenes[scene.name] = SceneRecord(
                *(inputs, section.layer.facts, copy_of(section)),
                slots={slot: value for slot, value in run.slots.items() if before.get(slot, ...) is not value},
                first_values=dict(islice(reversed(first_values.items()), len(first_values) - noted)),
                steps=steps,
                copies=copies - run.budget.copies,
            )
        return steps

    def has_missed_names(self) -> bool:
        """Say whether the script may have asked for the `bounds` of something in a scene that was not drawn."""
        self._foreign |= self._asked_before(math.inf)
        return not self._undrawn.isdisjoint(self._foreign)

    def _is_undisturbed(self, top_slots: dict[int, Value]) -> bool:
        """Say whether no picture has written a prop or a top-level state, which a record could not hold."""
        return not self._run.wrote_prop and top_slots.keys().isdisjoint(self._run.pending.keys())

    def _asked_before(self, position: float) -> set[str]:
        """Return the names, of those asked for since the last call, that were not found at or after a command."""
        if (finder := self._run.name_finder) is None:
            return set()
        asked, finder.asked = finder.asked, []
        return {name for name, found_at in asked if found_at < position}

    def _fits(self, old: SceneRecord, section: Section, steps_left: int) -> bool:
        """Say whether a scene has the same facts, and is as far from every limit as it needs."""
        run = self._run
        has_room = steps_left - old.steps >= run.limits.steps and run.budget.copies >= old.copies
        return has_room and section.beats_left >= len(old.section.beats) and old.facts == section.layer.facts

    def _replay(self, old: SceneRecord, section: Section, top_slots: dict[int, Value]) -> int:
        run, value = self._run, self._edit.value
        carry_over(old.section, section, self._edit)
        # The scene's own states end with it, so only their identities matter.
        run.slots |= {slot: value(each) if slot in top_slots else None for slot, each in old.slots.items()}
        self._plan.first_values |= {slot: value(each) for slot, each in old.first_values.items()}
        for change in section.actions:
            for write in change.writes if isinstance(change, Change) else ():
                if write.slot in top_slots:
                    self._places.note(write.slot, write.keys, Written(min(change.start, section.cutoff), write.span))
        run.budget.copies -= old.copies
        run.commits += 1
        self._undrawn |= section.drawn_names
        return old.steps
