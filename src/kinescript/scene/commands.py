"""The format of the display list: one fixed-size command for each thing that a run draws or changes.

Commands are read in order. Each keeps the arguments that the script gave, in local coordinates, so `animate` can
subtract one list from another and add offsets back without knowing what a command means. Hence `values` and the
command's share of the `numbers` pool hold only continuous quantities, all finite. Offsets can push them out of range,
as a colour past 1, so whoever draws a command clamps them. Colours are sRGB with straight alpha.

`KINDS` is the one table of kinds. Their numbers have no meaningful order: test a kind against one of the sets below it.
"""

from enum import Enum, IntEnum, auto
from struct import Struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import fields

VALUES = 12
COMMAND = np.dtype(
    [
        ("identity", "i8"),  # This finds the command again in another run. It is 0 unless something needs it.
        ("kind", "i4"),
        ("flags", "i4"),
        ("start", "i4"),  # The command owns `numbers[start : start + count]`.
        ("count", "i4"),
        ("resource", "i4"),  # This is an index into `resources`, for the kinds that have one.
        ("option", "i4"),  # This is a discrete argument.
        ("values", "f8", (VALUES,)),
    ],
    align=True,
)
COMMAND_FORMAT = Struct(f"q6i{VALUES}d")
pack_command = COMMAND_FORMAT.pack
pack_place = Struct(f"qi20x2d{8 * (VALUES - 2)}x").pack
"""This is quicker, for a command that is all zeros but for its identity, its kind and its first two values."""

# `values` starts with the geometry that `fields` names for each kind. These columns are the same in all shapes.
MITER_LIMIT = 5  # This is the longest mitre, in stroke widths. A RECT has its rotation here, and the default limit.
STROKE_WIDTH = 6
RED, GREEN, BLUE, ALPHA = 7, 8, 9, 10
OPACITY = 11


class Category(Enum):
    SHAPE = auto()
    """It is painted in its colour or its gradient, times its opacity."""
    ERASER = auto()
    MODIFIER = auto()
    """It applies to the next shape, whose flags say that it has one."""
    TRANSFORM = auto()
    """It changes the current matrix."""
    STATE = auto()
    """It saves, restores or sets drawing state."""
    GROUP = auto()
    """It lasts until its END, and nests properly with ENTER and LEAVE."""
    DELIMITER = auto()
    """It divides or closes a group."""
    MARKER = auto()
    """It draws nothing where it stands."""


class Kind(NamedTuple):
    """What every reader of the display list needs to know about one kind of command."""

    name: str
    category: Category
    geometry: type[IntEnum] | None
    sizes: tuple[int, ...]
    """Animation never takes these fields below 0."""
    has_resource: bool


KINDS: list[Kind] = []
"""The table of kinds, by number. A set of kinds is the bits of one word, so there can be at most 63."""


def _kind(
    name: str, category: Category, geometry: type[IntEnum] | None = None, *sizes: int, has_resource: bool = False
) -> int:
    KINDS.append(Kind(name, category, geometry, sizes, has_resource))
    return len(KINDS) - 1


CIRCLE = _kind("circle", Category.SHAPE, fields.Circle, fields.Circle.RADIUS)
ELLIPSE = _kind("ellipse", Category.SHAPE, fields.Ellipse, fields.Ellipse.RADIUS_X, fields.Ellipse.RADIUS_Y)
RECT = _kind("rect", Category.SHAPE, fields.Rect, fields.Rect.CORNER_RADIUS)
"""Its stroke is always mitred."""
LINE = _kind("line", Category.SHAPE, fields.Line)
ARC = _kind("arc", Category.SHAPE, fields.Arc, fields.Arc.RADIUS)
POLYGON = _kind("polygon", Category.SHAPE, fields.Outline)
"""Its numbers are the x and y of each point."""
BEZIER = _kind("bezier", Category.SHAPE, fields.Outline)
"""Its numbers are the x and y of four control points."""
PATH = _kind("path", Category.SHAPE, fields.Outline, has_resource=True)
"""Its resource is a `Path`."""
TEXT = _kind("text", Category.SHAPE, fields.Text, fields.Text.SIZE, has_resource=True)
"""Its resource is a `GlyphRun`."""
IMAGE = _kind("image", Category.SHAPE, fields.Rect, has_resource=True)
"""Its resource is a `Bitmap` or `VideoFrame`. It has no corner radius or rotation, and of paint only opacity."""
BACKGROUND = _kind("background", Category.SHAPE)
"""It fills the whole canvas, whatever the transform. Clips and groups still apply."""
CLEAR = _kind("clear", Category.ERASER)
"""It makes the canvas, or the group that it is in, transparent."""

LINEAR_GRADIENT = _kind("linear gradient", Category.MODIFIER, fields.LinearGradient)
RADIAL_GRADIENT = _kind("radial gradient", Category.MODIFIER, fields.RadialGradient, fields.RadialGradient.RADIUS)
"""A gradient's numbers are its stops, and its option is a `Spread`. The shape's own rotation does not turn it."""
GRADIENT_MATRIX = _kind("gradient matrix", Category.MODIFIER, fields.Affine)
"""It maps the coordinates of the gradient after it, which has the flag HAS_MATRIX, to the current ones."""
DASH = _kind("dash", Category.MODIFIER, fields.Dash)
"""Its numbers are an even count of lengths, on and off."""

