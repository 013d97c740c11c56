"""Where a point of the canvas lies for each HIT row. The point is carried through the transforms backwards."""

import math
from typing import NamedTuple

from kinescript.scene import rows
from kinescript.scene.display_list import DisplayList

GROUPS = (rows.GROUP, rows.CLIP, rows.SHADOW, rows.MASK, rows.LAYER)


class Hit(NamedTuple):
    x: float
    y: float
    """In the handler's own coordinates."""
    inside: bool


def hits(scene: DisplayList, x: float, y: float) -> dict[int, Hit]:
    """By handler index."""
    found: dict[int, Hit] = {}
    steering = scene.rows[scene.rows["kind"] >= rows.ENTER]
    pushed: list[tuple[float, float]] = []
    scopes = [(0, x, y)]  # For each ENTER: how much was pushed, and the point just inside it.
    visible = [True]
    columns = steering["kind"].tolist(), steering["option"].tolist(), steering["values"][:, :5].tolist()
    for kind, option, (a, b, c, d, e) in zip(*columns, strict=True):
        if kind == rows.ENTER:
            pushed.append((x, y))
            x, y = x - a, y - b
            scopes.append((len(pushed), x, y))
        elif kind == rows.LEAVE:
            del pushed[scopes.pop()[0] :]
            x, y = pushed.pop()
        elif kind == rows.HIT:
            lost = not math.isfinite(x + y)
            found[option] = Hit(0.0, 0.0, False) if lost else Hit(x, y, visible[-1] and _in_box(x, y, a, b, 0.0))
        elif kind in GROUPS:
            visible.append(visible[-1] and (kind != rows.CLIP or _in_box(x - a, y - b, c, d, e)))
        elif kind == rows.END:
            visible.pop()
        elif kind == rows.PUSH:
            pushed.append((x, y))
        elif kind == rows.POP:
            x, y = pushed.pop()
        elif kind == rows.RESET:
            _, x, y = scopes[-1]
        elif kind == rows.TRANSLATE:
            x, y = x - a, y - b
        elif kind == rows.ROTATE:
            x, y = x * math.cos(a) + y * math.sin(a), y * math.cos(a) - x * math.sin(a)
        elif kind == rows.SCALE:
            x, y = (x / a, y / b) if a and b else (math.nan, math.nan)
    return found


def _in_box(x: float, y: float, width: float, height: float, radius: float) -> bool:
    if not (min(0.0, width) <= x < max(0.0, width) and min(0.0, height) <= y < max(0.0, height)):
        return False
    half_width, half_height = abs(width) / 2, abs(height) / 2
    radius = max(0.0, min(radius, half_width, half_height))
    past_x, past_y = abs(x - width / 2) - half_width + radius, abs(y - height / 2) - half_height + radius
    return past_x <= 0 or past_y <= 0 or math.hypot(past_x, past_y) <= radius
