"""The atoms of a display list, as `parts` counts them: each glyph of a TEXT, and each other shape."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.paths import measure
from kinescript.paths.path import Path
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.nesting import marked_scopes
from kinescript.scene.parts import Part
from kinescript.scene.resources import GLYPH, GlyphRun, GlyphSource

Positions = NDArray[np.intp]


class Atoms:
    """Numbers the atoms of some commands, whose `positions` ascend. Any command but a TEXT has one."""

    def __init__(self, scene: DisplayList, positions: Positions) -> None:
        self.positions = positions
        self.counts = np.ones(len(positions), np.intp)
        texts = np.flatnonzero(scene.commands["kind"][positions] == commands.TEXT)
        runs = [scene.resources[index] for index in scene.commands["resource"][positions[texts]].tolist()]
        self.counts[texts] = [len(run.glyphs) // GLYPH.itemsize for run in runs]
        self.firsts = np.cumsum(self.counts) - self.counts
        self.owners = np.repeat(positions, self.counts)
        """The position of each atom's command."""
        self.ordinals = np.arange(len(self.owners)) - np.repeat(self.firsts, self.counts)
        """Each atom's index within its command."""

    def __len__(self) -> int:
        return len(self.owners)

    def first_at(self, position: int) -> int:
        """Return the first atom whose command is not before a position."""
        return int(np.searchsorted(self.owners, position))


def shape_atoms(scene: DisplayList) -> Atoms:
    return Atoms(scene, np.flatnonzero(commands.each_among(scene.commands["kind"], commands.SHAPES)))


def trees(scene: DisplayList) -> Iterator[tuple[int, Part]]:
    """Yield the outermost trees of parts in drawing order, each with the position of its PARTS or its TEXT."""
    kinds = scene.commands["kind"]
    ends, covered = dict(marked_scopes(kinds, commands.PARTS)), -1
    for position in np.flatnonzero((kinds == commands.PARTS) | (kinds == commands.TEXT)).tolist():
        if position > covered:
            resource = scene.resource_at(position)
            yield position, resource if position in ends else resource.parts()
            covered = ends.get(position, position)


def some_glyphs(run: GlyphRun, ordinals: slice | Positions) -> GlyphRun:
    return GlyphRun(np.frombuffer(run.glyphs, GLYPH)[ordinals].tobytes(), run.source)


def glyph_boxes(run: GlyphRun) -> NDArray[np.float64]:
    """Return the left, top, right and bottom of each glyph's ink, in ems. A blank glyph's are NaN."""
    glyphs = np.frombuffer(run.glyphs, GLYPH)
    boxes = np.array([_glyph_box(run.source, number) for number in glyphs["glyph"].tolist()]).reshape(-1, 4)
    boxes[:, ::2] += glyphs["x"][:, np.newaxis]
    boxes[:, 1::2] += glyphs["y"][:, np.newaxis]
    return boxes


@lru_cache(maxsize=8192)
def _glyph_box(source: GlyphSource, number: int) -> tuple[float, ...]:
    artwork = source.artwork(number)
    if not isinstance(artwork, Path):
        return artwork.x, artwork.y, artwork.x + artwork.width, artwork.y + artwork.height
    if not len(artwork.verbs):
        return (np.nan,) * 4
    low, high = measure.bounds(artwork)
    return low.real, low.imag, high.real, high.imag
