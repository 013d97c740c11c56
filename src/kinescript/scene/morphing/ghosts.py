"""Finds the place in a live list of each ghost: where it was in the order of drawing, and what it moves with."""

from collections.abc import Iterator, Sequence

import numpy as np

from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.affine import blend
from kinescript.scene.morphing.poses import Departure, Fading, mark
from kinescript.scene.morphing.structure import CANVAS, Matrices, Structure
from kinescript.scene.offsets import Floats

CLOSE = -1
"""In `Ghosts.placed`, this stands for the END of a group."""
_DESCRIBING = commands.kind_set(commands.NAME, commands.PARTS, commands.TRANSITION)


class Ghosts:
    """The exiting segments of one morph, in one live structure. `later` are the morphs that began after it."""

    def __init__(self, departure: Departure, live: Structure, later: Sequence[Departure]) -> None:
        self.departure, self._live = departure, live
        morph, segments = departure.morph, departure.segments
        tracks = morph.exits[segments.firsts]
        exiting = np.flatnonzero(tracks >= 0)

        # Where a later morph has removed a ghost's reference, or put it elsewhere, that morph's old side still has it.
        references = departure.references[exiting]
        holders, (found, is_found) = np.full(len(exiting), len(later)), live.find(morph.structure, references)
        for number, other in reversed(list(enumerate(later))):
            if other.morph.keeps_frames:
                continue
            position, is_there = other.morph.structure.find(morph.structure, references)
            is_held = is_there & ~other.morph.is_steady[position]
            holders[is_held], found[is_held], is_found[is_held] = number, position[is_held], True
        self.segments, holders, found = exiting[is_found], holders[is_found], found[is_found]
        self.owners = segments.owners[self.segments]
        self._holders = []
        for number in np.unique(holders).tolist():
            holder = later[number] if number < len(later) else None
            among = np.flatnonzero(holders == number)
            self._holders.append((holder, among, Matrices(holder.morph.structure if holder else live, found[among])))

        tracks = tracks[self.segments]
        self._offsets = morph.tracks.offsets[tracks]
        self._pivots = morph.tracks.pivots[tracks] if morph.tracks.turns[tracks].any() else None
        self._fading = Fading(morph, tracks)
        self.marks = segments.marks[self.segments]
        self.marks[self._fading.among] = mark(self.marks[self._fading.among], ~self._fading.marks, departure)

    def pose(self, scene: DisplayList, weight: float) -> tuple[Floats, Floats]:
        """Return each one's matrix and its fade."""
        starts = self.departure.relative[self.segments]
        matrices = blend(starts @ self._offsets, starts, weight, self._pivots)
        for holder, among, references in self._holders:
            matrices[among] = references.of(holder.pose.scene if holder else scene) @ matrices[among]
        fades = self.departure.pose.fades[self.segments]
        fades[self._fading.among] *= 1.0 - self._fading.progress(weight)
        return matrices, fades

    def placed(self) -> Iterator[tuple[int, int]]:
        """Yield the live position before which each ghost goes, and its index, in order.

        The groups around a ghost that the live list lacks are opened again, and each is then ended by a CLOSE.
        """
        morph, live = self.departure.morph, self._live
        old = morph.structure
        successors = np.where(morph.successors != 0, live.index.find(morph.successors), -1)
        is_drawn = commands.each_among(old.kinds, commands.DRAWING) & (successors[:-2] >= 0)
        predecessors = np.r_[-1, np.maximum.accumulate(np.where(is_drawn, np.arange(len(is_drawn)), -1))]
        successors[:-2][(old.kinds == commands.ENTER) & (morph.before.commands["identity"] == 0)] = -1
        indices = {owner: index for index, owner in enumerate(self.owners.tolist())}
        found = live.index.find(np.array(list(morph.lifts.values()), np.int64)).tolist()
        lifts = {scope: int(live.ends[at]) + 1 for scope, at in zip(morph.lifts, found, strict=True) if at >= 0}
        opened: list[int] = []
        place = 0
        for index, owner in enumerate(self.owners.tolist()):
            kind = int(old.kinds[owner])
            if not commands.among(kind, commands.SHAPES) and kind != commands.EFFECT:
                continue
            groups, scope = [], int(old.scopes[owner])
            while scope != CANVAS and successors[scope] < 0 and scope not in lifts:
                if old.kinds[scope] != commands.ENTER:
                    groups.append(scope)
                scope = int(old.scopes[scope])
            groups.reverse()
            if not indices.keys() >= set(groups) or (
                kind == commands.EFFECT and commands.LAYER not in old.kinds[groups]
            ):
                continue
            while opened != groups[: len(opened)]:
                if old.kinds[opened.pop()] != commands.MATTE:  # A MATTE shares its MASK's END.
                    yield place, CLOSE
            if not opened and scope in lifts:
                place = lifts[scope]
            elif not opened:
                predecessor = predecessors[groups[0] if groups else owner]
                place = self._after(successors[predecessor] if predecessor > scope else -1, int(successors[scope]))
            for group in groups[len(opened) :]:
                opened.append(group)
                yield place, indices[group]
            yield place, index
        yield from ((place, CLOSE) for group in opened if old.kinds[group] != commands.MATTE)

    def _after(self, shape: int, scope: int) -> int:
        """Return the first position that is directly in a live scope and after a shape, if the shape is in it."""
        live, end = self._live, shape
        if not scope < shape < live.ends[scope]:
            end = scope
            while end + 1 < len(live.kinds) and commands.among(int(live.kinds[end + 1]), _DESCRIBING):
                end += 1
            return end + 1
        while (shape := live.scopes[shape]) != scope:
            end = shape - 1 if live.kinds[shape] == commands.MATTE else live.ends[shape]
        return int(end) + 1
