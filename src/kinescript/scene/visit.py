"""The reader of the display list: `walk` follows its transforms, modifiers and groups, so that no consumer has to.

    for node in walk(scene):
        if isinstance(node, Shape):
            draw(node.path, node.matrix, node.paint, node.stroke, node.clips)

A node knows its matrix and the groups around it, so a consumer may keep a stack of its own, from each `Group` to its
`End`, or ignore them and ask each shape. Geometry and paint are worked out only when they are asked for.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.commands import Category
from kinescript.scene.display_list import Command, DisplayList
from kinescript.scene.fields import Affine, Rotation, Vector
from kinescript.scene.nesting import with_context, with_modifiers
from kinescript.scene.styles import Paint, Stroke, read_paint, read_stroke, unit


@dataclass(eq=False)
class Node:
    """A command with the state that it is drawn in. A CLEAR, an EFFECT and a HIT are plain nodes."""

    command: Command
    matrix: Transform
    """This maps the node's coordinates to the canvas's, in the script's units."""
    blend: int
    parent: "Group | None"

    @property
    def groups(self) -> list["Group"]:
        """The groups around the node, outermost first."""
        found, group = [], self.parent
        while group:
            found.append(group)
            group = group.parent
        return found[::-1]

    @property
    def clips(self) -> list["Group"]:
        return [group for group in self.groups if group.is_clip]

    @property
    def group_opacity(self) -> float:
        """The product of the opacities of the groups around the node."""
        return prod(group.opacity for group in self.groups)

    @cached_property
    def path(self) -> Path:
        """The outline of a shape or a clip in the node's coordinates, as `outlines.outline` describes it."""
        return outlines.mapped(outlines.outline(self.command), outlines.placement(self.command))

    @property
    def even_odd(self) -> bool:
        """Whether `path` is filled by the even-odd rule, and not the non-zero one."""
        return bool(self.command.flags & commands.EVEN_ODD)


@dataclass(eq=False)
class Shape(Node):
    """A shape, which is either filled or stroked."""

    _modifiers: dict[int, Command]

    @cached_property
    def paint(self) -> Paint:
        find = self._modifiers.get
        gradient = find(commands.LINEAR_GRADIENT) or find(commands.RADIAL_GRADIENT)
        return read_paint(self.command, gradient, find(commands.GRADIENT_MATRIX))

    @cached_property
    def stroke(self) -> Stroke | None:
        return read_stroke(self.command, self._modifiers.get(commands.DASH))


@dataclass(eq=False)
class Group(Node):
    """The start of a group of any kind. A MASK's last child is a group for its MATTE, which holds the stencil."""

    @property
    def is_clip(self) -> bool:
        return commands.among(self.command.kind, commands.CLIPS)

    @property
    def opacity(self) -> float:
        return unit(self.command.values[commands.OPACITY]) if self.command.kind == commands.GROUP else 1.0


@dataclass(eq=False)
class End(Node):
    """The end of a group. Every `Group` has one, even a MATTE."""

    group: Group


def walk(scene: DisplayList, only: NDArray[np.bool_] | None = None) -> Iterator[Node]:
    """Yield a list's shapes, groups and markers in drawing order.

    `only` has a bool for each command. Shapes and markers that it leaves out are then skipped without being read, and
    so are most groups that hold none of the rest.
    """
    state = DrawingState()
    modifiers: dict[int, Command] = {}
    parent: Group | None = None
    for command in scene.read(None if only is None else _needed_for(scene, only)):
        match commands.KINDS[command.kind].category:
            case Category.SHAPE:
                yield Shape(command, state.matrix, state.blend, parent, modifiers)
                modifiers = {}
            case Category.MODIFIER:
                modifiers[command.kind] = command
            case Category.TRANSFORM | Category.STATE:
                state.apply(command)
            case Category.ERASER | Category.MARKER:
                yield Node(command, state.matrix, state.blend, parent)
            case _ if command.kind != commands.END:
                parent = Group(command, state.matrix, state.blend, parent)
                yield parent
            case _:
                while group := parent:
                    parent = group.parent
                    yield End(command, state.matrix, state.blend, parent, group)
                    if group.command.kind != commands.MATTE:  # A MATTE shares its MASK's END.
                        break


def _needed_for(scene: DisplayList, only: NDArray[np.bool_]) -> NDArray[np.intp]:
    kinds = np.ascontiguousarray(scene.commands["kind"])
    return with_context(kinds, with_modifiers(kinds, only))


class DrawingState:
    """The current matrix and blend mode, and the stack that saves them."""

    def __init__(self) -> None:
        self.matrix: Transform = Identity
        self.blend = 0
        self._pushed: list[Transform] = []
        self._scopes = [(0, 0, Identity)]  # Each ENTER notes how much was pushed, the blend mode, and its origin.

    def apply(self, command: Command) -> None:
        values = command.values
        match command.kind:
            case commands.ENTER:
                self._pushed.append(self.matrix)
                self.matrix = self.matrix.translate(values[Vector.X], values[Vector.Y])
                self._scopes.append((len(self._pushed), self.blend, self.matrix))
            case commands.LEAVE:
                height, self.blend, _ = self._scopes.pop()
                del self._pushed[height:]
                self.matrix = self._pushed.pop()
            case commands.PUSH:
                self._pushed.append(self.matrix)
            case commands.POP:
                self.matrix = self._pushed.pop()
            case commands.RESET:
                _, _, self.matrix = self._scopes[-1]
            case commands.TRANSLATE:
                self.matrix = self.matrix.translate(values[Vector.X], values[Vector.Y])
            case commands.ROTATE:
                self.matrix = self.matrix.rotate(values[Rotation.ANGLE])
            case commands.SCALE:
                self.matrix = self.matrix.scale(values[Vector.X], values[Vector.Y])
            case commands.MATRIX:
                self.matrix = self.matrix.transform(values[: len(Affine)])
            case commands.BLEND:
                self.blend = command.option
