"""The `Path` type, which the display list, text and the rasteriser all share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

MOVE, LINE_TO, CUBIC_TO, CLOSE = range(4)


@dataclass(frozen=True, eq=False)
class Path:
    """Contours that each begin with MOVE. MOVE and LINE_TO take one point, CUBIC_TO three and CLOSE none."""

    kind_name: ClassVar[str] = "path"

    verbs: NDArray[np.uint8]
    points: NDArray[np.float64]
    """The points have the shape (n, 2)."""
    twin: "Path | None" = None
    """At either end of a morph, this is the same shape in the verbs that it has on the way, for `animate` to move."""