TRANSLATE = _kind("translate", Category.TRANSFORM, fields.Vector)
ROTATE = _kind("rotate", Category.TRANSFORM, fields.Rotation)
SCALE = _kind("scale", Category.TRANSFORM, fields.Vector)
MATRIX = _kind("matrix", Category.TRANSFORM, fields.Affine)
"""Like the three above, it is concatenated with the current matrix."""
RESET = _kind("reset", Category.TRANSFORM)

ENTER = _kind("enter", Category.STATE, fields.Vector)
"""It saves the matrix and the blend mode, translates, and makes the result what RESET returns to."""
LEAVE = _kind("leave", Category.STATE)
"""It restores what the matching ENTER saved, whatever was pushed since."""
PUSH = _kind("push", Category.STATE)
POP = _kind("pop", Category.STATE)
BLEND = _kind("blend", Category.STATE)
"""Its option is an index into `BLEND_MODES`."""

GROUP = _kind("group", Category.GROUP)
"""Its content is drawn apart, and then composited at its opacity."""
CLIP = _kind("clip", Category.GROUP, fields.Rect, fields.Rect.WIDTH, fields.Rect.HEIGHT, fields.Rect.CORNER_RADIUS)
"""Its x, y and rotation are always 0."""
CLIP_PATH = _kind("clip path", Category.GROUP, has_resource=True)
"""Its resource is a `Path`, and its flags may have EVEN_ODD."""
SHADOW = _kind("shadow", Category.GROUP, fields.Shadow, fields.Shadow.BLUR)
"""It has a colour, as a shape does."""
MASK = _kind("mask", Category.GROUP)
"""What comes before its MATTE is seen through the alpha of what comes after."""
LAYER = _kind("layer", Category.GROUP, fields.Layer)
"""Its identity is never 0."""
MATTE = _kind("matte", Category.DELIMITER)
END = _kind("end", Category.DELIMITER)

EFFECT = _kind("effect", Category.MARKER)
"""It applies to the innermost LAYER, or else the frame, once that is finished. `effects` lists its options."""
HIT = _kind("hit", Category.MARKER, fields.HitArea)
"""It is where a handler listens: see `hit_test`."""

# Each of these comes straight after an ENTER, and describes what lies between that and its LEAVE.
NAME = _kind("name", Category.MARKER, has_resource=True)
"""Its resource is the name, and its identity is the name's hash."""
PARTS = _kind("parts", Category.MARKER, has_resource=True)
"""Its resource is a `parts.Part`."""
TRANSITION = _kind("transition", Category.MARKER, has_resource=True)
"""Its resource is a `transitions.cues.Cue`. None is left in a list that is drawn."""


def kind_set(*members: int | Category) -> int:
    """Return the set of some kinds and whole categories, as bits."""
    return sum(1 << number for number, kind in enumerate(KINDS) if number in members or kind.category in members)


def among(kind: int, kinds: int) -> bool:
    return kinds >> kind & 1 == 1


def each_among(column: NDArray[np.int32], kinds: int) -> NDArray[np.bool_]:
    """Return `among` for each of an array of kinds."""
    found: NDArray[np.bool_] = (np.int64(kinds) >> column) & 1 == 1
    return found


SHAPES = kind_set(Category.SHAPE)
DRAWING = kind_set(Category.SHAPE, Category.ERASER)
WHOLE_CANVAS = kind_set(BACKGROUND, CLEAR)
TRIMMABLE = kind_set(POLYGON, BEZIER, PATH)
MODIFIERS = kind_set(Category.MODIFIER)
GRADIENTS = kind_set(LINEAR_GRADIENT, RADIAL_GRADIENT)
TRANSFORMS = kind_set(Category.TRANSFORM)
DRAWING_STATE = kind_set(Category.TRANSFORM, Category.STATE)
GROUPS = kind_set(Category.GROUP)
CLIPS = kind_set(CLIP, CLIP_PATH)
GROUPING = kind_set(Category.GROUP, Category.DELIMITER)
CONTEXT = DRAWING_STATE | GROUPING
"""These kinds decide where, and in which groups, later commands are drawn."""

MOST_MODIFIERS = 3
"""A shape's modifiers are among this many commands before it."""

# These are the flags. A LINE, an ARC and a BEZIER always have STROKED.
STROKED = 1
HAS_GRADIENT = 2
DASHED = 4
CLOSED = 8
EVEN_ODD = 16
ROUND_CAP = 32
SQUARE_CAP = 64
ROUND_JOIN = 128
MITER_JOIN = 256  # The join is bevelled past the mitre limit.
HAS_MATRIX = 512
PIXELATED = 1024  # The IMAGE's pixels are drawn as squares when it is enlarged.
FACET = 2048  # The POLYGON is a mesh's triangle. Bit n of its option says that the edge from point n is shared.
LAYOUT_BOX = 4096  # The RECT's sides stop at 0 when it is animated, where another's would flip.

DEFAULT_MITER_LIMIT = 10.0  # An HTML canvas has the same default.
LARGEST_MITER_LIMIT = 1000.0
STOP_SIZE = len(fields.Stop)
FARTHEST_FOCUS = 0.999
"""A focal circle is kept within this fraction of its gradient's radius, so that every point has an offset."""

BLEND_MODES = ("alpha", "additive", "multiply", "screen")


class Spread(IntEnum):
    """How a gradient continues past its ends."""

    PAD, REPEAT, REFLECT = range(3)
