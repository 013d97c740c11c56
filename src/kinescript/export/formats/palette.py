"""Colour quantisation for GIF.

The distinct colours are counted in a hash table, and split into boxes by variance, as in median cut. Each box's mean is
a palette entry. Each colour is then drawn as an ordered dither of two entries. A picture with few enough colours comes
out exact.
"""

import numpy as np
from numpy.typing import NDArray

from kinescript.machine.kernel import kernel
from kinescript.playback.painter import Pixels

MAX_COLORS = 2**15
"""The most distinct colours that are counted. Past that, low bits are dropped: five bits per channel always fit."""
SLOTS = 4 * MAX_COLORS
UNCHANGED = MAX_COLORS

SPREAD_PENALTY = np.float32(0.05)
"""The cost of the squared distance between two dithered colours, which shows as grain. It was chosen by eye."""


def _bayer(size: int) -> Pixels:
    if size == 1:
        return np.zeros((1, 1), np.uint8)
    quarter = 4 * _bayer(size // 2)
    return np.block([[quarter, quarter + 2], [quarter + 3, quarter + 1]]).astype(np.uint8)


THRESHOLDS = _bayer(8)


def quantize(pixels: Pixels, wanted: NDArray[np.bool_], size: int, left: int, top: int) -> tuple[Pixels, Pixels]:
    """Return at most `size` RGB colours, and each pixel's index. Pixels not `wanted` get the index after the last.

    `left` and `top` place the pixels on the canvas, to which the dither pattern is fixed.
    """
    # Copies are always contiguous, so each kernel is compiled once.
    words, wanted = pixels.copy().view(np.uint32)[..., 0], wanted.copy()
    members = np.empty(words.shape, np.uint16)
    for dropped_bits in range(4):
        sums = np.zeros((MAX_COLORS, 4))
        mask = (255 >> dropped_bits << dropped_bits) * 0x010101
        count = _count_colors(words, wanted, mask, np.full((SLOTS, 2), -1, np.int32), members, sums)
        if count >= 0:
            break
    weights = sums[:count, 3].copy()
    colors = sums[:count, :3] / weights[:, None]
    choices = np.zeros((MAX_COLORS + 1, 3), np.uint8)
    if count <= size:
        palette = colors.round()
        choices[:count, 0] = np.arange(count)
    else:
        boxes = np.zeros((size, 7))
        _cut(colors, weights, np.arange(count), boxes)
        palette = boxes[:, :3].round()
        _choose(colors.astype(np.float32), palette.T.astype(np.float32, order="C"), choices)
    choices[UNCHANGED, 0] = len(palette)
    indices = np.empty(words.shape, np.uint8)
    _apply(members, choices, left, top, indices)
    return palette.astype(np.uint8), indices


@kernel
def _count_colors(
    words: NDArray[np.uint32],
    wanted: NDArray[np.bool_],
    mask: int,
    table: NDArray[np.int32],
    members: NDArray[np.uint16],
    sums: NDArray[np.float64],
) -> int:
    """Number the colours, put each pixel's number in `members`, and add its channels and a count to `sums`.

    Return how many colours there are, or -1 if there are too many.
    """
    count, last_key, member = 0, -1, 0
    for y in range(words.shape[0]):
        for x in range(words.shape[1]):
            if not wanted[y, x]:
                members[y, x] = UNCHANGED
                continue
            word = int(words[y, x])
            key = word & mask
            if key != last_key:
                slot = (key * 0x9E3779B1 >> 15) & (SLOTS - 1)
                while table[slot, 0] != key and table[slot, 0] != -1:
                    slot = (slot + 1) & (SLOTS - 1)
                if table[slot, 0] == -1:
                    if count == MAX_COLORS:
                        return -1
                    table[slot, 0], table[slot, 1] = key, count
                    count += 1
                last_key, member = key, table[slot, 1]
            members[y, x] = member
            sums[member, 0] += word & 255
            sums[member, 1] += word >> 8 & 255
            sums[member, 2] += word >> 16 & 255
            sums[member, 3] += 1
    return count


# A box is a row of floats: its mean red, green and blue, and then these fields.
ERROR, AXIS, START, END = 3, 4, 5, 6


@kernel
def _cut(
    colors: NDArray[np.float64], weights: NDArray[np.float64], order: NDArray[np.int64], boxes: NDArray[np.float64]
) -> None:
    """Split the box with the most error at its mean, along its worst axis, until all `boxes` are in use."""
    _measure(colors, weights, order, 0, len(order), boxes[0])
    for fresh in range(1, len(boxes)):
        worst = 0
        for box in range(fresh):
            if boxes[box, ERROR] > boxes[worst, ERROR]:
                worst = box
        axis, start, end = int(boxes[worst, AXIS]), int(boxes[worst, START]), int(boxes[worst, END])
        middle = start
        for at in range(start, end):
            if colors[order[at], axis] <= boxes[worst, axis]:
                order[at], order[middle] = order[middle], order[at]
                middle += 1
        middle = min(max(middle, start + 1), end - 1)
        _measure(colors, weights, order, start, middle, boxes[worst])
        _measure(colors, weights, order, middle, end, boxes[fresh])


@kernel
def _measure(
    colors: NDArray[np.float64],
    weights: NDArray[np.float64],
    order: NDArray[np.int64],
    start: int,
    end: int,
    box: NDArray[np.float64],
) -> None:
    """Fill in the box of the colours `order[start:end]`: its mean, and the axis with the most squared error."""
    box[ERROR], box[START], box[END] = -1.0, start, end
    for axis in range(3):
        weight = total = squares = 0.0
        for member in order[start:end]:
            weight += weights[member]
            total += weights[member] * colors[member, axis]
            squares += weights[member] * colors[member, axis] ** 2
        box[axis] = total / weight
        error = max(squares - total * box[axis], 0.0)
        if end - start > 1 and error > box[ERROR]:
            box[ERROR], box[AXIS] = error, axis


@kernel
def _choose(colors: NDArray[np.float32], palette: NDArray[np.float32], choices: Pixels) -> None:
    """Find each colour's nearest entry, the best entry to dither with it, and that entry's pixels out of 64.

    A cost and its entry are packed in one integer, so that finding the minimum is a loop that LLVM vectorises.
    """
    reds, greens, blues = palette[0], palette[1], palette[2]
    zero, half, scale = np.float32(0), np.float32(0.5), np.float32(16)
    for member in range(len(colors)):
        r, g, b = colors[member, 0], colors[member, 1], colors[member, 2]
        best = 2**62
        for entry in range(len(reds)):
            dr, dg, db = reds[entry] - r, greens[entry] - g, blues[entry] - b
            best = min(best, int((dr * dr + dg * dg + db * db) * scale) << 8 | entry)
        near = best & 255
        choices[member, 0] = near
        # Within a level of an entry, a colour stays flat.
        if best >> 8 <= scale:
            continue
        r0, g0, b0 = reds[near], greens[near], blues[near]
        r, g, b = r - r0, g - g0, b - b0
        best = 2**62
        for entry in range(len(reds)):
            dr, dg, db = reds[entry] - r0, greens[entry] - g0, blues[entry] - b0
            spread = dr * dr + dg * dg + db * db
            share = min(max((r * dr + g * dg + b * db) / max(spread, half), zero), half)
            er, eg, eb = r - share * dr, g - share * dg, b - share * db
            cost = er * er + eg * eg + eb * eb + SPREAD_PENALTY * share * spread
            best = min(best, int(cost * scale) << 16 | int(share * np.float32(64) + half) << 8 | entry)
        choices[member, 1], choices[member, 2] = best & 255, best >> 8 & 255


@kernel
def _apply(members: NDArray[np.uint16], choices: Pixels, left: int, top: int, indices: Pixels) -> None:
    """Write each pixel's palette index, dithering with the Bayer matrix."""
    for y in range(members.shape[0]):
        for x in range(members.shape[1]):
            member = members[y, x]
            mixed = THRESHOLDS[(top + y) & 7, (left + x) & 7] < choices[member, 2]
            indices[y, x] = choices[member, 1 if mixed else 0]
