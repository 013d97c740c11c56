"""Names for the geometry in a command's `values`. `commands.KINDS` says which kinds use which names.

Lengths are in the current coordinates, and angles are radians, clockwise.
"""

from enum import IntEnum


class Circle(IntEnum):
    X, Y, RADIUS = range(3)


class Ellipse(IntEnum):
    X, Y, RADIUS_X, RADIUS_Y, ROTATION = range(5)


class Rect(IntEnum):
    """A box, whose sides may be negative. The rotation is about its centre."""

    X, Y, WIDTH, HEIGHT, CORNER_RADIUS, ROTATION = range(6)


class Line(IntEnum):
    X1, Y1, X2, Y2 = range(4)


class Arc(IntEnum):
    """A part of a circle. A negative sweep runs anticlockwise."""

    X, Y, RADIUS, START, SWEEP = range(5)


class Outline(IntEnum):
    """A shape that can be trimmed, to fractions of its length.

    Only a POLYGON has a rotation, which is about the mean of its points. Only a PATH has an origin, `X` and `Y`.
    """

    ROTATION, TRIM_START, TRIM_END, X, Y = range(5)


class Text(IntEnum):
    """The origin is on the baseline. `SQUEEZE` scales the text along x."""

    X, Y, SIZE, SQUEEZE = range(4)


class LinearGradient(IntEnum):
    X0, Y0, X1, Y1 = range(4)


class RadialGradient(IntEnum):
    """The offset is 1 on the circle, and 0 on the focal circle, whose centre is given relative to the circle's."""

    X, Y, RADIUS, FOCUS_X, FOCUS_Y, FOCUS_RADIUS = range(6)


class Stop(IntEnum):
    """One stop of a gradient, in its `numbers`."""

    OFFSET, RED, GREEN, BLUE, ALPHA = range(5)


class Dash(IntEnum):
    OFFSET = 0


class Vector(IntEnum):
    X, Y = range(2)


class Rotation(IntEnum):
    ANGLE = 0


class Affine(IntEnum):
    """A matrix that takes (x, y) to (a x + c y + e, b x + d y + f), as in SVG."""

    A, B, C, D, E, F = range(6)


class Shadow(IntEnum):
    """The offset, and the blur, which is twice the Gaussian's σ, as in CSS."""

    X, Y, BLUR = range(3)


class Layer(IntEnum):
    """The half-life of the layer's trail is in seconds, and is 0 if it has none."""

    WIDTH, HEIGHT, HALF_LIFE = range(3)


class HitArea(IntEnum):
    WIDTH, HEIGHT = range(2)
