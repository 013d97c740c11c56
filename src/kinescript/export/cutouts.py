"""Rasterises parts of a frame, for the vector formats to embed where they have no shapes for them."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.history import needs_history
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Layer
from kinescript.scene.visit import End, walk

if TYPE_CHECKING:
    from kinescript.playback.player import Player

Pixels = NDArray[np.uint8]


class Cutouts:
    """Draws ranges of the display list that a player has just given."""

    def __init__(self, scene: DisplayList, player: "Player") -> None:
        self._scene, self._settings = scene, player.settings
        has_trails = needs_history(scene)
        self._kept = player.kept_pixels() if has_trails else None
        self._in_trail = _in_trails(scene) if has_trails else np.zeros(len(scene.commands), bool)

    def draw(self, first: int, last: int) -> Pixels:
        """Rasterise a range of commands on a transparent canvas, after those that set their transform."""
        from kinescript.raster.renderer import Renderer

        table, settings = self._scene.commands, self._settings
        context = table[:first][commands.each_among(table["kind"][:first], commands.DRAWING_STATE)]
        own = table[first : last + 1][~self._in_trail[first : last + 1]]
        renderer = Renderer(settings.pixel_width, settings.pixel_height, settings.scale)
        renderer.restore(self._kept)
        return renderer.draw(replace(self._scene, commands=np.concatenate([context, own], dtype=commands.COMMAND)))


def _in_trails(scene: DisplayList) -> NDArray[np.bool_]:
    """Mark the commands that are already part of a trail's kept pixels: all of its layer's but its own effects."""
    marked = np.zeros(len(scene.commands), bool)
    effects: dict[int, list[int]] = {}
    for node in walk(scene):
        if node.command.kind == commands.EFFECT:
            layers = [group.command.position for group in node.groups if group.command.kind == commands.LAYER]
            effects.setdefault(max(layers, default=-1), []).append(node.command.position)
        elif isinstance(node, End):
            layer = node.group.command
            if layer.kind == commands.LAYER and layer.values[Layer.HALF_LIFE] > 0:
                marked[layer.position + 1 : node.command.position] = True
                marked[effects.get(layer.position, [])] = False
    return marked


def cropped(pixels: Pixels) -> tuple[Pixels, int, int]:
    """Return the part of a picture that is not transparent, which may be empty, and its left and top."""
    ys, xs = (np.flatnonzero(pixels[:, :, 3].any(axis=axis)) for axis in (1, 0))
    if not len(xs):
        return pixels[:0, :0], 0, 0
    return pixels[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1], int(xs[0]), int(ys[0])
