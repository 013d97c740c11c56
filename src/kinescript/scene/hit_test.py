"""Finds the handlers under a point of the canvas, and where the point lies in their own coordinates.

A HIT command's identity is its handler's key, its flags are the handler's kind, and its option is the handler's index.
This runs on every move of the pointer, over thousands of handlers. So it does not build matrices as `visit` does, but
carries the one point through each transform's inverse.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.regions import contains
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Affine, Rect, Vector
from kinescript.scene.nesting import with_context

KINDS = ("click", "button", "drag", "hover", "key")
CLICK, BUTTON, DRAG, HOVER, KEY = range(len(KINDS))


class Hit(NamedTuple):
    """A point in a handler's own coordinates, and whether the handler listens there."""

    x: float
    y: float
    inside: bool


NOWHERE = Hit(0.0, 0.0, False)


def topmost(scene: DisplayList, kinds: Sequence[int], x: float, y: float) -> tuple[int, Hit] | None:
    """Return the index of the last handler of some kinds that has the point inside. A key handler is everywhere."""
    wanted = (scene.commands["kind"] == commands.HIT) & (
        (sum(1 << kind for kind in kinds) >> scene.commands["flags"].clip(0, 30)) & 1 == 1
    )
    if KEY in kinds:
        return next(((index, NOWHERE) for index in scene.commands["option"][wanted][-1:].tolist()), None)
    inside = list(_hits(scene, wanted, x, y, only_inside=True))
    return inside[-1] if inside else None


def by_key(scene: DisplayList, kind: int, key: int, x: float, y: float) -> tuple[int, Hit] | None:
    """Return the index of one handler and the point in its coordinates, inside or not; or None if it is not drawn."""
    listed = scene.commands
    wanted = (listed["identity"] == key) & (listed["kind"] == commands.HIT) & (listed["flags"] == kind)
    return next(_hits(scene, wanted, x, y, only_inside=False), None)


def _hits(
    scene: DisplayList, wanted: NDArray[np.bool_], x: float, y: float, only_inside: bool
) -> Iterator[tuple[int, Hit]]:
    kinds, values = np.ascontiguousarray(scene.commands["kind"]), scene.commands["values"]
    positions = with_context(kinds, wanted)
    pushed: list[tuple[float, float]] = []
    scopes = [(0, x, y)]  # Each ENTER notes how much was pushed, and the point just inside it.
    visible = [True]
    # `a` and `b` are a command's first two fields, which are all that the common kinds have.
    columns = positions, kinds[positions], values[positions, Vector.X], values[positions, Vector.Y]
    for position, kind, a, b in zip(*(column.tolist() for column in columns), strict=True):
        if kind == commands.ENTER:
            pushed.append((x, y))
            x, y = x - a, y - b
            scopes.append((len(pushed), x, y))
        elif kind == commands.LEAVE:
            del pushed[scopes.pop()[0] :]
            x, y = pushed.pop()
        elif kind == commands.HIT:
            inside = visible[-1] and (0.0 <= x < a or a <= x < 0.0) and (0.0 <= y < b or b <= y < 0.0)
            if inside or not only_inside:
                yield scene.commands["option"].item(position), Hit(x, y, inside) if math.isfinite(x + y) else NOWHERE
        elif kind == commands.CLIP:
            visible.append(visible[-1] and _in_box(x, y, values[position].tolist()))
        elif kind == commands.CLIP_PATH:
            clip = scene.commands[position]
            path, even_odd = scene.resources[clip["resource"]], bool(clip["flags"] & commands.EVEN_ODD)
            visible.append(visible[-1] and contains(path, complex(x, y), even_odd))
        elif kind == commands.END:
            visible.pop()
        elif kind == commands.PUSH:
            pushed.append((x, y))
        elif kind == commands.POP:
            x, y = pushed.pop()
        elif kind == commands.RESET:
            _, x, y = scopes[-1]
        elif kind == commands.TRANSLATE:
            x, y = x - a, y - b
        elif kind == commands.ROTATE:
            x, y = x * math.cos(a) + y * math.sin(a), y * math.cos(a) - x * math.sin(a)
        elif kind == commands.SCALE:
            x, y = (x / a, y / b) if a and b else (math.nan, math.nan)
        elif kind == commands.MATRIX:
            x, y = _unmapped(x, y, *values[position, : len(Affine)].tolist())
        elif commands.among(kind, commands.GROUPS):
            visible.append(visible[-1])


def _unmapped(x: float, y: float, a: float, b: float, c: float, d: float, e: float, f: float) -> tuple[float, float]:
    x, y, determinant = x - e, y - f, a * d - b * c
    return ((d * x - c * y) / determinant, (a * y - b * x) / determinant) if determinant else (math.nan, math.nan)


def _in_box(x: float, y: float, clip: list[float]) -> bool:
    width, height = clip[Rect.WIDTH], clip[Rect.HEIGHT]
    if not (min(0.0, width) <= x < max(0.0, width) and min(0.0, height) <= y < max(0.0, height)):
        return False
    half_width, half_height = abs(width) / 2, abs(height) / 2
    radius = max(0.0, min(clip[Rect.CORNER_RADIUS], half_width, half_height))
    past_x, past_y = abs(x - width / 2) - half_width + radius, abs(y - height / 2) - half_height + radius
    return past_x <= 0 or past_y <= 0 or math.hypot(past_x, past_y) <= radius
