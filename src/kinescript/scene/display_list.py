"""A finished display list."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scramble(NamedTuple):
    """The arguments of `effect::scramble`."""

    type: int
    refresh_color: tuple[float, float, float, float]

    @property
    def is_opaque(self) -> bool:
        """Whether the refresh colour hides all earlier frames."""
        return self.refresh_color[3] >= 1


@dataclass(frozen=True, slots=True)
class DisplayList:
    """What one run drew, in the format of `rows`. Nobody writes to it."""

    rows: NDArray[np.void]
    numbers: NDArray[np.float64]
    resources: list[Any]
    scramble: Scramble | None = None
