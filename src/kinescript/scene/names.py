"""Finds named things in a display list that is still being recorded, and measures their ink."""

from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Transform

from kinescript.scene import commands
from kinescript.scene.atoms import shape_atoms, some_glyphs, trees
from kinescript.scene.display_list import DisplayList
from kinescript.scene.ink import Bounds, bounds_of, is_invertible
from kinescript.scene.nesting import with_modifiers
from kinescript.scene.recorder import Recorder
from kinescript.scene.visit import DrawingState

_FOLLOWED = commands.DRAWING_STATE | commands.kind_set(commands.NAME)


class _Place(NamedTuple):
    start: int
    end: int
    matrix: Transform


class NameFinder:
    """Follows one recording. It reads each command once, however many questions are asked of it."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.resources = recorder.resources
        """These tell which of the recorder's lists it follows."""
        self._read = 0
        self._state = DrawingState()
        self._open: list[tuple[str, int] | None] = []
        """For each ENTER that is open, the name that marks it and where its content starts."""
        self._places: dict[str, _Place] = {}
        self.asked: list[tuple[str, int]] = []
        """Each name that was asked for, with the position of the thing that had it, or -1."""

    def bounds(self, name: str, part: str | int | None = None) -> Bounds | None:
        """Return the ink of the latest thing with a name, or of a part of it, in the current coordinates."""
        self._catch_up()
        place = self._places.get(name)
        self.asked.append((name, place.start if place else -1))
        if place is None or not is_invertible(self._state.matrix):
            return None
        content: DisplayList | None = self._recorder.excerpt(place.start, place.end)
        if content and part is not None:
            content = only_part(content, part)
        return bounds_of(content, self._state.matrix.inverse().transform(place.matrix)) if content else None

    def _catch_up(self) -> None:
        recent = self._recorder.excerpt(self._read, None, with_numbers=False)
        for command in recent.read(np.flatnonzero(commands.each_among(recent.commands["kind"], _FOLLOWED))):
            position = self._read + command.position
            if command.kind == commands.ENTER:
                self._open.append(None)
            elif command.kind == commands.NAME:
                self._open[-1] = command.resource, position + 1
            elif command.kind == commands.LEAVE and (named := self._open.pop()):
                self._places[named[0]] = _Place(named[1], position, self._state.matrix)
            self._state.apply(command)
        self._read += len(recent.commands)


def only_part(scene: DisplayList, query: str | int) -> DisplayList | None:
    """Return a list without the shapes and glyphs that are outside a part, or None if no tree in it has that part."""
    atoms = shape_atoms(scene)
    for position, tree in trees(scene):
        if (found := tree.find(query)) is not None:
            chosen = atoms.first_at(position) + np.array(found, np.intp)
            break
    else:
        return None
    listed, resources = scene.commands.copy(), scene.resources.copy()
    is_dropped = commands.each_among(listed["kind"], commands.SHAPES)
    for position in np.unique(atoms.owners[chosen]).tolist():
        is_dropped[position] = False
        if listed["kind"][position] == commands.TEXT:
            ordinals = atoms.ordinals[chosen[atoms.owners[chosen] == position]]
            listed["resource"][position] = len(resources)
            resources.append(some_glyphs(scene.resource_at(position), ordinals))
    return DisplayList(listed[~with_modifiers(listed["kind"], is_dropped)], scene.numbers, resources)


def names_in(scene: DisplayList) -> set[str]:
    return {scene.resource_at(position) for position in np.flatnonzero(scene.commands["kind"] == commands.NAME)}
