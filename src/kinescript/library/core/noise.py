"""Randomness and noise.

All of it is a hash of its inputs, so a frame looks the same however it was reached.
"""

import math
from typing import Annotated

from kinescript.library.registry import builtin
from kinescript.runtime.identity import MASK, MULTIPLIER, scramble
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Identity

BITS = 0xFFFFFFFF

Coordinate = Annotated[float, "A coordinate; features are about 1 apart."]
Seed = Annotated[int, "The seed, which selects a pattern."]


def _hash(bits: int) -> int:
    bits &= BITS
    bits = ((bits ^ (bits >> 16)) * 0x7FEB352D) & BITS
    bits = ((bits ^ (bits >> 15)) * 0x846CA68B) & BITS
    return bits ^ (bits >> 16)


def _fraction(bits: int) -> float:
    return (bits >> 8) / 16777216.0


@builtin("random", traits=("random", "lone_argument_is_last"))
def random(
    run: Run,
    identity: Identity,
    min: Annotated[float, "The lowest result."] = 0.0,
    max: Annotated[float, "The result stays below this. A lone positional argument is this one."] = 1.0,
) -> float:
    """A number that differs for each call, loop pass, frame and event. Skipping one call never changes another.

    In a timer or handler it depends on the event's time, and so not on the frame rate.
    To keep one, store it in a `state` or `prop`, or use `math::random`.

    Example:
        state x = random(0, @width)
        draw::circle(x: x, y: 100)
    """
    moment = scramble((((run.seed * MULTIPLIER + run.moment) * MULTIPLIER) + run.event) & MASK)
    return min + (max - min) * ((scramble((identity + moment) & MASK) >> 9) / 9007199254740992.0)


@builtin("math::random")
def seeded_random(seed: Seed, index: Annotated[int, "The index into that seed's sequence."]) -> float:
    """A number from 0 up to 1 that depends only on its arguments, so it is the same in every frame.

    Example:
        for i in 0..50 { draw::circle(x: math::random(1, i) * @width, y: math::random(2, i) * @height, radius: 4) }
    """
    return _fraction(_hash(index ^ _hash(seed)))


@builtin("noise", "math::noise", steps=1)
def noise(x: Coordinate, y: Coordinate = 0.0, z: Coordinate = 0.0, seed: Seed = 0) -> float:
    """Value noise, which varies smoothly between 0 and 1.

    Example:
        draw::circle(x: noise($TIME_SEC) * @width, y: noise($TIME_SEC, seed: 1) * @height)
    """
    column, across = _cell(x)
    near = _noise_plane(_hash(seed ^ column), y, z)
    return near if across == 0.0 else near + (_noise_plane(_hash(seed ^ (column + 1)), y, z) - near) * across


def _noise_plane(bits: int, y: float, z: float) -> float:
    row, down = _cell(y)
    near = _noise_line(_hash(bits ^ row), z)
    return near if down == 0.0 else near + (_noise_line(_hash(bits ^ (row + 1)), z) - near) * down


def _noise_line(bits: int, z: float) -> float:
    layer, deep = _cell(z)
    near = _fraction(_hash(bits ^ layer))
    return near if deep == 0.0 else near + (_fraction(_hash(bits ^ (layer + 1))) - near) * deep


def _cell(coordinate: float) -> tuple[int, float]:
    """Return the lattice line below a coordinate, and the smoothstep weight of the next line."""
    line = math.floor(coordinate)
    fraction = coordinate - line
    return line, fraction * fraction * (3.0 - 2.0 * fraction)


SKEW = (math.sqrt(5) - 1) / 4
UNSKEW = (5 - math.sqrt(5)) / 20
SIMPLEX_GAIN = 62.0
"""This scale was measured: the sum over the five corners stays under about 1 / 62.8."""


@builtin("simplex", "math::simplex", steps=1)
def simplex(x: Coordinate, y: Coordinate = 0.0, z: Coordinate = 0.0, w: Coordinate = 0.0, seed: Seed = 0) -> float:
    """Simplex noise between -1 and 1. Send `z` and `w` round a circle to make a seamless loop.

    Example:
        let turn = $TAU * $TIME_SEC / $DURATION
        draw::circle(x: 100, y: 100, radius: 50 + 30 * simplex(0, 0, cos(turn), sin(turn)))
    """
    skew = (x + y + z + w) * SKEW
    i, j, k, m = math.floor(x + skew), math.floor(y + skew), math.floor(z + skew), math.floor(w + skew)
    unskew = (i + j + k + m) * UNSKEW
    x, y, z, w = x - i + unskew, y - j + unskew, z - k + unskew, w - m + unskew
    # The path through the cell's corners steps along the axes in the order of these offsets' sizes.
    rank_x = int(x > y) + int(x > z) + int(x > w)
    rank_y = int(y >= x) + int(y > z) + int(y > w)
    rank_z = int(z >= x) + int(z >= y) + int(z > w)
    rank_w = 6 - rank_x - rank_y - rank_z
    total = 0.0
    for corner in (0, 1, 2, 3, 4):
        di, dj, dk, dm = (
            int(rank_x > 3 - corner),
            int(rank_y > 3 - corner),
            int(rank_z > 3 - corner),
            int(rank_w > 3 - corner),
        )
        shift = corner * UNSKEW
        bits = _hash(_hash(_hash(_hash(seed ^ (i + di)) ^ (j + dj)) ^ (k + dk)) ^ (m + dm))
        total += _corner_contribution(bits, x - di + shift, y - dj + shift, z - dk + shift, w - dm + shift)
    return max(-1.0, min(total * SIMPLEX_GAIN, 1.0))


def _corner_contribution(bits: int, x: float, y: float, z: float, w: float) -> float:
    """Return a gradient along one of a hypercube's 32 edges, attenuated with distance."""
    fade = max(0.5 - x * x - y * y - z * z - w * w, 0.0)
    left_out = (bits >> 3) & 3
    a, b, c = (w if left_out == 0 else x), (w if left_out == 1 else y), (w if left_out == 2 else z)
    slope = (-a if bits & 1 else a) + (-b if bits & 2 else b) + (-c if bits & 4 else c)
    return (fade * fade) * (fade * fade) * slope
