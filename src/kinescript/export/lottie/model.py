"""What one layer is in one frame: a `Form`, which no keyframe can change, and a `Pose`, which keyframes do."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.paths.path import Path

Json: TypeAlias = dict[str, Any]


class Kind(Enum):
    RECT = auto()
    ELLIPSE = auto()
    PATH = auto()
    TEXT = auto()
    IMAGE = auto()
    GROUP = auto()
    CLIP = auto()
    MASK = auto()
    """Its two children are groups: the content, and then the stencil."""


class Outline(NamedTuple):
    """A path that is compared by value, since most are made afresh in every frame."""

    verbs: bytes
    points: bytes

    @classmethod
    def of(cls, path: Path) -> "Outline":
        return cls(path.verbs.tobytes(), path.points.astype(np.float64, copy=False).tobytes())

    def path(self) -> Path:
        return Path(np.frombuffer(self.verbs, np.uint8), np.frombuffer(self.points).reshape(-1, 2))


class Pen(NamedTuple):
    cap: str
    join: str
    miter_limit: float
    dashes: int


class Form(NamedTuple):
    kind: Kind
    structure: Hashable = None
    """This is equal in two poses if their contents can be interpolated."""
    pen: Pen | None = None
    stops: int = 0
    """A flat colour has none."""
    is_radial: bool = False
    even_odd: bool = False
    shared_edges: int = 0
    """For a mesh's triangle, bit n says that the edge from point n is shared."""
    is_pixelated: bool = False


class Pose(NamedTuple):
    matrix: Transform = Identity
    """This maps the layer's coordinates to pixels, whatever groups it is in."""
    alpha: float = 1.0
    content: Any = None
    """A box's width, height and corner radius; an `Outline`; a `text.Label`; or an image's `Bitmap`."""
    trim: tuple[float, float] = (0.0, 1.0)
    color: tuple[float, ...] = ()
    """Red, green and blue; or the offset, red, green, blue and alpha of each stop."""
    gradient: tuple[complex, ...] = ()
    """Its start, its end, and a radial one's focus relative to those."""
    stroke: tuple[float, ...] = ()
    """The width, the dash offset, and the lengths of the dashes."""


@dataclass(slots=True)
class Sample:
    identity: int
    form: Form
    pose: Pose
    children: Sequence["Sample"] = ()


class Unsupported(Exception):
    """Lottie cannot hold something. The argument names it."""
