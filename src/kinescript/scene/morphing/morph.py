"""A morph as data: the atoms that it moves, and their tracks."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.atoms import Atoms, Positions
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.structure import CANVAS, Structure
from kinescript.scene.offsets import Floats, Ints
from kinescript.scene.parts import NUMBER, Split
from kinescript.scene.resources import GLYPH, GlyphRun

_FRAMES = commands.TRANSFORMS | commands.kind_set(commands.ENTER, commands.TEXT, commands.PATH)


class Tracks(NamedTuple):
    """How atoms enter or exit, with an element in each array for each track."""

    offsets: Floats
    """The matrix that takes an atom's own frame to the track's far end. With a source, that is its frame."""
    pivots: Floats
    turns: NDArray[np.bool_]
    """Whether the atom rotates on its way, about its pivot."""
    fades: Floats
    """The progress at which the atom starts to fade, and that at which it has. They are equal if it does not fade."""
    blends: NDArray[np.bool_]
    """Whether its values blend with its source's. Otherwise it is steady, and they have offsets."""
    reshapes: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Morph:
    tracks: Tracks

    before: DisplayList
    structure: Structure
    old: Atoms
    """The atoms of the old commands that are a source or a ghost, or a group around a ghost."""
    exits: Positions
    """Each old atom's track, or -1."""
    references: Positions
    """For each old command, the steady one that it moves with."""
    is_steady: NDArray[np.bool_]
    successors: Ints
    """For each old command, the key of the new one that has its place in the order of drawing, or 0."""
    lifts: dict[int, int]
    """For each old scope whose ghosts travel between clips, the key of the new scope or clip that they go over."""

    new: Atoms
    keys: Ints
    runs: list[GlyphRun | None]
    """These and `keys` have an element for each command of `new`."""
    entries: Positions
    sources: Positions
    """These and `entries` give each new atom's old atom and its track, or -1. Both end in a -1 for no atom."""

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)

    @cached_property
    def keeps_frames(self) -> bool:
        """Whether all that a ghost might move with is steady."""
        return bool(self.is_steady[:-2][commands.each_among(self.structure.kinds, _FRAMES)].all())

    def link(self, scene: DisplayList, structure: Structure, atoms: Atoms) -> Positions | None:
        """Return the new atom that each of another list's atoms is, or -1; or None if there is none."""
        found = structure.index.find(self.keys)
        targets = np.full(len(structure.frames), -1)
        targets[found] = np.arange(len(found))
        own = targets[atoms.owners]
        if (own < 0).all():
            return None
        links = np.where(own < 0, -1, self.new.firsts[own] + np.minimum(atoms.ordinals, self.new.counts[own] - 1))
        for position in atoms.positions[structure.kinds[atoms.positions] == commands.TEXT].tolist():
            target, run = targets[position], scene.resource_at(position)
            expected = self.runs[target] if target >= 0 and structure.trees[position] == CANVAS else None
            if expected and expected.glyphs != run.glyphs:
                span = slice(atoms.first_at(position), atoms.first_at(position + 1))
                links[span] = self._link_changed(target, expected, run)
        return links

    def _link_changed(self, target: int, expected: GlyphRun, run: GlyphRun) -> Positions | int:
        """Link text that has changed since, as when it shows a number that is moving. It goes token by token."""
        first, trees = int(self.new.firsts[target]), (expected.parts(), run.parts())
        olds, news = ([part for part in tree.walk() if part.split is not Split.FREELY] for tree in trees)
        if not news or len(olds) != len(news) or len({NUMBER.sub("0", tree.key) for tree in trees}) > 1:
            is_rigid = np.ptp(self.entries[first : first + self.new.counts[target]]) == 0
            return first if is_rigid else -1
        ordinals = np.full(len(run.glyphs) // GLYPH.itemsize, -1)
        for old, new in zip(olds, news, strict=True):
            ordinals[list(new.atoms)] = np.resize(old.atoms, len(new.atoms))
        return np.asarray(first + ordinals[fill_gaps(ordinals >= 0)])


def fill_gaps(is_known: NDArray[np.bool_]) -> Positions:
    """Return the index of the latest known element at each place, or of the first known one before that."""
    return np.maximum.accumulate(np.where(is_known, np.arange(len(is_known)), np.argmax(is_known)))
