"""The format of the display list: one fixed-size row for each thing that a run draws or changes.

Rows are commands, read in order. Each keeps the arguments that the script gave, in local coordinates,
so `animate` can subtract one list from another and add offsets back without knowing what a row means.
Hence `values` and the row's share of the `numbers` pool hold only continuous quantities, all finite.
Offsets can push them out of range, as a colour past 1: whoever draws a row clamps. Only `SIZES` stop at 0.

Angles are radians, clockwise. Colours are sRGB with straight alpha.
"""

from struct import Struct

import numpy as np

VALUES = 12
COMMAND = np.dtype(
    [
        ("identity", "i8"),  # Finds the row again in the next run; 0 if the program never animates.
        ("kind", "i4"),
        ("flags", "i4"),
        ("start", "i4"),  # The row owns `numbers[start : start + count]`.
        ("count", "i4"),
        ("resource", "i4"),  # An index into `resources`, for the kinds that have one.
        ("option", "i4"),  # A discrete argument.
        ("values", "f8", (VALUES,)),
    ],
    align=True,
)
COMMAND_FORMAT = Struct(f"q6i{VALUES}d")
pack_command = COMMAND_FORMAT.pack
pack_place = Struct(f"qi20x2d{8 * (VALUES - 2)}x").pack
"""Quicker, for a row that is all zeros but for its identity, its kind and its first two values."""

# Columns of `values`. The first six are geometry, listed by kind below.
MITER_LIMIT = 5  # Of a LINE, ARC, POLYGON, BEZIER or PATH: the longest mitre, in stroke widths.
STROKE_WIDTH = 6
RED, GREEN, BLUE, ALPHA = 7, 8, 9, 10
OPACITY = 11

# Shapes. Each is painted in its colour, or in the gradient just before it, times its opacity.
CIRCLE = 0  # x, y, radius
ELLIPSE = 1  # x, y, radius x, radius y, rotation
RECT = 2  # x, y, width, height, corner radius, rotation about the centre. Outlines are mitred.
LINE = 3  # x1, y1, x2, y2
ARC = 4  # x, y, radius, start angle, signed sweep
POLYGON = 5  # rotation about the mean of the points, trim start, trim end. Numbers: x, y of each point.
BEZIER = 6  # 0, trim start, trim end. Numbers: x, y of four points.
PATH = 7  # 0, trim start, trim end, x, y of the path's origin. Resource: a `Path`.
TEXT = 8  # x, y of the origin on the baseline, size, horizontal squeeze (1 is none). Resource: a `GlyphRun`.
IMAGE = 9  # x, y, width, height. Resource: a `Bitmap`. Only the opacity of its paint counts.
BACKGROUND = 10  # The whole canvas, whatever the transform; clips and groups still apply.
CLEAR = 11  # Makes the canvas, or the group that it is in, transparent.

# Modifiers of the next shape, which says in its flags that it has them.
LINEAR_GRADIENT = 12  # x0, y0, x1, y1, before the shape's own rotation. Numbers: offset, r, g, b, a of each stop.
RADIAL_GRADIENT = 13  # x, y, radius. Numbers: as above.
DASH = 14  # offset. Numbers: lengths on and off, an even count.

# The transform and the blend mode.
ENTER = 15  # x, y: saves both, translates, and makes the result what RESET returns to.
LEAVE = 16  # Restores what the matching ENTER saved, whatever was pushed since.
PUSH = 17  # Saves the transform.
POP = 18
RESET = 19
TRANSLATE = 20  # x, y
ROTATE = 21  # angle
SCALE = 22  # x, y
BLEND = 23  # Option: the mode.

# Groups. Each lasts until its END, and nests properly with ENTER and LEAVE.
GROUP = 24  # Drawn apart, then laid down at its opacity.
CLIP = 25  # 0, 0, width, height, corner radius
SHADOW = 26  # x, y, blur (twice the Gaussian's σ, as in CSS), and a colour
MASK = 27  # What comes before its MATTE is seen through the alpha of what comes after.
MATTE = 28
LAYER = 29  # width, height, half-life of its trail in seconds (0 is none). Its identity is never 0.
END = 30

EFFECT = 31  # For the innermost LAYER, else the frame, once that is finished. Option: which effect.
HIT = 32  # width, height: where a handler listens. Option: the handler's index. Draws nothing.

SIZES = {
    CIRCLE: (2,),
    ELLIPSE: (2, 3),
    RECT: (4,),
    ARC: (2,),
    TEXT: (2,),
    RADIAL_GRADIENT: (2,),
    CLIP: (2, 3, 4),
    SHADOW: (2,),
}
"""By kind, the columns of geometry that animation never takes below 0."""

# Flags. LINE, ARC and BEZIER always have STROKED.
STROKED = 1
HAS_GRADIENT = 2
DASHED = 4
CLOSED = 8
EVEN_ODD = 16
ROUND_CAP = 32
SQUARE_CAP = 64
ROUND_JOIN = 128
MITER_JOIN = 256  # Bevelled past the mitre limit.
LAYOUT_BOX = 4096  # A RECT whose sides stop at 0 when it is animated, where another would flip.

DEFAULT_MITER_LIMIT = 10.0  # As on an HTML canvas.
LARGEST_MITER_LIMIT = 1000.0

BLEND_MODES = ("alpha", "additive", "multiply", "screen")
