"""Attributes a frame's steps to the regions that took them.

Regions nest, and only the outermost hot one should be compiled. A region reports when it ends, with its number of
steps. The step counter only falls, so the regions that ran inside it are the latest reports that began no earlier.
"""

from collections.abc import Hashable
from typing import Generic, TypeVar

from kinescript.runtime.run import Run

E = TypeVar("E", bound=Hashable)


class HeatProfile(Generic[E]):
    """The executions of regions in the current frame. `E` is whatever stands for a region."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._executions: list[tuple[int, int, int, int, E]] = []
        """For each, in the order in which they ended: `run.executions`, the step counter at its start, its steps, its
        heat and its region. They are bare tuples because a frame may have thousands."""

    def record(self, region: E, steps: int, heat: int, absorbs_inner: bool) -> None:
        """Note an execution that has just ended. With `absorbs_inner`, the regions inside it gain no heat from it."""
        if absorbs_inner:
            del self._executions[self._first_within(steps) :]
        self._executions.append((self._run.executions, self._run.budget.steps + steps, steps, heat, region))

    def inner_steps(self, latest: int) -> list[int]:
        """Return the steps of each execution that lies within the `latest` steps."""
        return [steps for _, _, steps, _, _ in self._executions[self._first_within(latest) :]]

    def _first_within(self, latest: int) -> int:
        executions, position = self._executions, len(self._executions)
        current, began = self._run.executions, self._run.budget.steps + latest
        while position and executions[position - 1][0] == current and executions[position - 1][1] <= began:
            position -= 1
        return position

    def take_heat(self) -> dict[E, int]:
        """Return each region's heat in this frame, and start the next frame."""
        totals: dict[E, int] = {}
        for _, _, _, heat, region in self._executions:
            if heat:
                totals[region] = totals.get(region, 0) + heat
        self._executions.clear()
        return totals
