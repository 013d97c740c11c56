"""Finds the command in the list after a change that each command of the list before it has become."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.cubics import Points
from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.atoms import Atoms, Positions, glyph_boxes
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.matching import pair_equal
from kinescript.scene.morphing.structure import CANVAS, OPENERS, Matrices, Structure
from kinescript.scene.offsets import CommandIndex, Floats
from kinescript.scene.resources import GlyphRun

Mask = NDArray[np.bool_]

POSED = commands.SHAPES | OPENERS | commands.kind_set(commands.EFFECT)
"""The commands of these kinds are atoms in a morph."""
OUTLINED = commands.SHAPES & ~commands.kind_set(commands.TEXT, commands.IMAGE, commands.BACKGROUND)
_PAIRED_BY_NAME = commands.SHAPES | OPENERS | commands.kind_set(commands.PARTS)
_HAS_CONTENT = commands.kind_set(commands.PATH, commands.TEXT, commands.IMAGE, commands.CLIP_PATH)


class Picture:
    """One of the two lists, with the geometry that pairing asks for."""

    def __init__(self, scene: DisplayList) -> None:
        self.scene, self.structure = scene, Structure(scene)
        self.kinds = self.structure.kinds
        self.atoms = Atoms(scene, self.among(POSED))
        self._boxes: dict[int, Floats] = {}

    def among(self, kinds: int) -> Positions:
        return np.flatnonzero(commands.each_among(self.kinds, kinds))

    @cached_property
    def matrices(self) -> Floats:
        """These have an entry for each command, and last one for CANVAS."""
        return Matrices(self.structure, np.r_[: len(self.kinds), CANVAS]).of(self.scene)

    def groups_around(self, position: int) -> list[int]:
        """Return the groups around a command, outermost first."""
        found = []
        while (position := int(self.structure.groups[position])) != CANVAS:
            found.append(position)
        return found[::-1]

    def atoms_of(self, position: int) -> Positions:
        """Return the atoms of a command, or those of the shapes in the scope of a NAME or a PARTS."""
        is_marker = self.kinds[position] in (commands.NAME, commands.PARTS)
        end = self.structure.ends[self.structure.scopes[position]] if is_marker else position + 1
        atoms = np.arange(self.atoms.first_at(position), self.atoms.first_at(end))
        return atoms[commands.each_among(self.kinds[self.atoms.owners[atoms]], commands.SHAPES)] if is_marker else atoms

    def boxes(self, position: int) -> Floats:
        """Return the left, top, right and bottom of each of a command's atoms, in its own frame. Blanks are NaN."""
        if position not in self._boxes:
            (command,) = self.scene.read(np.array([position]))
            if command.kind == commands.TEXT:
                self._boxes[position] = glyph_boxes(command.resource)
            else:
                own = command.kind == commands.PATH
                path = (
                    command.resource if own else outlines.mapped(outlines.outline(command), outlines.placement(command))
                )
                points = path.points if len(path.points) else np.zeros((1, 2))
                self._boxes[position] = np.r_[points.min(axis=0), points.max(axis=0)][np.newaxis]
        return self._boxes[position]

    def corners(self, position: int) -> Points:
        """Return two opposite corners of each of `atoms_of` a position, on the canvas."""
        owners = self.atoms.owners[self.atoms_of(position)]
        boxes = np.concatenate([np.empty((0, 4)), *map(self.boxes, np.unique(owners).tolist())])
        x, y, origin = (self.matrices[owners, 0] + 1j * self.matrices[owners, 1]).T[:, :, np.newaxis]
        corners: Points = x * boxes[:, ::2] + y * boxes[:, 1::2] + origin
        return corners

    def box(self, position: int) -> tuple[complex, complex]:
        """Return the top left and the bottom right of all of `atoms_of` a position, on the canvas."""
        corners = self.corners(position)
        corners = corners[np.isfinite(corners)]
        if not len(corners):
            corners = np.array([complex(*self.matrices[position, :2, 2])])
        return complex(corners.real.min(), corners.imag.min()), complex(corners.real.max(), corners.imag.max())


