"""Where a point of the canvas lies for each HIT row. The point is carried through the transforms backwards.

A HIT row's identity is its handler's key, its flags are the handler's kind, and its option is the handler's index.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList

KINDS = ("click", "button", "drag", "hover", "key")
CLICK, BUTTON, DRAG, HOVER, KEY = range(len(KINDS))
WORTH_THINNING = 200
"""Rows."""
GROUPS = (commands.GROUP, commands.CLIP, commands.SHADOW, commands.MASK, commands.LAYER)


class Hit(NamedTuple):
    x: float
    y: float
    """In the handler's own coordinates."""
    inside: bool


NOWHERE = Hit(0.0, 0.0, False)


def topmost(scene: DisplayList, kinds: Sequence[int], x: float, y: float) -> tuple[int, Hit] | None:
    """The index of the last handler of some kinds that has the point inside. One for keys is everywhere."""
    wanted = (scene.rows["kind"] == commands.HIT) & (
        (sum(1 << kind for kind in kinds) >> scene.rows["flags"].clip(0, 30)) & 1 == 1
    )
    if KEY in kinds:
        return next(((index, NOWHERE) for index in scene.rows["option"][wanted][-1:].tolist()), None)
    inside = list(_hits(scene, wanted, x, y, only_inside=True))
    return inside[-1] if inside else None


def by_key(scene: DisplayList, kind: int, key: int, x: float, y: float) -> tuple[int, Hit] | None:
    wanted = (scene.rows["identity"] == key) & (scene.rows["kind"] == commands.HIT) & (scene.rows["flags"] == kind)
    return next(_hits(scene, wanted, x, y, only_inside=False), None)


def _steering(kinds: NDArray[np.int32], wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The positions of the wanted HIT rows, and of the rows that bear on them."""
    matters = (kinds >= commands.ENTER) & ((kinds != commands.HIT) | wanted)
    if len(kinds) > WORTH_THINNING:
        brackets = np.flatnonzero((kinds == commands.ENTER) | (kinds == commands.LEAVE))
        leaves = kinds[brackets] == commands.LEAVE
        depths = np.cumsum(1 - 2 * leaves) + leaves
        opening, closing = (
            brackets[np.argsort(depths.astype(np.uint16 if len(depths) < 2**16 else np.int64), kind="stable")]
            .reshape(-1, 2)
            .T
        )
        seen, edges = np.cumsum(wanted), np.zeros(len(kinds) + 1, np.int64)
        is_empty = seen[opening] == seen[closing]
        edges[opening[is_empty]] += 1
        edges[closing[is_empty] + 1] -= 1
        matters &= np.cumsum(edges[:-1]) == 0
    return np.flatnonzero(matters)


def _hits(
    scene: DisplayList, wanted: NDArray[np.bool_], x: float, y: float, only_inside: bool
) -> Iterator[tuple[int, Hit]]:
    kinds = np.ascontiguousarray(scene.rows["kind"])
    steering = _steering(kinds, wanted)
    pushed: list[tuple[float, float]] = []
    scopes = [(0, x, y)]  # For each ENTER: how much was pushed, and the point just inside it.
    visible = [True]
    values = scene.rows["values"]
    columns = steering.tolist(), kinds[steering].tolist(), values[steering, 0].tolist(), values[steering, 1].tolist()
    for position, kind, a, b in zip(*columns, strict=True):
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
                yield scene.rows["option"].item(position), Hit(x, y, inside) if math.isfinite(x + y) else NOWHERE
        elif kind in GROUPS:
            visible.append(
                visible[-1] and (kind != commands.CLIP or _in_box(x - a, y - b, *values[position, 2:5].tolist()))
            )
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


def _in_box(x: float, y: float, width: float, height: float, radius: float) -> bool:
    if not (min(0.0, width) <= x < max(0.0, width) and min(0.0, height) <= y < max(0.0, height)):
        return False
    half_width, half_height = abs(width) / 2, abs(height) / 2
    radius = max(0.0, min(radius, half_width, half_height))
    past_x, past_y = abs(x - width / 2) - half_width + radius, abs(y - height / 2) - half_height + radius
    return past_x <= 0 or past_y <= 0 or math.hypot(past_x, past_y) <= radius
