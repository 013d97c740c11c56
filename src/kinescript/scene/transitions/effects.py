"""The commands that show one piece part of the way through a transition."""

import math

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.display_list import Command
from kinescript.scene.fields import Text
from kinescript.scene.ink import Bounds, shape_bounds
from kinescript.scene.recorder import Recorder
from kinescript.scene.styles import unit
from kinescript.scene.transitions.cues import Cue, Side
from kinescript.scene.visit import Shape

DIRECTIONS: dict[Side, complex] = {"left": -1, "right": 1, "top": -1j, "bottom": 1j}
NEEDS_BOX = frozenset({"slide", "wipe", "grow"})

TRACED_BY, FILLED_FROM = 0.65, 0.4
"""In `write`, the outline is whole at the first of these amounts, and the fill begins at the second."""
PEN_SHARE, THINNEST_PEN, THICKEST_PEN = 0.025, 0.6, 3.0
"""The pen of `write` is this share of a shape's shorter side, within these widths."""


def open_effect(out: Recorder, cue: Cue, amount: float, box: Bounds | None) -> int:
    """Add the transforms and groups of an effect, and return how many ENDs must follow the piece."""
    transition, groups = cue.transition, 0
    sign = -1 if cue.box and cue.leaving else 1
    _translate(out, complex(*transition.shift) * sign * (1 - amount))
    if transition.effect in ("fade", "morph"):
        out.add(commands.GROUP, 0, opacity=amount)
        return 1
    if box is None or transition.effect not in NEEDS_BOX:
        return 0
    low, high, side = complex(*box[:2]), complex(*box[2:]), DIRECTIONS[transition.side] * sign
    centre, size = (low + high) / 2, high - low
    extent = side * (size.real if side.real else size.imag)
    if transition.effect == "grow":
        _translate(out, centre)
        out.add(commands.SCALE, 0, max(amount, 0.0), max(amount, 0.0))
        _translate(out, -centre)
    elif transition.effect == "wipe":
        groups += _clip_beyond(out, centre + extent * (0.5 - unit(amount)), side, abs(size))
    else:
        groups += _clip_beyond(out, centre + extent / 2, -side, abs(size))
        _translate(out, extent * (1 - amount))
    if cue.box and transition.effect != "wipe":  # A scene's background ignores transforms, and must move with it.
        out.add(commands.CLIP, 0, 0.0, 0.0, *cue.box)
        groups += 1
    return groups


def _translate(out: Recorder, by: complex) -> None:
    if by:
        out.add(commands.TRANSLATE, 0, by.real, by.imag)


def _clip_beyond(out: Recorder, edge: complex, direction: complex, reach: float) -> int:
    """Clip to one side of a line. The clip's other edges are far off, so that they do not cut overshoots or shadows."""
    side = 4 * reach + 1000
    corner = edge + direction * side / 2 - complex(side, side) / 2
    _translate(out, corner)
    out.add(commands.CLIP, 0, 0.0, 0.0, side, side)
    _translate(out, -corner)
    return 1


def add_written(out: Recorder, shape: Shape, rows: NDArray[np.void], amount: float) -> None:
    """Add a shape as `write` shows it. `rows` are its modifiers and its own command."""
    command, amount = shape.command, unit(amount)
    if shape.stroke:
        flags = command.flags | (commands.MITER_JOIN if command.kind == commands.RECT else 0)
        _add_traced(out, rows, shape.path, amount, flags, shape.stroke.width, shape.stroke.miter_limit)
        return
    box = None if command.kind == commands.IMAGE else shape_bounds(shape)
    filled = unit((amount - FILLED_FROM) / (1 - FILLED_FROM)) if box else amount
    faded = rows.copy()
    faded["values"][-1, commands.OPACITY] *= filled
    out.emit(faded.tobytes())
    if box:
        scale = math.sqrt(abs(shape.matrix.xx * shape.matrix.yy - shape.matrix.xy * shape.matrix.yx))
        shorter = min(box.right - box.left, box.bottom - box.top)
        if command.kind == commands.TEXT:  # All letters are written with one pen.
            shorter = command.values[Text.SIZE] * scale
        pen = min(max(PEN_SHARE * shorter, THINNEST_PEN), THICKEST_PEN) / scale * (1 - filled**2)
        flags = command.flags & commands.HAS_GRADIENT | commands.STROKED | commands.ROUND_CAP | commands.ROUND_JOIN
        path = _letters(command) if command.kind == commands.TEXT else shape.path
        _add_traced(out, rows, path, min(amount / TRACED_BY, 1.0), flags, pen, commands.DEFAULT_MITER_LIMIT)


def _letters(text: Command) -> Path:
    outline = text.resource.source.outline
    return outlines.joined([outlines.mapped(outline(number), matrix) for number, _, matrix in outlines.glyphs(text)])


def _add_traced(
    out: Recorder, rows: NDArray[np.void], path: Path, share: float, flags: int, width: float, miter_limit: float
) -> None:
    traced = rows.copy()
    row = traced[-1]
    row["kind"], row["flags"], row["count"], row["resource"] = commands.PATH, flags, 0, out.keep(path)
    row["values"][: commands.RED] = 0.0, 0.0, share, 0.0, 0.0, miter_limit, width
    out.emit(traced.tobytes())
