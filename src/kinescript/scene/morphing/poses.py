"""Where the atoms of a list are at one moment, under the morphs that are in flight.

Consecutive glyphs that every morph moves alike are one *segment*, and any other atom is a segment by itself. A frame
works on segments, so a paragraph in which a few words change costs little more than its lines do.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.morph import morph as morph_path
from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.atoms import Atoms, Positions, some_glyphs
from kinescript.scene.commands import ALPHA, RED
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.affine import IDENTITY, blend, inverse
from kinescript.scene.morphing.morph import Morph
from kinescript.scene.morphing.structure import Matrices, Structure
from kinescript.scene.offsets import LEAST_ALPHA, REPEAT_STRIDE, CommandOffsets, Floats, Indexer, Ints, add_offsets
from kinescript.scene.resources import GlyphRun

Weights: TypeAlias = Mapping[CommandOffsets, float]
"""The weight of each live animation, which is known by its offsets."""


class Pose(NamedTuple):
    """Some segments at one moment."""

    scene: DisplayList
    rows: NDArray[np.void]
    """Each one's command."""
    matrices: Floats
    """These map each one's own frame to the canvas."""
    fades: Floats
    paths: dict[int, Path]
    """The outlines of those that are changing their form, whose commands have become PATHs."""


class Departure:
    """The old side of one morph: the list before it, as the older animations go on moving it."""

    def __init__(
        self, morph: Morph, offsets: CommandOffsets, earlier: Sequence[CommandOffsets], older: Sequence["Departure"]
    ) -> None:
        self.morph, self.offsets = morph, offsets
        self._earlier = set(earlier)
        moving = [each for each in earlier if each.count]
        index = Indexer().index(morph.before) if moving else None
        placed = {each: each.placed_in(index, morph.before) for each in moving if index}
        self._placed = {each: found for each, found in placed.items() if len(found.places) or len(found.owners)}
        self.segments: Segments = Segments(morph.before, morph.structure, morph.old, older, morph.exits)
        self.references = morph.references[self.segments.owners]
        self._references = Matrices(morph.structure, self.references)
        self._evaluate(dict.fromkeys(earlier, 1.0))

    def fits(self, earlier: Sequence[CommandOffsets], older: Sequence["Departure"]) -> bool:
        """Whether it is still right when these are the older animations: those that have ended had no bearing on it."""
        is_moved_alike = self._placed.keys() <= set(earlier) <= self._earlier
        return is_moved_alike and all(step.departure in older for step in self.segments.steps)

    def advance(self, weights: Weights) -> None:
        """Bring the pose up to date. The older departures must have been."""
        if self._placed or self.segments.steps:
            self._evaluate(weights)

    def _evaluate(self, weights: Weights) -> None:
        scene = self.morph.before
        if self._placed:
            scene = DisplayList(scene.commands.copy(), scene.numbers.copy(), scene.resources)
            add_offsets(scene, [(placed, weights[each]) for each, placed in self._placed.items()])
        self.pose = self.segments.pose(scene, weights)
        self.reference_matrices = self._references.of(scene)
        self.relative = inverse(self.reference_matrices) @ self.pose.matrices
        """Each segment's matrix relative to its reference, with which it goes on moving."""


class Fading:
    """The fades of some tracks, as functions of a morph's weight."""

    def __init__(self, morph: Morph, tracks: Positions) -> None:
        starts, ends = morph.tracks.fades[tracks].T
        self.among = np.flatnonzero(starts != ends)
        self._starts, self._lengths = starts[self.among], (ends - starts)[self.among]
        self.marks: Ints = (self._starts + self._lengths * np.pi).view(np.int64)
        """These are equal for tracks that fade alike."""

    def progress(self, weight: float) -> Floats:
        progress: Floats = ((1.0 - weight - self._starts) / self._lengths).clip(0.0, 1.0)
        return progress


def mark(marks: Ints, more: Ints | int, departure: Departure) -> Ints:
    """Hash one more fade into the marks by which segments that fade alike are known."""
    return ((marks + more + np.int64(id(departure))) * np.int64(REPEAT_STRIDE)).astype(np.int64)


class _Step:
    """What one morph does to the segments that it has tracks for."""

    def __init__(self, departure: Departure, structure: Structure, tracks: Positions, sources: Positions) -> None:
        self.departure, table = departure, departure.morph.tracks
        self.segments = np.flatnonzero(tracks >= 0)
        self.fading = Fading(departure.morph, tracks[self.segments])
        self.faded = self.segments[self.fading.among]
        is_moving = (sources >= 0) | (table.offsets != IDENTITY).any(axis=(1, 2))[tracks]
        self.moved = np.flatnonzero((tracks >= 0) & is_moving)
        self._offsets = table.offsets[tracks[self.moved]]
        self._pivots = table.pivots[tracks[self.moved]] if table.turns[tracks[self.moved]].any() else None
        self._sourced = np.flatnonzero(sources[self.moved] >= 0)
        self._sources = sources[self.moved][self._sourced]
        self.references, is_found = structure.find(departure.morph.structure, departure.references[self._sources])
        self._lost = np.flatnonzero(~is_found)
        self.joined = np.setdiff1d(self.moved[self._sourced], self.faded)
        """These are one thing with their sources, which the next array gives."""
        self.joined_sources = sources[self.joined]
        self._blends = table.blends[tracks[self.joined]]
        self.reshapes = table.reshapes[tracks[self.joined]]

    def apply(self, pose: Pose, references: Floats, weight: float) -> None:
        departure, old = self.departure, self.departure.pose
        if len(self.moved):
            ends = pose.matrices[self.moved]
            starts = ends.copy()
            references[self._lost] = departure.reference_matrices[self._sources[self._lost]]
            starts[self._sourced] = references @ departure.relative[self._sources]
            pose.matrices[self.moved] = blend(ends, starts @ self._offsets, weight, self._pivots)
        pose.fades[self.faded] *= self.fading.progress(weight)
        if not len(self.joined):
            return
        pose.fades[self.joined] += (old.fades[self.joined_sources] - pose.fades[self.joined]) * weight
        old_values = old.rows["values"][self.joined_sources]
        for at in np.flatnonzero(self.reshapes).tolist():
            segment = int(self.joined[at])
            (old_row, start), (row, end) = _as_path(old, int(self.joined_sources[at])), _as_path(pose, segment)
            row["flags"] |= old_row["flags"] & commands.MITER_JOIN * (not row["flags"] & commands.ROUND_JOIN)
            pose.rows[segment], old_values[at] = row, old_row["values"]
            pose.paths[segment] = morph_path(start, end, 1.0 - weight)
        if self._blends.any():
            values, blended = pose.rows["values"], self.joined[self._blends]
            values[blended] = _mixed(values[blended], old_values[self._blends], weight)


