"""A finished display list, and its commands as Python values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene.commands import KINDS


class Scramble(NamedTuple):
    """The arguments of `effect::scramble`."""

    type: int
    refresh_color: tuple[float, float, float, float]

    @property
    def is_opaque(self) -> bool:
        """Whether the refresh colour hides all earlier frames."""
        return self.refresh_color[3] >= 1


class Command(NamedTuple):
    """One command, with its position in the list, and its own numbers and resource looked up."""

    position: int
    identity: int
    kind: int
    flags: int
    option: int
    values: list[float]
    numbers: NDArray[np.float64]
    resource: Any


@dataclass(frozen=True, slots=True)
class DisplayList:
    """What one run drew, in the format that `scene.commands` describes. Nobody writes to it."""

    commands: NDArray[np.void]
    numbers: NDArray[np.float64]
    resources: list[Any]
    scramble: Scramble | None = None

    def resource_at(self, position: int | np.intp) -> Any:
        return self.resources[self.commands["resource"][position]]

    def read(self, positions: NDArray[np.intp] | None = None) -> Iterator[Command]:
        """Yield the commands at some positions, or all of them."""
        listed = self.commands if positions is None else self.commands[positions]
        columns = [listed[name].tolist() for name in listed.dtype.names or ()]
        places = range(len(listed)) if positions is None else positions.tolist()
        for position, identity, kind, flags, start, count, index, option, values in zip(places, *columns, strict=True):
            resource = self.resources[index] if KINDS[kind].has_resource else None
            yield Command(
                position, identity, kind, flags, option, values, self.numbers[start : start + count], resource
            )
