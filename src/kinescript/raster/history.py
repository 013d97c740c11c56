"""Tells from a display list alone whether a frame's pixels depend on earlier frames."""

from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Layer, Stop

OPENING_COMMANDS = 16
"""How far into a list to look for a command that wipes the canvas."""


def needs_history(scene: DisplayList) -> bool:
    """Return whether a layer has a trail, or a scramble lets earlier frames show."""
    if scene.scramble and not scene.scramble.is_opaque:
        return True
    layers = scene.commands["kind"] == commands.LAYER
    return bool(layers.any() and (scene.commands["values"][layers, Layer.HALF_LIFE] > 0).any())


def covers_canvas(scene: DisplayList) -> bool:
    """Return whether the scene wipes the canvas, so that what a kept canvas held does not matter."""
    depth, blended = 0, False
    for index, kind in enumerate(scene.commands["kind"][:OPENING_COMMANDS].tolist()):
        if kind == commands.BLEND:
            blended = blended or scene.commands["option"][index] != 0
        elif commands.among(kind, commands.GROUPS):
            depth += 1
        elif kind == commands.END:
            depth -= 1
        elif not depth and (
            kind == commands.CLEAR or (kind == commands.BACKGROUND and not blended and _is_opaque(scene, index))
        ):
            return True
    return False


def _is_opaque(scene: DisplayList, index: int) -> bool:
    command = scene.commands[index]
    values = command["values"]
    if not command["flags"] & commands.HAS_GRADIENT:
        return bool(values[commands.OPACITY] >= 1 and values[commands.ALPHA] >= 1)
    gradient = scene.commands[index - 1]
    alphas = scene.numbers[gradient["start"] : gradient["start"] + gradient["count"]][Stop.ALPHA :: len(Stop)]
    return bool(values[commands.OPACITY] >= 1 and len(alphas) and alphas.min() >= 1)
