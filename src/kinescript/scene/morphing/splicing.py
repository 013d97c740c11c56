"""Writes a live list with the morphs in flight as plain commands, which any consumer can draw.

Each posed segment is an *item*: its command, between a MATRIX that takes it to its pose and whatever undoes that. The
plan is one array of indices into a *pool* of the live commands, the items' commands and a few constants. A frame fills
the pool, and gathers from it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands, effects
from kinescript.scene.atoms import Atoms, Positions
from kinescript.scene.commands import COMMAND, OPACITY, pack_command
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Affine
from kinescript.scene.morphing.affine import as_fields, inverse, own_matrices
from kinescript.scene.morphing.ghosts import CLOSE, Ghosts
from kinescript.scene.morphing.morph import Morph
from kinescript.scene.morphing.poses import Departure, Segments, Weights
from kinescript.scene.morphing.runs import runs_that_fade_alike
from kinescript.scene.morphing.structure import Matrices, Structure
from kinescript.scene.nesting import modifiers_of
from kinescript.scene.offsets import CommandIndex, CommandOffsets, Ints

_CONSTANTS = np.frombuffer(
    b"".join(
        pack_command(0, kind, 0, 0, 0, 0, option, *[0.0] * commands.VALUES)
        for kind, option in [(commands.ENTER, 0), (commands.LEAVE, 0), (commands.END, 0)]
        + [(commands.BLEND, mode) for mode in range(len(commands.BLEND_MODES))]
    ),
    COMMAND,
)
_ENTER, _LEAVE, _END, _BLEND = range(4)
_PLACED_GROUPS = commands.CLIPS | commands.kind_set(commands.SHADOW, commands.LAYER)
"""These are the groups that depend on the matrix."""
_WORDS = COMMAND.itemsize // 8


class Flights:
    """Some animations that are live together, oldest first, as their offsets and their morphs."""

    def __init__(
        self, animations: Sequence[tuple[CommandOffsets, Morph | None]], previous: "Flights | None" = None
    ) -> None:
        self.animations = animations
        self._departures: list[Departure] = []
        known = {departure.offsets: departure for departure in previous._departures} if previous else {}
        earlier: list[CommandOffsets] = []
        with np.errstate(all="ignore"):
            for offsets, morph in animations:
                if offsets in known and known[offsets].fits(earlier, self._departures):
                    self._departures.append(known[offsets])
                elif morph:
                    self._departures.append(Departure(morph, offsets, earlier, self._departures))
                earlier.append(offsets)
        self.links = sum(len(departure.segments.steps) for departure in self._departures)
        """How many times one morph interrupts another. A frame's cost grows with this."""
        self._splice: _Splice | None = None

    def apply(self, scene: DisplayList, index: CommandIndex, weights: Sequence[float]) -> DisplayList:
        """Return a list, which has had its offsets added, as it is to be drawn."""
        by_offsets = {offsets: weight for (offsets, _), weight in zip(self.animations, weights, strict=True)}
        with np.errstate(all="ignore"):
            for departure in self._departures:
                departure.advance(by_offsets)
            if not (self._splice and self._splice.fits(scene, index)):
                self._splice = _Splice(scene, index, self._departures)
            return self._splice.apply(scene, by_offsets)


