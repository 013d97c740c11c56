"""Everything that the JIT knows about the fields of a `Run`.

Each field is written as an attribute of `_run`, which mypy takes for a real `Run`, so a field that is renamed or moved
fails the type check here. Native code may read any other field that holds an immutable value, and bails on the rest.
"""

from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, cast

from kinescript.jit.marshal.codec import FunctionSource
from kinescript.runtime.run import Run


@dataclass(frozen=True)
class RunField:
    """A field of the run, or of one of its components."""

    path: str
    """The attributes that lead to the field, such as "devices.x"."""

    def __str__(self) -> str:
        return f"run.{self.path}"

    def expression(self, source: FunctionSource) -> str:
        return str(self)

    def read(self, run: Run) -> Any:
        return attrgetter(self.path)(run)


class _PathRecorder(tuple[str, ...]):
    """Stands in for the run, and records the attributes that are taken of it."""

    def __getattr__(self, name: str) -> "_PathRecorder":
        return _PathRecorder((*self, name))


def _field(recorder: Any) -> RunField:
    return RunField(".".join(recorder))


def _fields(*recorders: object) -> tuple[RunField, ...]:
    return tuple(map(_field, recorders))


_run = cast(Run, _PathRecorder())

COMPONENTS = _fields(_run.budget, _run.recorder, _run.devices, _run.animator, _run.animator.numbers, _run.visits)
"""The objects inside the run whose own fields native code may use. Each comes after the object that holds it."""

STEPS, MEASURING, RESTRICTED = _fields(_run.budget.steps, _run.measuring, _run.restricted)
WRITABLE = (
    _field(_run.has_transitions),
    *(STEPS, MEASURING, RESTRICTED),
    *_fields(_run.budget.depth, _run.pushes, _run.width, _run.height, _run.descent, _run.effect_bounds, _run.dynamic),
    *_fields(
        _run.wrote_prop, _run.budget.events_left, _run.interval_start, _run.next_interval, _run.origin, _run.moment
    ),
)
"""The fields that native code may assign."""

MODES = (MEASURING, RESTRICTED, *_fields(_run.measuring_writes, _run.animator.snapping, _run.animator.morphing))
"""The fields that a variant is specialised on by value, because so much code branches on them."""
WATCHING = _field(_run.animator.watching)
"""One more mode in a program that never calls `animate`, where it cannot change."""
CLOCK = _fields(_run.time, _run.delta)
"""The extra keys of a memoised function that reads the time."""

PROPS, SLOTS, PENDING, REACHED, TIMERS = _fields(_run.props, _run.slots, _run.pending, _run.reached, _run.timers)
HANDLER_LISTS = _fields(_run.listeners, _run.timer_callbacks)
"""The lists whose items stay packed, since an event needs only one or two of them."""
LISTS = (*HANDLER_LISTS, *_fields(_run.shown, _run.changes))
TABLES = (PROPS, SLOTS, PENDING, REACHED, TIMERS, *LISTS)
"""The containers whose use in Python source is translated; see `translate.tables`."""

STATE_SITES, RESOURCES, NUMBERS = _fields(_run.state_sites, _run.recorder.resources, _run.recorder.numbers)
NUMBER_LOG = _field(_run.animator.numbers.log.packed)
"""Only intrinsics write to these four containers."""

VISIT_COUNTS = _field(_run.visits.cells)
"""The one thing that native code writes in place. A variant restores it after a bailout."""

EMIT, ACCELERATE, HOST = _fields(_run.recorder.emit, _run.accelerate, _run.host)
"""The fields that the translator treats specially; see `translate.attributes`."""
FILM = _fields(_run.film, _run.timeline)
"""These objects change as a film plays, so native code must not take their attributes for constants."""
OWNED, DECLARED_BY = _fields(_run.owned, _run.declared_by)


def sample_of(run: Run) -> Run:
    """Copy as much of the run as the translator reads, so that the script can go on while it works."""
    sample = copy(run)
    for field in (*COMPONENTS, PROPS, SLOTS, PENDING):
        holder, _, name = field.path.rpartition(".")
        setattr(RunField(holder).read(sample) if holder else sample, name, copy(field.read(run)))
    sample.set_state_sites(dict(run.state_sites))
    return sample
