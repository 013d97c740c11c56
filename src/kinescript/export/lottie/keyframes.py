"""Turns a property's value in every frame into few keyframes.

Players draw between frames too, whenever the screen's rate is not the file's. So the values are cut where they jump,
each smooth piece is estimated at its half frames, and the keys must pass through those as well.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np

from kinescript.export.lottie.easing import LINEAR, Easing, fit
from kinescript.export.lottie.model import Json
from kinescript.export.lottie.tracks import Series
from kinescript.paths.cubics import Floats

JUMP = 3.0
"""A step is a jump if it is this many times as long as the steps on both sides of it."""
LONGEST = 256
"""The most frames between two keys, which bounds the cost of fitting them."""
LARGEST = 1e9
"""Players compute in single precision."""
_SLACK = np.resize([1.0, 2.0], 2 * LONGEST + 1)
"""The error allowed, in tolerances. Half frames are only estimates, and get more."""

Encoder = Callable[[Floats, int], Any]
"""A function that writes a value with some number of decimals."""
Bounds = tuple[float, float]
ANY, POSITIVE, PERCENT = (-LARGEST, LARGEST), (0.0, LARGEST), (0.0, 100.0)


def rounded(values: Floats, digits: int) -> list[Any]:
    return [int(value) if value.is_integer() else value for value in np.round(values, digits).ravel().tolist()]


def static(value: object) -> Json:
    return {"a": 0, "k": value}


def held(frames: list[int], values: list[Any]) -> Json:
    """Return a property that jumps from each value to the next."""
    if len(values) == 1:
        return static(values[0])
    listed = [value if isinstance(value, list) else [value] for value in values]
    return {"a": 1, "k": [{"t": frame, "s": value, "h": 1} for frame, value in zip(frames, listed, strict=True)]}


def keyed(series: Series, tolerance: float, bounds: Bounds = ANY, encode: Encoder = rounded) -> Json:
    """Return a property that stays within a tolerance of a series of numbers or vectors."""
    values = np.asarray(series.values, np.float64).clip(*bounds)
    is_scalar, values = values.ndim == 1, values.reshape(len(values), -1)
    digits = max(0, math.ceil(-math.log10(tolerance)))
    if len(values) == 1 or abs(values - values[0]).max(initial=0) <= tolerance / 2:
        first = encode(values[0], digits)
        return static(first[0] if is_scalar else first)
    keys = []
    for frame, value, easing in _keys(series.having(values), tolerance, bounds):
        written = encode(value, digits)
        key = {"t": frame, "s": written if isinstance(written, list) else [written]}
        keys.append(key | (_handles(easing) if easing else {"h": 1}))
    return {"a": 1, "k": keys}


def _handles(easing: Easing) -> Json:
    x1, y1, x2, y2 = rounded(np.array(easing, np.float64), 9)
    handles: Json = {"o": {"x": x1, "y": y1}, "i": {"x": x2, "y": y2}}
    # rlottie takes nameless easings that agree to two decimals for the same one.
    is_short = all(y >= 0 and round(y, 2) == y for y in (y1, y2))
    return handles if is_short else handles | {"n": f"{crc32(repr(easing).encode()) >> 8:x}"}


def _keys(series: Series, tolerance: float, bounds: Bounds) -> Iterator[tuple[float, Floats, Easing | None]]:
    """Yield each key's frame, its value, and the easing that leads on from it, or None if it is held."""
    last = None
    for start, values, rests in _pieces(series, tolerance):
        halves = _with_halves(values).clip(*bounds)
        scaled, at, end, guess = halves / tolerance, 0, len(values) - 1, 8
        if last is not None and abs(scaled - last).max() <= 0.5:
            continue
        while at < end:
            guess, easing = _longest_fit(scaled[2 * at : 2 * min(end, at + LONGEST) + 1], guess, bounds == ANY)
            yield start + at, halves[2 * at], easing
            at += guess
        # Whatever was moving when it was cut off goes on for half a frame.
        onward = (halves[-1] + _onward(values) / 2).clip(*bounds)
        if not rests and abs(onward - halves[-1]).max() > 2 * tolerance:
            yield start + end, halves[-1], LINEAR
            yield start + end + 0.5, onward, None
            last = onward / tolerance
        else:
            yield start + end, halves[-1], None
            last = scaled[-1]


def _pieces(series: Series, tolerance: float) -> Iterator[tuple[int, Floats, bool]]:
    """Yield each stretch without a jump or a long rest: its first frame, its values, and whether it ends at rest."""
    frames, values = np.array(series.frames), series.values
    changes = np.r_[True, abs(np.diff(values, axis=0)).max(axis=1) > 1e-6 * tolerance]
    frames, values = frames[changes], values[changes]
    lasts = np.diff(frames, append=series.stop)
    steps = np.r_[0, abs(np.diff(values, axis=0)).max(axis=1), 0]  # Step n leads to value n.
    beside = np.maximum(steps[:-2] * (lasts[:-1] == 1), steps[2:] * (lasts[1:] == 1))
    jumps = np.r_[False, steps[1:-1] > JUMP * beside + tolerance]
    if len(values) > 2 and (values[2:] == values[:-2]).all():  # It only ever switches between two values.
        jumps[1:] = True
    cuts = np.flatnonzero(jumps | np.r_[False, lasts[:-1] > 2]).tolist()
    for first, after in pairwise([0, *cuts, len(frames)]):
        counts = np.r_[lasts[first : after - 1], 1]
        piece, start = np.repeat(values[first:after], counts, axis=0), int(frames[first])
        if first and not jumps[first]:  # It sets off from the value at rest.
            piece, start = np.concatenate([values[first - 1 : first], piece]), start - 1
        yield start, piece, bool(lasts[after - 1] > 1)


def _minmod(*slopes: Floats) -> Floats:
    """Return the slope nearest to 0 where all have one sign, and 0 elsewhere."""
    limited: Floats = np.maximum(np.minimum.reduce(slopes), 0) + np.minimum(np.maximum.reduce(slopes), 0)
    return limited


def _with_halves(values: Floats) -> Floats:
    """Interleave values with their midpoints on a cubic, whose bend is limited so that it does not ring at corners."""
    halves = np.repeat(values, 2, axis=0)[:-1]
    halves[1::2] = (values[:-1] + values[1:]) / 2
    if len(values) > 3:
        bends = np.diff(values, 2, axis=0)
        bends = np.concatenate([bends[:1], bends, bends[-1:]])
        before, after = bends[:-1], bends[1:]
        halves[1::2] -= _minmod(2 * before, 2 * after, (before + after) / 2) / 8
    return halves


def _onward(values: Floats) -> Floats:
    """Estimate the step that would follow the last value."""
    if len(values) < 3:
        return np.zeros(values.shape[1])
    earlier, latest = np.diff(values[-3:], axis=0)
    return _minmod(2 * earlier, 2 * latest, 1.75 * latest - 0.75 * earlier)


def _longest_fit(halves: Floats, guess: int, may_overshoot: bool) -> tuple[int, Easing]:
    """Return nearly the most frames that one easing covers from the start, and that easing."""
    most, good, best = len(halves) // 2, 0, LINEAR
    bad, trial = most + 1, most
    while bad - good > 1 + good // 8:
        if easing := fit(halves[: 2 * trial + 1], _SLACK[: 2 * trial + 1], may_overshoot):
            good, best = trial, easing
        else:
            bad = trial
        trial = min(2 * good or guess, (good + bad) // 2)
    return max(good, 1), best