class _Splice:
    """The plan for all lists of one structure."""

    def __init__(self, scene: DisplayList, index: CommandIndex, departures: Sequence[Departure]) -> None:
        self._index, live = index, Structure(scene)
        targets = np.unique(np.concatenate([live.index.find(each.morph.keys) for each in departures]))
        targets = targets[targets >= 0]
        self._segments = Segments(scene, live, Atoms(scene, targets), departures)
        self._ghosts = [Ghosts(each, live, departures[number + 1 :]) for number, each in enumerate(departures)]
        self._ghosts = [ghosts for ghosts in self._ghosts if len(ghosts.segments)]
        self._watched = np.r_[
            targets[live.kinds[targets] == commands.TEXT], np.flatnonzero(live.kinds == commands.PARTS)
        ]
        self._content = self._content_of(scene)

        # The items are the live segments and then the ghosts. The ghosts' modifiers follow them, as further rows.
        owners = self._segments.owners
        self._count = count = len(owners) + sum(len(ghosts.segments) for ghosts in self._ghosts)
        self._modifiers = [
            [
                at
                for owner in ghosts.owners.tolist()
                for at in modifiers_of(ghosts.departure.morph.structure.kinds, owner)
            ]
            for ghosts in self._ghosts
        ]
        self._constants = len(live.kinds)
        self._rows = self._constants + len(_CONSTANTS)
        self._placings = self._rows + count + sum(map(len, self._modifiers))
        self._undoings = self._placings + count
        self._groups = self._undoings + count
        self._resources: list[Any] = []
        self._resourced: list[int] = []
        self._kinds = np.concatenate([live.kinds[owners], *(_kinds_of(ghosts) for ghosts in self._ghosts)])
        self._has_placed_groups = bool(commands.each_among(self._kinds, _PLACED_GROUPS).any())

        places, inserted, ambient = [], [], np.r_[live.frames[owners], np.full(count - len(owners), -1)]
        for place, item, rows in self._ghost_rows(live):
            places += [place] * len(rows)
            inserted += rows
            if item != CLOSE:
                ambient[item] = live.frames[place]
        is_kept = np.ones(self._groups, np.bool_)
        for item, owner in enumerate(owners.tolist()):
            modifiers = modifiers_of(live.kinds, owner)
            is_kept[modifiers.start : owner + 1] = False
            rows = self._item(item, modifiers, self._segments.is_moved[item])
            places += [owner] * len(rows)
            inserted += rows
            if live.kinds[owner] == commands.TEXT:
                self._keep(item, self._segments.glyphs(scene, item))
        layout = np.insert(np.where(is_kept[: self._constants], np.arange(self._constants), -1), places, inserted)
        self._ambient = Matrices(live, ambient)

        kinds = np.full(self._groups, commands.MATRIX, np.int32)
        kinds[: self._rows + count] = np.r_[live.kinds, _CONSTANTS["kind"], self._kinds]
        kinds[self._rows + count : self._placings] = commands.DASH  # Any modifier will do, to find the groups.
        self._layout = self._with_groups(layout[layout >= 0], kinds)
        self._pool = np.zeros(self._groups + len(self._leaders), COMMAND)
        self._pool[self._constants : self._rows] = _CONSTANTS
        self._pool["kind"][self._placings : self._groups] = commands.MATRIX
        self._pool["kind"][self._groups :] = commands.GROUP

    def _content_of(self, scene: DisplayList) -> list[object]:
        return [scene.resources[index] for index in scene.commands["resource"][self._watched].tolist()]

    def fits(self, scene: DisplayList, index: CommandIndex) -> bool:
        return index is self._index and self._content_of(scene) == self._content

    def _keep(self, item: int, resource: Any) -> None:
        self._resourced.append(item)
        self._resources.append(resource)

    def _item(self, item: int, modifiers: Sequence[int], is_moved: bool, blend: int | None = None) -> list[int]:
        """Return the rows of the pool that draw an item."""
        kind, own = int(self._kinds[item]), [*modifiers, self._rows + item]
        if is_moved and commands.among(kind, commands.SHAPES):
            blending = [] if blend is None else [self._constants + _BLEND + blend]
            return [self._constants + _ENTER, *blending, self._placings + item, *own, self._constants + _LEAVE]
        if is_moved and commands.among(kind, _PLACED_GROUPS):  # A scope would end before the group does.
            return [self._placings + item, *own, self._undoings + item]
        return own

    def _ghost_rows(self, live: Structure) -> Iterator[tuple[int, int, list[int]]]:
        """Yield each ghost's live position, its item and its rows, and keep its resource."""
        first, modifier = len(self._segments.owners), self._rows + self._count
        for ghosts in self._ghosts:
            morph, segments = ghosts.departure.morph, ghosts.departure.segments
            counts = [len(modifiers_of(morph.structure.kinds, owner)) for owner in ghosts.owners.tolist()]
            starts = modifier + np.cumsum([0, *counts])
            for place, index in ghosts.placed():
                if index == CLOSE:
                    yield place, CLOSE, [self._constants + _END]
                    continue
                owner, item = ghosts.owners[index], first + index
                kind, blend = self._kinds[item], int(morph.structure.blends[owner])
                if kind == commands.TEXT:
                    self._keep(item, segments.glyphs(morph.before, ghosts.segments[index]))
                elif commands.KINDS[kind].has_resource or (
                    kind == commands.EFFECT and morph.before.commands["option"][owner] == effects.DISPLACE
                ):
                    self._keep(item, morph.before.resource_at(owner))
                modifiers = range(starts[index], starts[index + 1])
                yield place, item, self._item(item, modifiers, True, None if blend == live.blends[place] else blend)
            first, modifier = first + len(ghosts.segments), starts[-1]

    def _with_groups(self, layout: Positions, kinds: NDArray[np.int32]) -> Positions:
        """Put consecutive shapes that fade alike in a group, so that they do not show through each other."""
        marks = np.zeros(len(kinds), np.int64)
        marks[self._rows : self._rows + self._count] = np.concatenate(
            [self._segments.marks, *(ghosts.marks for ghosts in self._ghosts)]
        )
        self._fades_itself = commands.each_among(self._kinds, commands.SHAPES)
        self._leaders: list[int] = []
        places: list[int] = []
        inserted: list[int] = []
        # A group would keep its shapes from blending with what lies under it.
        may_group = commands.BLEND not in kinds[layout]
        for start, end, shapes in runs_that_fade_alike(kinds[layout], marks[layout] * may_group):
            places += start, end
            inserted += self._groups + len(self._leaders), self._constants + _END
            self._fades_itself[layout[shapes] - self._rows] = False
            self._leaders.append(layout[shapes[0]] - self._rows)
        return np.insert(layout, places, inserted)

    def apply(self, scene: DisplayList, weights: Weights) -> DisplayList:
        pool, count, pose = self._pool, self._count, self._segments.pose(scene, weights)
        words, rows = _words(pool), pool[self._rows : self._placings]
        words[: self._constants] = _words(scene.commands)
        done, modifier = len(pose.rows), count
        _words(rows)[:done] = _words(pose.rows)
        matrices, fades, numbers, paths = [pose.matrices], [pose.fades], [scene.numbers], pose.paths
        for ghosts, modifiers in zip(self._ghosts, self._modifiers, strict=True):
            old, start = ghosts.departure.pose, sum(map(len, numbers))
            matrix, fade = ghosts.pose(scene, weights[ghosts.departure.offsets])
            matrices.append(matrix)
            fades.append(fade)
            own, theirs = rows[done : done + len(fade)], rows[modifier : modifier + len(modifiers)]
            _words(own)[:] = _words(old.rows)[ghosts.segments]
            if len(old.scene.numbers):
                theirs[:] = old.scene.commands[modifiers]
                own["start"] += start
                theirs["start"] += start
                numbers.append(old.scene.numbers)
            for segment in old.paths.keys() & ghosts.segments.tolist() if old.paths else ():
                paths[done + int(np.searchsorted(ghosts.segments, segment))] = old.paths[segment]
            done, modifier = done + len(own), modifier + len(theirs)

        resources = [*scene.resources, *self._resources, *paths.values()]
        rows["resource"][self._resourced] = np.arange(len(self._resources)) + len(scene.resources)
        rows["resource"][list(paths)] = np.arange(len(resources) - len(paths), len(resources))
        fade, values = np.concatenate(fades), pool["values"]
        values[self._rows : self._rows + count, OPACITY] *= np.where(self._fades_itself, fade, 1.0)
        values[self._groups :, OPACITY] = fade[self._leaders]
        own_frames = own_matrices(rows["kind"][:count], rows["values"][:count])
        placings = inverse(self._ambient.of(scene)) @ np.concatenate(matrices) @ inverse(own_frames)
        values[self._placings : self._undoings, : len(Affine)] = as_fields(placings)
        if self._has_placed_groups:
            values[self._undoings : self._groups, : len(Affine)] = as_fields(inverse(placings))
        if not np.isfinite(placings).all():
            np.nan_to_num(values, copy=False, posinf=0.0, neginf=0.0)
        return DisplayList(words[self._layout].view(COMMAND).ravel(), np.concatenate(numbers), resources)


def _words(rows: NDArray[np.void]) -> Ints:
    """View commands as plain words, which NumPy copies many times faster than it does records."""
    return rows.view(np.int64).reshape(-1, _WORDS)


def _kinds_of(ghosts: Ghosts) -> NDArray[np.int32]:
    return ghosts.departure.morph.structure.kinds[ghosts.owners]
