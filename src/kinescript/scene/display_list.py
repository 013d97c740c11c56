"""A finished display list."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class DisplayList:
    """What one run drew, in the format of `rows`. Nobody writes to it."""

    rows: NDArray[np.void]
    numbers: NDArray[np.float64]
    resources: list[Any]
