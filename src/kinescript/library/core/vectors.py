"""Vectors.

A vector is an `[x, y]` or an `{x, y}`, and each result is an `[x, y]` of floats. Angles are in radians, and turn
clockwise on the screen, where y points down. `lerp` goes between two vectors.
"""

import math
from typing import Annotated

from kinescript.library.registry import builtin
from kinescript.runtime.values.arguments import to_point
from kinescript.runtime.values.conversions import finite
from kinescript.runtime.values.model import Array, Record

Vector = Annotated[Array | Record, "A vector."]
Angle = Annotated[float, "An angle in radians."]


def _vector(x: float, y: float) -> Array:
    return [finite(x), finite(y)]


@builtin("vec::add")
def add(a: Vector, b: Vector) -> Array:
    """The sum of two vectors.

    Example:
        show(vec::add([1, 2], [10, 20]))  // expect: [11, 22]
    """
    (ax, ay), (bx, by) = to_point(a, "`a`"), to_point(b, "`b`")
    return _vector(ax + bx, ay + by)


@builtin("vec::sub")
def subtract(a: Vector, b: Vector) -> Array:
    """`a` minus `b`, which leads from `b` to `a`.

    Example:
        show(vec::sub([10, 20], [1, 2]))  // expect: [9, 18]
    """
    (ax, ay), (bx, by) = to_point(a, "`a`"), to_point(b, "`b`")
    return _vector(ax - bx, ay - by)


@builtin("vec::scale")
def scale(v: Vector, factor: Annotated[float, "What to multiply by; a negative one flips it."]) -> Array:
    """A vector times a number.

    Example:
        show(vec::scale([1, 2], 3))  // expect: [3, 6]
    """
    x, y = to_point(v, "`v`")
    return _vector(x * factor, y * factor)


@builtin("vec::dot")
def dot(a: Vector, b: Vector) -> float:
    """The dot product, which is 0 for vectors at a right angle.

    Example:
        show(vec::dot([1, 2], [3, 4]))  // expect: 11
    """
    (ax, ay), (bx, by) = to_point(a, "`a`"), to_point(b, "`b`")
    return ax * bx + ay * by


@builtin("vec::cross")
def cross(a: Vector, b: Vector) -> float:
    """The signed area of the parallelogram on two vectors, which is positive if `b` lies clockwise from `a`.

    Example:
        show(vec::cross([2, 0], [0, 3]))  // expect: 6
    """
    (ax, ay), (bx, by) = to_point(a, "`a`"), to_point(b, "`b`")
    return ax * by - ay * bx


@builtin("vec::length")
def length(v: Vector) -> float:
    """The length of a vector.

    Example:
        show(vec::length([3, 4]))  // expect: 5
    """
    x, y = to_point(v, "`v`")
    return math.sqrt(x * x + y * y)


@builtin("vec::distance")
def distance(a: Vector, b: Vector) -> float:
    """The distance between two points.

    Example:
        show(vec::distance([1, 1], {x: 4, y: 5}))  // expect: 5
    """
    (ax, ay), (bx, by) = to_point(a, "`a`"), to_point(b, "`b`")
    return math.sqrt((ax - bx) * (ax - bx) + (ay - by) * (ay - by))


@builtin("vec::normalize")
def normalize(v: Vector) -> Array:
    """The vector of length 1 in the same direction. That of `[0, 0]` is `[0, 0]`.

    Example:
        show(vec::normalize([3, 4]))  // expect: [0.6, 0.8]
    """
    x, y = to_point(v, "`v`")
    size = finite(math.sqrt(x * x + y * y))
    return [x / size, y / size] if size > 0.0 else [0.0, 0.0]


@builtin("vec::angle")
def angle(v: Vector) -> float:
    """The direction of a vector, from -π to π. It is 0 to the right.

    Example:
        show(vec::angle([0, 2]) / $PI)  // expect: 0.5
    """
    x, y = to_point(v, "`v`")
    return math.atan2(y, x)


@builtin("vec::rotate")
def rotate(v: Vector, rad: Angle) -> Array:
    """A vector turned about the origin.

    Example:
        show(vec::rotate([2, 0], $PI / 2)[1])  // expect: 2
    """
    x, y = to_point(v, "`v`")
    cos, sin = math.cos(rad), math.sin(rad)
    return _vector(x * cos - y * sin, x * sin + y * cos)


@builtin("vec::polar")
def polar(length: Annotated[float, "Its length; a negative one flips it."], rad: Angle) -> Array:
    """The vector with a length and a direction.

    Example:
        show(vec::polar(5, 0))  // expect: [5, 0]
    """
    return _vector(length * math.cos(rad), length * math.sin(rad))
