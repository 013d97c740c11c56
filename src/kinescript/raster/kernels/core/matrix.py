"""Affine matrices, and the plane equations that give a pixel's position in a shape's own coordinates."""

from math import cos, sin

from kinescript.raster.abi.geometry import Matrix, Plane
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, minimum, sqrt

LARGEST = 1e300
"""A finite stand-in for infinity, as in bounds that hold everything."""
ALMOST_ONE = 1 - 1e-6
"""Adding this before truncating rounds up, but forgives a rounding error."""


@inlined
def translate(matrix: Matrix, x: float, y: float) -> None:
    matrix.e, matrix.f = map_point(matrix, x, y)


@inlined
def rotate(matrix: Matrix, cosine: float, sine: float) -> None:
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    matrix.a, matrix.b = a * cosine + c * sine, b * cosine + d * sine
    matrix.c, matrix.d = c * cosine - a * sine, d * cosine - b * sine


@native
def concatenate(matrix: Matrix, inner: Matrix) -> None:
    """Make `matrix` apply `inner` first."""
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    translate(matrix, inner.e, inner.f)
    matrix.a, matrix.b = a * inner.a + c * inner.b, b * inner.a + d * inner.b
    matrix.c, matrix.d = a * inner.c + c * inner.d, b * inner.c + d * inner.d


@native
def rotate_about(matrix: Matrix, angle: float, x: float, y: float) -> None:
    if angle != 0.0:
        translate(matrix, x, y)
        rotate(matrix, cos(angle), sin(angle))
        translate(matrix, -x, -y)


@inlined
def map_point(matrix: Matrix, x: float, y: float) -> tuple[float, float]:
    return matrix.a * x + matrix.c * y + matrix.e, matrix.b * x + matrix.d * y + matrix.f


@inlined
def determinant(matrix: Matrix) -> float:
    return matrix.a * matrix.d - matrix.b * matrix.c


@inlined
def is_similarity(matrix: Matrix) -> bool:
    """Return whether the matrix only rotates, mirrors and scales uniformly, so that circles stay circles."""
    return (matrix.a == matrix.d and matrix.b == -matrix.c) or (matrix.a == -matrix.d and matrix.b == matrix.c)


@inlined
def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@inlined
def direction(x: float, y: float) -> tuple[float, float, float]:
    """Split a vector into a unit vector and a length, even if its squares would overflow. Zero points along x."""
    size = maximum(abs(x), abs(y))
    if not size:
        return 1.0, 0.0, 0.0
    distance = length(x, y) if 1e-100 < size < 1e100 else size * length(x / size, y / size)
    return x / distance, y / distance, distance


@native
def max_scale(matrix: Matrix) -> float:
    """Return the most that the matrix stretches any direction by: its larger singular value."""
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    return (length(a + d, b - c) + length(a - d, b + c)) / 2


@inlined
def set_plane(plane: Plane, matrix: Matrix, x: float, y: float, along_x: float, along_y: float) -> None:
    """Make `plane` map a pixel to `dot(along, p - (x, y))`, where p is the pixel's position before the matrix."""
    scale = 1 / determinant(matrix)
    plane.x = (along_x * matrix.d - along_y * matrix.b) * scale
    plane.y = (along_y * matrix.a - along_x * matrix.c) * scale
    plane.constant = -(plane.x * matrix.e + plane.y * matrix.f) - (along_x * x + along_y * y)


@inlined
def normalise(plane: Plane) -> float:
    """Scale a plane so that it gives distances in pixels, and return the factor."""
    factor = 1 / length(plane.x, plane.y)
    plane.x *= factor
    plane.y *= factor
    plane.constant *= factor
    return factor


@inlined
def map_rect(matrix: Matrix, left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
    """Return the bounds of a rectangle after the matrix."""
    a0, a1, c0, c1 = matrix.a * left, matrix.a * right, matrix.c * top, matrix.c * bottom
    b0, b1, d0, d1 = matrix.b * left, matrix.b * right, matrix.d * top, matrix.d * bottom
    return (
        minimum(a0, a1) + minimum(c0, c1) + matrix.e,
        minimum(b0, b1) + minimum(d0, d1) + matrix.f,
        maximum(a0, a1) + maximum(c0, c1) + matrix.e,
        maximum(b0, b1) + maximum(d0, d1) + matrix.f,
    )


@inlined
def round_out(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """Round an interval outwards to whole pixels, clamped to `first` and `end`. Any input is safe, even NaN."""
    return int(clamp(low, first, end)), int(clamp(high + ALMOST_ONE, first, end))
