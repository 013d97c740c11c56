"""How the commands of a display list nest, as arrays of positions, in which -1 stands for the canvas."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.atoms import Positions
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.affine import own_matrices
from kinescript.scene.nesting import marked_scopes
from kinescript.scene.offsets import KIND_STRIDE, CommandIndex, Floats
from kinescript.scene.parts import NUMBER

CANVAS = -1
OPENERS = commands.GROUPS | commands.kind_set(commands.MATTE)
"""These are the kinds that open a group, counting a mask's stencil as one."""


class Structure:
    """The arrays of state have an entry for each command, one for the end of the list, and last one for CANVAS."""

    def __init__(self, scene: DisplayList) -> None:
        self.kinds = np.ascontiguousarray(scene.commands["kind"])
        self.ends = np.arange(len(self.kinds) + 2)
        """The position that closes each ENTER or group."""
        self.ends[CANVAS] = len(self.kinds)
        states = self._follow(scene)
        self.frames: Positions = states[0]
        """The latest transform or ENTER that is in effect."""
        self.scopes: Positions = states[1]
        """The innermost ENTER or group that is open."""
        self.groups: Positions = states[2]
        self.blends: Positions = states[3]
        self.names = np.full(len(self.ends), CANVAS)
        """The innermost NAME."""
        for marker, end in marked_scopes(self.kinds, commands.NAME):
            self.names[marker - 1 : end] = marker
        self.trees = np.full(len(self.ends), CANVAS)
        """The outermost PARTS."""
        for marker, end in reversed(marked_scopes(self.kinds, commands.PARTS)):
            self.trees[marker + 1 : end] = marker
        self.index = CommandIndex(self._keys(scene))

    def _follow(self, scene: DisplayList) -> Positions:
        is_context = commands.each_among(self.kinds, commands.CONTEXT)
        listed = scene.commands[is_context]
        is_frame = (listed["identity"] != 0) | listed["values"][:, :2].any(axis=1)
        frame, group, blend = CANVAS, CANVAS, 0
        pushed: list[int] = []
        entered = [(0, 0, CANVAS)]  # Each ENTER notes how much was pushed, the blend mode, and its own frame.
        opened, states = [(CANVAS, CANVAS)], [(CANVAS, CANVAS, CANVAS, 0)]
        columns = np.flatnonzero(is_context), listed["kind"], listed["option"], is_frame
        for position, kind, option, is_own_frame in zip(*(column.tolist() for column in columns), strict=True):
            if kind == commands.ENTER:
                pushed.append(frame)
                frame = position if is_own_frame else frame  # One that only saves the state has no identity to go by.
                entered.append((len(pushed), blend, frame))
                opened.append((position, group))
            elif kind == commands.LEAVE:
                height, blend, _ = entered.pop()
                del pushed[height:]
                frame, self.ends[opened.pop()[0]] = pushed.pop(), position
            elif kind == commands.END:
                if self.kinds[group] == commands.MATTE:
                    self.ends[opened.pop()[0]] = position
                opener, group = opened.pop()
                self.ends[opener] = position
            elif kind == commands.PUSH:
                pushed.append(frame)
            elif kind == commands.POP:
                frame = pushed.pop()
            elif kind == commands.RESET:
                frame = entered[-1][2]
            elif kind == commands.BLEND:
                blend = option
            elif commands.among(kind, OPENERS):
                opened.append((position, group))
                group = position
            else:
                frame = position
            states.append((frame, opened[-1][0], group, blend))
        return np.ascontiguousarray(np.array(states)[np.r_[0, np.cumsum(is_context), 0]].T)

    def _keys(self, scene: DisplayList) -> NDArray[np.int64]:
        """A command is the same one only under the same name, and in a tree that differs at most in its numbers."""
        identities, count = scene.commands["identity"], len(self.kinds)
        salts = np.zeros(count + 1, np.int64)
        salts[:-1] = np.where(self.kinds == commands.NAME, identities, 0)
        for marker in np.flatnonzero(self.kinds == commands.PARTS).tolist():
            salts[marker] = crc32(NUMBER.sub("0", scene.resource_at(marker).key).encode(errors="replace"))
        keys = identities + self.kinds * np.int64(KIND_STRIDE) + salts[self.names[:count]] + salts[self.trees[:count]]
        mattes = np.flatnonzero(self.kinds == commands.MATTE)
        keys[mattes] = keys[self.groups[mattes]] + 1
        result: NDArray[np.int64] = keys
        return result

    def find(self, other: "Structure", positions: Positions) -> tuple[Positions, NDArray[np.bool_]]:
        """Return where some of another list's commands are in this one, and whether they are. CANVAS always is."""
        is_canvas = positions == CANVAS
        found = np.where(is_canvas, CANVAS, self.index.find(np.append(other.index.keys, 0)[positions]))
        return found, is_canvas | (found >= 0)


class Matrices:
    """Computes the matrices of some commands, their own included, for any list that has a given structure."""

    def __init__(self, structure: Structure, positions: Positions) -> None:
        is_needed = np.zeros(len(structure.frames), np.bool_)
        is_needed[CANVAS], waiting = True, positions
        while len(waiting := waiting[~is_needed[waiting]]):
            is_needed[waiting] = True
            waiting = np.unique(structure.frames[waiting])
        slots = np.cumsum(is_needed) - 1
        self._nodes = np.flatnonzero(is_needed)[:-1]
        self._kinds = np.append(structure.kinds[self._nodes], np.int32(commands.END))
        self._wanted = slots[positions]
        # Each pass doubles the length of the chain that every node has multiplied up.
        self._jumps, jump = [], slots[structure.frames[is_needed]]
        while (jump != slots[CANVAS]).any():
            self._jumps.append(jump)
            jump = jump[jump]

    def of(self, scene: DisplayList) -> Floats:
        values = np.zeros((len(self._kinds), commands.VALUES))
        values[:-1] = scene.commands["values"][self._nodes]
        matrices = own_matrices(self._kinds, values)
        for jump in self._jumps:
            matrices = matrices[jump] @ matrices
        return matrices.take(self._wanted, axis=0)
