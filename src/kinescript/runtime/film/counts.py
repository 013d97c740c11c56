"""Warns of a count that was meant to travel, such as `state angle = 110`.

A count changes at once, and the picture then moves in a straight line. If the script also runs with the count part of
the way there, and that puts a point well off the straight line, the author will have wanted the true path.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.runtime.engine import Engine
from kinescript.runtime.film.places import stored
from kinescript.runtime.film.plan import Write
from kinescript.scene import commands
from kinescript.scene.commands import each_among, kind_set

SAMPLE, NEARBY = 0.382, 0.383
"""Fractions of the way. They are far from any simple ratio, at which a periodic picture might be back on the line."""
LEAST_DISTANCE, LEAST_SHARE = 3.0, 0.05
"""A point is well off its line when it is this far from it, both in units and as a share of the line's length."""
PLACED = kind_set(
    commands.CIRCLE, commands.ELLIPSE, commands.RECT, commands.LINE, commands.TEXT, commands.ENTER, commands.TRANSLATE
)

Points = NDArray[np.float64]


class Count(NamedTuple):
    write: Write
    old: float


def check_counts(engine: Engine, counts: list[Count]) -> None:
    """Call this just before a `play` changes these counts."""
    outline = _points(engine, counts, SAMPLE)
    if outline is None:
        return
    others = (_points(engine, counts, share) for share in (0.0, 1.0, NEARBY))
    start = next(others)
    if start is None or start.shape != outline.shape or np.array_equal(start, outline):
        return
    end, nearby = others
    if end is None or nearby is None or not end.shape == nearby.shape == start.shape:
        return
    (dx, dy), (x, y) = (end - start).T, (outline - start).T
    length = np.hypot(dx, dy)
    distance = np.where(length > LEAST_DISTANCE, np.abs(dx * y - dy * x) / np.maximum(length, 1.0), np.hypot(x, y))
    # On a curve both coordinates keep changing. In a grid, or beside a label that changes its width, only one does.
    is_curved = (nearby != outline).all(axis=1)
    if (is_curved & (distance > np.maximum(LEAST_DISTANCE, LEAST_SHARE * length))).any():
        write, old = counts[0]
        declared = engine.run.state_sites[write.slot].span
        name = declared.text if declared else "this"
        message = f"`{name}` starts as an int, so it changes at once and the picture takes a straight line"
        engine.run.host.warn(
            f"{message}: to follow its true path, start it as a float, such as `{int(old)}.0`", write.span
        )


def _points(engine: Engine, counts: list[Count], share: float) -> Points | None:
    """Rehearse with the counts part of the way, and return where things are. If the script fails, return None."""
    run = engine.run
    with engine.leaving_no_trace():
        for (slot, keys, new, _), old in counts:
            value = new if share == 1.0 else old if share == 0.0 else old + (new - old) * share
            run.slots[slot] = stored(run, {}, slot, run.slots[slot], keys, value)
        run.commits += 1
        try:
            drawn = engine.rehearse().display_list.commands
        except Exception:  # An index or a range's bound must be whole, so this really is a count.
            return None
    placed, lines = drawn["values"][each_among(drawn["kind"], PLACED)], drawn["values"][drawn["kind"] == commands.LINE]
    return np.concatenate((placed[:, 0:2], lines[:, 2:4]))