class Partners:
    """Its arrays are indexed by the old list's positions, as those of its `Structure` are."""

    def __init__(self, old: Picture, new: Picture, plain: tuple[CommandIndex, CommandIndex]) -> None:
        self._old, self._new = old, new
        count = len(old.kinds)
        self.of = np.r_[new.structure.index.find(old.structure.index.keys), -1, CANVAS]
        """The partner's position, or -1."""
        self.is_changed = np.zeros(count + 2, np.bool_)
        """Whether the partner has other flags or other content."""
        matched = np.flatnonzero(self.of >= 0)
        self.is_changed[matched] = differ(old.scene, matched, new.scene, self.of[matched])
        self.of[:count][self.is_changed[:count] & (old.kinds == commands.CLIP_PATH)] = -1
        self.is_steady = np.r_[self.of[:count] == plain[1].find(plain[0].keys), False, True]
        """Whether offsets alone take it and all of its transforms to their partners."""
        self.is_steady = self._inherited(self.is_steady, old.structure.frames, new.structure.frames)
        self._unsteady_changed_trees()
        self._pair_by_name()
        self.is_grouped = self._inherited(np.ones(count + 2, np.bool_), old.structure.groups, new.structure.groups)
        """Whether the groups around it are the partners of those around its own partner."""

    def _inherited(self, holds: Mask, old_parents: Positions, new_parents: Positions) -> Mask:
        """Narrow a mask to the commands whose ancestors all hold too, and are those of their partners."""
        holds = holds.copy()
        holds &= (self.of >= 0) & (self.of[old_parents] == new_parents[self.of])
        holds[CANVAS] = True
        while (old_parents != CANVAS).any():
            holds &= holds[old_parents]
            old_parents = old_parents[old_parents]
        return holds

    def _unsteady_changed_trees(self) -> None:
        """Inside a tree that has changed at all, the order of the commands says nothing about their partners."""
        old, new = self._old.structure, self._new.structure
        is_lone = np.ones(len(new.trees), np.bool_)
        is_lone[self.of] = False
        changed = old.trees[~self.is_steady | self.is_changed]
        gained = np.flatnonzero(np.isin(self.of, new.trees[is_lone & (new.trees != CANVAS)]))
        is_inside = np.isin(old.trees, np.r_[changed, gained]) & (old.trees != CANVAS)
        self.is_steady &= ~is_inside
        self.of[:-2][is_inside[:-2] & ~commands.each_among(old.kinds, OPENERS)] = -1

    def _pair_by_name(self) -> None:
        """Under one name, what identities have left unpaired goes by content, then by kind, then by order alone."""
        old, new = self._old, self._new
        olds, news = (side.among(_PAIRED_BY_NAME) for side in (old, new))
        olds = olds[(self.of[olds] < 0) & (old.structure.trees[olds] == CANVAS)]
        news = news[~np.isin(news, self.of) & (new.structure.trees[news] == CANVAS)]
        old_names, new_names = old.structure.names[olds], new.structure.names[news]
        for name in old.among(commands.kind_set(commands.NAME)).tolist():
            if self.of[name] < 0:
                continue
            self.of[name - 1] = self.of[name] - 1  # These are the ENTERs of the two scopes.
            some, others = olds[old_names == name].tolist(), news[new_names == self.of[name]].tolist()
            for key in _KEYS_UNDER_A_NAME if some and others else ():
                pairs = pair_equal([key(old.scene, at) for at in some], [key(new.scene, at) for at in others])
                found = {some[a]: others[b] for a, b in pairs}
                self.of[list(found)] = list(found.values())
                some, others = [at for at in some if at not in found], sorted(set(others) - set(found.values()))

    def share_groups(self, old: int, new: int) -> bool:
        group = self._old.structure.groups[old]
        return bool(self.is_grouped[group] and self.of[group] == self._new.structure.groups[new])

    @cached_property
    def lifts(self) -> dict[int, int]:
        """Map each NAME that only moves between clips, and was whole in them, to the outermost scope that it enters."""
        old, new, lifts = self._old, self._new, {}
        for name in old.among(commands.kind_set(commands.NAME)).tolist():
            if self.of[name] < 0 or self.is_grouped[name]:
                continue
            olds, news = old.groups_around(name), new.groups_around(self.of[name])
            while olds and news and self.of[olds[0]] == news[0]:
                olds, news = olds[1:], news[1:]
            is_clipped = (np.r_[old.kinds[olds], new.kinds[news]] == commands.CLIP).all()
            if is_clipped and all(_contains(old.box(clip), old.box(name)) for clip in olds):
                lifts[name] = news[0] if news else int(self.of[name]) - 1
        return lifts

    @cached_property
    def references(self) -> Positions:
        """For each command, the innermost steady one that it moves with. A TEXT or a PATH may be its own."""
        frames, kinds = self._old.structure.frames, self._old.kinds
        has_frame = np.r_[(kinds == commands.TEXT) | (kinds == commands.PATH), False, False]
        references = np.where(has_frame & self.is_steady, np.arange(len(frames)), frames)
        while not self.is_steady[references].all():
            references = np.where(self.is_steady[references], references, references[references])
        return references


def _contains(outer: tuple[complex, complex], inner: tuple[complex, complex]) -> bool:
    margins = inner[0] - outer[0], outer[1] - inner[1]
    return all(min(margin.real, margin.imag) > -1.0 for margin in margins)


def _content_key(scene: DisplayList, position: int) -> Hashable:
    command = scene.commands[position]
    if command["kind"] in (commands.TEXT, commands.PARTS):
        resource = scene.resource_at(position)
        return (resource.parts() if isinstance(resource, GlyphRun) else resource).key
    return _kind_key(scene, position), *command["values"][commands.RED :].tolist()


def _kind_key(scene: DisplayList, position: int) -> Hashable:
    command = scene.commands[position]
    outline = scene.resource_at(position).points.tobytes() if command["kind"] == commands.CLIP_PATH else None
    return int(command["kind"]), int(command["flags"]) & commands.STROKED, outline


def _family_key(scene: DisplayList, position: int) -> Hashable:
    kind = int(scene.commands["kind"][position])
    if kind in (commands.TEXT, commands.PARTS):
        return "parts"
    return "outline" if commands.among(kind, OUTLINED) else _kind_key(scene, position)


_KEYS_UNDER_A_NAME: tuple[Callable[[DisplayList, int], Hashable], ...] = _content_key, _kind_key, _family_key


def differ(before: DisplayList, olds: Positions, after: DisplayList, news: Positions) -> Mask:
    """Return whether commands of the same kind differ in more than their numbers."""
    old, new = before.commands, after.commands
    found: Mask = (old["flags"][olds] ^ new["flags"][news]) & ~commands.LAYOUT_BOX != 0
    compared = np.flatnonzero(commands.each_among(old["kind"][olds], _HAS_CONTENT))
    indices = zip(old["resource"][olds[compared]].tolist(), new["resource"][news[compared]].tolist(), strict=True)
    found[compared] |= np.array([not is_same(before.resources[a], after.resources[b]) for a, b in indices], np.bool_)
    return found


def is_same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, Path):
        return np.array_equal(old.verbs, new.verbs) and np.array_equal(old.points, new.points)
    return bool(old.glyphs == new.glyphs if isinstance(old, GlyphRun) else old == new)
