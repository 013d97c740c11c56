"""Follows the rows that change the transform and the blend mode."""

from fontTools.misc.transform import Identity, Transform

from kinescript.export.svg.geometry import Row
from kinescript.scene import commands


class Cursor:
    def __init__(self) -> None:
        self.matrix: Transform = Identity
        self.blend = 0
        self._pushed: list[Transform] = []
        self._scopes = [(0, 0, Identity)]  # For each ENTER: how much was pushed, the blend mode, and its origin.

    def follow(self, row: Row) -> None:
        x, y = row.values[:2]
        match row.kind:
            case commands.ENTER:
                self._pushed.append(self.matrix)
                self.matrix = self.matrix.translate(x, y)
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
                self.matrix = self._scopes[-1][2]
            case commands.TRANSLATE:
                self.matrix = self.matrix.translate(x, y)
            case commands.ROTATE:
                self.matrix = self.matrix.rotate(x)
            case commands.SCALE:
                self.matrix = self.matrix.scale(x, y)
            case commands.BLEND:
                self.blend = row.option
