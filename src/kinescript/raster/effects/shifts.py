"""Chromatic aberration: red moves along the angle, and blue the opposite way.

What moves in from outside is transparent, so in that channel the backdrop shows. One alpha cannot say that of one
channel, so the picture is moved as its difference from the backdrop.
"""

import math

import numpy as np

from kinescript.raster.effects.maths import ONE, Single, clamp, inlined, larger
from kinescript.raster.effects.planes import Planes, Row, plane_kernel, row, row_or, scratch
from kinescript.raster.effects.table import Target, effect, singles
from kinescript.scene import effects


@effect(effects.CHROMATIC_ABERRATION, reach=lambda distance, angle: abs(distance))
def chromatic_aberration(target: Target, distance: float, angle: float) -> None:
    _, height, width = target.surface.shape
    dx, dy = target.vector(distance * math.cos(angle), distance * math.sin(angle))
    dx, dy = float(clamp(dx, -width, width)), float(clamp(dy, -height, height))
    source, backdrop = scratch("copy", 4, height, width), singles(*target.backdrop)

    def copy(surface: Planes, top: int, bottom: int) -> None:
        for plane in (0, 2, 3):
            np.subtract(surface[plane, top:bottom], backdrop[plane], out=source[plane, top:bottom])

    def shift(surface: Planes, top: int, bottom: int) -> None:
        # A shifted row is read from a line with a whole row of zeros on either side.
        lines = scratch("lines", 1, 3, 3 * width + 2)
        lines.fill(0)
        _separate(surface, top, bottom, source, backdrop, dx, dy, lines[:, :, width + 1 :])

    if dx or dy:
        target.each_strip(copy)
        target.each_strip(shift)


@plane_kernel
def _separate(
    surface: Planes,
    top: int,
    bottom: int,
    source: Planes,
    backdrop: tuple[Single, ...],
    dx: float,
    dy: float,
    lines: Planes,
) -> None:
    line, zeros, moved = row(lines, 0, 0), row(lines, 0, 1), row(lines, 0, 2)
    for y in range(top, bottom):
        alpha = row(surface, 3, y)
        for plane in range(0, 3, 2):
            way, channel = plane - 1, row(surface, plane, y)
            _read(source, plane, way * dx, y + way * dy, line, zeros, channel)
            _read(source, 3, way * dx, y + way * dy, line, zeros, moved)
            for x in range(surface.shape[2]):
                channel[x] += backdrop[plane]
                alpha[x] = larger(alpha[x], moved[x] + backdrop[3])


@inlined
def _read(source: Planes, plane: int, left: float, y: float, line: Row, zeros: Row, out: Row) -> None:
    """A row's worth of pixels from a fractional position onwards."""
    column, above = math.floor(left), math.floor(y)
    across, down = np.float32(left - column), np.float32(y - above)
    upper, lower = row_or(source, plane, above, zeros), row_or(source, plane, above + 1, zeros)
    for x in range(source.shape[2]):
        line[x] = upper[x] * (ONE - down) + lower[x] * down
    for x in range(source.shape[2]):
        out[x] = line[x + column] * (ONE - across) + line[x + column + 1] * across
