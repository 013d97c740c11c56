"""Collects the tracks of a morph, and turns the correspondences that they follow into matrices."""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from kinescript.scene import commands
from kinescript.scene.atoms import Positions
from kinescript.scene.morphing.affine import IDENTITY, inverse, turns
from kinescript.scene.morphing.carries import Carry
from kinescript.scene.morphing.morph import Tracks
from kinescript.scene.morphing.partners import Partners, Picture
from kinescript.scene.morphing.structure import CANVAS
from kinescript.scene.offsets import Floats

Fade: TypeAlias = tuple[float, float]

NO_FADE, EVENLY = (0.0, 0.0), (0.0, 1.0)
PIECE_OUT, PIECE_IN = (0.0, 0.5), (0.45, 1.0)
"""Old pieces clear out before new ones come, so that little is drawn over the pieces that slide through their place."""
CROSS_OUT, CROSS_IN = (0.35, 1.0), (0.0, 0.65)
"""These overlap, so that a thing does not turn translucent while it changes into another."""
LIFTED_OUT = (0.85, 1.0)
"""A thing on its way between two clips is seen only as its ghost, which therefore stays until it has nearly arrived."""
LEAST_TURN = 1e-6


class _Track(NamedTuple):
    position: int
    carry: Carry
    fade: Fade
    exits: bool = False
    has_source: bool = False
    reshapes: bool = False


_IN_PLACE = Carry(CANVAS, CANVAS)


class TrackTable:
    """Numbers the tracks. Atoms that move alike share one."""

    def __init__(self, old: Picture, new: Picture, partners: Partners) -> None:
        self._old, self._new, self._partners = old, new, partners
        self._numbers: dict[_Track, int] = {}

    def entry(
        self, position: int, carry: Carry | None, fade: Fade, has_source: bool = False, reshapes: bool = False
    ) -> int:
        track = _Track(position if carry else CANVAS, carry or _IN_PLACE, fade, False, has_source, reshapes)
        return self._numbers.setdefault(track, len(self._numbers))

    def exit(self, position: int, carry: Carry | None, fade: Fade) -> int:
        track = _Track(position if carry else CANVAS, carry or _IN_PLACE, fade, exits=True)
        return self._numbers.setdefault(track, len(self._numbers))

    def finished(self) -> Tracks:
        old, new, partners = self._old, self._new, self._partners
        positions, carries, fades, exits, has_source, reshapes = zip(*self._numbers, strict=True)
        own, is_exit, is_sourced = np.array(positions), np.array(exits), np.array(has_source)
        olds, news, fits = map(np.array, zip(*carries, strict=True))
        offsets = np.tile(IDENTITY, (len(own), 1, 1))
        offsets[:, [0, 1, 0, 1], [0, 1, 2, 2]] = fits
        back = old.matrices[olds] @ offsets @ inverse(new.matrices[news])  # This takes the new canvas to the old.

        # An atom with no source already moves with its reference, so its track makes up only the rest.
        leaving, coming = own[is_exit], own[~is_exit & ~is_sourced]
        references, placed = partners.references[leaving], old.matrices[leaving]
        carried = new.matrices[partners.of[references]] @ inverse(old.matrices[references]) @ placed
        offsets[is_exit] = inverse(back[is_exit] @ carried) @ placed
        references, placed = self._new_references(coming), new.matrices[coming]
        carried = old.matrices[references] @ inverse(new.matrices[partners.of[references]]) @ placed
        offsets[~is_exit & ~is_sourced] = inverse(carried) @ back[~is_exit & ~is_sourced] @ placed

        is_turning = abs(np.where(is_sourced, turns(back), turns(offsets))) > LEAST_TURN
        pivots, centre = np.tile(IDENTITY[:, 2:], (len(own), 1, 1)), cache(_centre)
        for track in np.flatnonzero(is_turning).tolist():
            side, position = old if is_exit[track] else new, int(own[track])
            name = int(side.structure.names[position])
            pivots[track] = inverse(side.matrices[[position]])[0] @ centre(side, position if name == CANVAS else name)
        is_blending = is_sourced & ~partners.is_steady[olds] & (np.ptp(fades, axis=1) == 0)
        return Tracks(np.nan_to_num(offsets), pivots, is_turning, np.array(fades), is_blending, np.array(reshapes))

    def _new_references(self, positions: Positions) -> Positions:
        """Return the old partner of the innermost steady command that each new one moves with."""
        partners, frames = self._partners, self._new.structure.frames
        steady = np.flatnonzero(partners.is_steady[:-2])
        olds, is_steady = np.full(len(frames), CANVAS), np.arange(len(frames)) == len(frames) - 1
        olds[partners.of[steady]], is_steady[partners.of[steady]] = steady, True
        while not is_steady[positions].all():
            positions = np.where(is_steady[positions], positions, frames[positions])
        return olds[positions]


def _centre(side: Picture, position: int) -> Floats:
    centre = sum(side.box(position)) / 2
    return np.array([[centre.real], [centre.imag], [1.0]])


def enclosing(side: Picture, positions: Positions) -> Positions:
    """Return the groups around some commands, and the effects in those groups."""
    groups = side.structure.groups
    is_around = np.zeros(len(groups), np.bool_)
    while len(positions := np.unique(groups[positions[positions != CANVAS]])):
        is_around[positions] = True
    is_around[CANVAS] = False
    effects = side.among(commands.kind_set(commands.EFFECT))
    is_around[effects] = is_around[groups[effects]]
    return np.flatnonzero(is_around)
