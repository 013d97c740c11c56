"""Makes a plan's writes in playback, and keeps each travelling state's slot at its value on the way."""

from typing import NamedTuple

from kinescript.base.diagnostics import Fault
from kinescript.runtime.film.places import stored
from kinescript.runtime.film.plan import Change, Write
from kinescript.runtime.film.travel import (
    AT_ONCE,
    Journey,
    Move,
    Offset,
    is_count,
    offset_between,
    part_at,
    pruned,
    with_offset,
)
from kinescript.runtime.run import Run
from kinescript.runtime.state.ownership import Owned
from kinescript.runtime.values.model import SAME_TIME, Value


class Update(NamedTuple):
    """What an action's writes do to the states as they are, which a handler may have changed since planning."""

    journeys: dict[int, Journey]
    """The new destination and moves of each state that is written."""
    morphs: bool
    counts: list[tuple[Write, float]]
    """The writes that change a count, each with the old value."""


class TimelineStates:
    def __init__(self, run: Run, first_values: dict[int, Value]) -> None:
        self._run, self._first_values = run, first_values
        self.journeys: dict[int, Journey] = {}
        """The dict is replaced on each change, so snapshots share it."""
        self._shown_at: float | None = None
        """The time that the travelling states' slots are right for."""

    def restore(self, journeys: dict[int, Journey]) -> None:
        self.journeys, self._shown_at = journeys, None

    def show_travel(self) -> None:
        """Bring the travelling states to the run's time."""
        run = self._run
        if self.journeys and self._shown_at != run.time:
            journeys = {slot: self._journey_of(slot) for slot in self.journeys if slot in run.slots}
            self._show(journeys)
            self.journeys, self._shown_at = _under_way(journeys), run.time

    def prepare(self, action: Change) -> Update:
        """Work out what an action does, and change nothing yet."""
        run, owned = self._run, Owned()
        journeys: dict[int, Journey] = {}
        offsets: dict[int, Offset] = {}
        morphs, counts = False, []
        run.budget.steps = run.budget.copies = 2**62  # The planner has paid for this work.
        for write in action.writes:
            slot, keys, value, span = write
            if slot not in run.slots:  # A seek has passed over the scene that declares it.
                continue
            journey, offset = journeys.get(slot) or self._journey_of(slot), AT_ONCE
            if action.curve:
                first, old = part_at(self._first_values[slot], keys), part_at(journey.destination, keys)
                offset = offset_between(run.budget, first, old, value)
                morphs |= offset is AT_ONCE
                if offset is AT_ONCE and is_count(first, old, value):
                    counts.append((write, old))
            if offset is AT_ONCE:
                journey = journey.without(keys) if journey.moves else journey
                if offsets.get(slot):
                    offsets[slot] = pruned(offsets[slot], keys)
            elif offset is not None:
                offsets[slot] = with_offset(offsets.get(slot), keys, offset)
            try:
                journeys[slot] = Journey(stored(run, owned, slot, journey.destination, keys, value), journey.moves)
            except Fault as fault:
                fault.span = span
                raise
        for slot, offset in offsets.items():
            if action.curve and offset is not None:
                destination, moves = journeys[slot]
                journeys[slot] = Journey(destination, (*moves, Move(action.start, action.curve, offset)))
        return Update(journeys, morphs, counts)

    def apply(self, update: Update) -> bool:
        self._show(update.journeys)
        self.journeys = _under_way(self.journeys | update.journeys)
        return True

    def note_writes(self, pending: dict[int, Value]) -> None:
        """Follow the writes that the script or a handler is about to commit."""
        if written := self.journeys.keys() & pending.keys():
            changed = {slot: self.journeys[slot].overwritten(self._run.slots[slot], pending[slot]) for slot in written}
            self.journeys = _under_way(self.journeys | changed)

    def _journey_of(self, slot: int) -> Journey:
        """Return a state's journey, less the moves that have ended."""
        if slot not in self.journeys:
            return Journey(self._run.slots[slot], ())
        destination, moves = self.journeys[slot]
        time = self._run.time + SAME_TIME
        return Journey(destination, tuple(move for move in moves if time < move.start + move.curve.end))

    def _show(self, journeys: dict[int, Journey]) -> None:
        run = self._run
        for slot, journey in journeys.items():
            run.slots[slot] = journey.at(run.time)
        run.commits += 1


def _under_way(journeys: dict[int, Journey]) -> dict[int, Journey]:
    return {slot: journey for slot, journey in journeys.items() if journey.moves}