class Segments:
    """The segments of some of a list's atoms. `labels` has a number for each atom, and splits them where it changes."""

    def __init__(
        self,
        scene: DisplayList,
        structure: Structure,
        atoms: Atoms,
        departures: Sequence[Departure],
        labels: Positions | None = None,
    ) -> None:
        linked = []
        for departure in departures:
            morph, segment_of = departure.morph, departure.segments.of_atom
            if (links := morph.link(scene, structure, atoms)) is not None:
                linked.append((departure, morph.entries[links], segment_of[morph.sources[links]]))
        columns = [atoms.owners, *([] if labels is None else [labels]), *(each for _, *pair in linked for each in pair)]
        is_first = np.diff(columns, prepend=-2).any(axis=0)
        self.firsts = np.flatnonzero(is_first)
        self.of_atom: Positions = np.append(np.cumsum(is_first) - 1, -1)
        self.owners: Positions = atoms.owners[self.firsts]
        self._spans = atoms.ordinals[self.firsts], np.diff(self.firsts, append=len(atoms))
        self.steps = [_Step(each, structure, tracks[self.firsts], old[self.firsts]) for each, tracks, old in linked]
        self._matrices = Matrices(structure, np.concatenate([self.owners, *(step.references for step in self.steps)]))

        self.is_moved, self._is_path = np.zeros((2, len(self.owners)), np.bool_)
        self.marks = np.zeros(len(self.owners), np.int64)
        """These are equal for segments that fade alike, and 0 for those that do not fade."""
        for step in self.steps:
            old, joined = step.departure.segments, step.joined
            step.reshapes |= self._is_path[joined] | old._is_path[step.joined_sources]
            self.is_moved[step.moved], self._is_path[joined] = True, step.reshapes
            self.marks[step.faded] = mark(self.marks[step.faded], step.fading.marks, step.departure)
            own, inherited = self.marks[joined], old.marks[step.joined_sources]
            self.marks[joined] = np.where(own == inherited, own, mark(own, inherited * 3, step.departure))

    def glyphs(self, scene: DisplayList, segment: int) -> GlyphRun:
        start, count = (int(column[segment]) for column in self._spans)
        return some_glyphs(scene.resource_at(self.owners[segment]), slice(start, start + count))

    def pose(self, scene: DisplayList, weights: Weights) -> Pose:
        matrices, done = self._matrices.of(scene), len(self.owners)
        pose = Pose(scene, scene.commands[self.owners], matrices[:done], np.ones(done), {})
        for step in self.steps:
            step.apply(pose, matrices[done : (done := done + len(step.references))], weights[step.departure.offsets])
        return pose


def _as_path(pose: Pose, segment: int) -> tuple[np.void, Path]:
    """Return a copy of a segment's command as a PATH, and its outline."""
    rows = pose.rows[segment : segment + 1].copy()
    row = rows[0]
    if row["kind"] == commands.PATH:
        return row, pose.paths.get(segment) or pose.scene.resources[row["resource"]]
    (command,) = DisplayList(rows, pose.scene.numbers, pose.scene.resources).read()
    is_rect = command.kind == commands.RECT
    miter_limit = commands.DEFAULT_MITER_LIMIT if is_rect else command.values[commands.MITER_LIMIT]
    row["kind"], row["count"], row["option"] = commands.PATH, 0, 0
    row["flags"] = command.flags & ~commands.LAYOUT_BOX | commands.MITER_JOIN * is_rect
    row["values"][: commands.STROKE_WIDTH] = 0.0, 0.0, 1.0, 0.0, 0.0, miter_limit
    return row, outlines.mapped(outlines.outline(command), outlines.placement(command))


def _mixed(new: Floats, old: Floats, weight: float) -> Floats:
    """Interpolate commands' values. Colours move premultiplied, as offsets move them."""
    mixed = new + (old - new) * weight
    if (new[:, ALPHA] != old[:, ALPHA]).any():
        start, end = (values[:, RED:ALPHA] * values[:, ALPHA, np.newaxis] for values in (new, old))
        mixed[:, RED:ALPHA] = (start + (end - start) * weight) / np.maximum(mixed[:, ALPHA, np.newaxis], LEAST_ALPHA)
    return mixed
