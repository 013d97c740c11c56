"""Finds the stretches of a display list that can be put in a group, to fade as one."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.atoms import Positions
from kinescript.scene.morphing.structure import OPENERS
from kinescript.scene.offsets import Ints

_BRACKETS = OPENERS | commands.kind_set(commands.ENTER, commands.LEAVE, commands.END)
_MARKERS = commands.kind_set(commands.Category.MARKER)


def runs_that_fade_alike(kinds: NDArray[np.int32], marks: Ints) -> Iterator[tuple[int, int, Positions]]:
    """Yield the stretches that nest properly and hold several shapes of one mark, with the positions of those."""
    shapes = np.flatnonzero(commands.each_among(kinds, commands.DRAWING))
    edges, done = np.r_[-1, shapes, len(kinds)], 0
    firsts = np.flatnonzero(np.diff(marks[shapes], prepend=~marks[shapes[:1]])).tolist()
    for first, after in zip(firsts, [*firsts[1:], len(shapes)], strict=False):
        if after - first < 2 or not marks[shapes[first]]:
            continue
        low, high = max(edges[first] + 1, done), edges[after + 1]
        cuts = _unbalanced(kinds, low, high)
        for start, end in zip([low, *(cut + 1 for cut in cuts)], [*cuts, high], strict=True):
            inside = shapes[np.searchsorted(shapes, start) : np.searchsorted(shapes, end)]
            if len(inside) > 1 and (kinds[inside] != commands.TEXT).any():  # Glyphs do not overlap.
                while commands.among(int(kinds[start]), _MARKERS):
                    start += 1
                while commands.among(int(kinds[end - 1]), commands.MODIFIERS):
                    end -= 1
                yield start, (done := end), inside


def _unbalanced(kinds: NDArray[np.int32], low: int, high: int) -> list[int]:
    """Return the brackets in a stretch whose partners are outside it."""
    cuts: list[int] = []
    opened: list[list[int]] = []
    for position in (low + np.flatnonzero(commands.each_among(kinds[low:high], _BRACKETS))).tolist():
        kind = kinds[position]
        if kind not in (commands.LEAVE, commands.END, commands.MATTE):
            opened.append([position])
        elif not opened:
            cuts.append(position)
        elif kind == commands.MATTE:
            opened[-1].append(position)
        else:
            opened.pop()
    return cuts + [position for bracket in opened for position in bracket]
