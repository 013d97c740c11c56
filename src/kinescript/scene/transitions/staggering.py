"""Takes a thing through a transition piece by piece. Only the pieces that are on their way are drawn apart."""

from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from kinescript.base.memo import Memo
from kinescript.scene import commands
from kinescript.scene.atoms import Atoms, Positions, glyph_boxes, shape_atoms, some_glyphs, trees
from kinescript.scene.display_list import DisplayList
from kinescript.scene.ink import is_invertible, shape_bounds, union
from kinescript.scene.nesting import modifiers_of, with_modifiers
from kinescript.scene.parts import Unit
from kinescript.scene.recorder import Recorder, bare_command
from kinescript.scene.transitions.cues import Cue
from kinescript.scene.transitions.effects import NEEDS_BOX, add_written, open_effect
from kinescript.scene.visit import Shape, walk

SPREAD, LEAST_STAGGER, MOST_STAGGER = 1.5, 0.02, 0.25
"""By default the starts are spread over this many times a piece's own time, with a stagger within these bounds."""
SHOWN, HIDDEN = -1, -2
"""These stand for the piece of an atom that is at rest."""

_numberings: Memo[tuple[Atoms, Positions]] = Memo(budget=1 << 20)


def staggered(content: DisplayList, cue: Cue, by: Unit, out: Recorder) -> None:
    """Add a thing's commands to `out`, which has the same resources."""
    atoms, pieces = _numbered(content, by)
    amounts, states = _progress(cue, int(pieces.max(initial=-1)) + 1)
    states = np.append(states, HIDDEN)[pieces]  # The blank glyphs before the first piece are -1.
    is_changed = np.zeros(len(content.commands), np.bool_)
    is_changed[atoms.owners[states != SHOWN]] = True
    is_drawn = np.zeros_like(is_changed)
    is_drawn[atoms.owners[states != HIDDEN]] = True

    spans: list[tuple[Shape, int]] = []
    for node in walk(content, is_changed & is_drawn):
        if isinstance(node, Shape):
            first = atoms.first_at(node.command.position)
            spans += _spans(node, states[first : atoms.first_at(node.command.position + 1)])
    boxes = {}
    if cue.transition.effect in NEEDS_BOX:
        for piece in amounts:
            boxes[piece] = reduce(union, (shape_bounds(shape) for shape, own in spans if own == piece), None)

    kinds, done = content.commands["kind"], 0
    is_kept = ~with_modifiers(kinds, is_changed)
    for shape, piece in spans:
        position = shape.command.position
        out.emit(content.commands[done:position][is_kept[done:position]].tobytes())
        rows, done = content.commands[modifiers_of(kinds, position).start : position + 1].copy(), position
        if shape.command.kind == commands.TEXT:
            rows["resource"][-1] = out.keep(shape.command.resource)
        if piece == SHOWN:
            out.emit(rows.tobytes())
        elif is_invertible(shape.matrix):
            out.emit(bare_command(commands.ENTER))
            out.add(commands.MATRIX, 0, *shape.matrix.inverse())
            groups = open_effect(out, replace(cue, box=None), amounts[piece], boxes.get(piece))
            out.add(commands.MATRIX, 0, *shape.matrix)
            if cue.transition.effect == "write":
                add_written(out, shape, rows, amounts[piece])
            else:
                out.emit(rows.tobytes())
            out.emit(bare_command(commands.END) * groups + bare_command(commands.LEAVE))
    out.emit(content.commands[done:][is_kept[done:]].tobytes())


def _progress(cue: Cue, count: int) -> tuple[dict[int, float], Positions]:
    """Return the amounts of the pieces that are on their way, and each piece's own number, SHOWN or HIDDEN."""
    transition = cue.transition
    stagger = transition.stagger
    if stagger is None:
        stagger = min(max(SPREAD / max(count - 1, 1), LEAST_STAGGER), MOST_STAGGER)
    pieces = np.arange(count)
    turns = pieces[::-1] if cue.leaving and transition.effect == "write" else pieces
    shares = cue.age / transition.duration * (1 + stagger * (count - 1)) - stagger * turns
    early, late = (SHOWN, HIDDEN) if cue.leaving else (HIDDEN, SHOWN)
    states = np.where(shares <= 0, early, np.where(shares >= 1, late, pieces))
    moving = np.flatnonzero(states >= 0).tolist()
    return {piece: replace(cue, age=shares[piece] * transition.duration).amount for piece in moving}, states


def _spans(shape: Shape, states: NDArray[np.intp]) -> list[tuple[Shape, int]]:
    """Split a shape into its visible runs of atoms that are in the same state."""
    if shape.command.kind != commands.TEXT:
        return [(shape, int(states[0]))]
    starts = np.flatnonzero(np.diff(states, prepend=HIDDEN - 1)).tolist()
    return [
        (replace(shape, command=shape.command._replace(resource=some_glyphs(shape.command.resource, span))), state)
        for span in map(slice, starts, [*starts[1:], len(states)])
        if (state := int(states[span.start])) != HIDDEN
    ]


def _numbered(content: DisplayList, by: Unit) -> tuple[Atoms, Positions]:
    """Return the atoms, and the piece that each is in. A blank glyph goes with the piece before it."""
    kinds = content.commands["kind"]
    described = np.flatnonzero((kinds == commands.TEXT) | (kinds == commands.PARTS)).tolist()
    key = by, kinds.tobytes(), *map(content.resource_at, described)
    if known := _numberings.get(key):
        return known
    atoms = shape_atoms(content)
    turns = np.arange(len(atoms))  # Each piece is known by one atom, which also gives its turn.
    for position, tree in trees(content):
        first = atoms.first_at(position)
        units = [first + np.array(part.atoms) for part in tree.walk() if part.unit == by and len(part.atoms)]
        # Text that runs from right to left is drawn from the left, but takes its turns in reading order.
        for turn, members in zip(sorted(int(members.min()) for members in units), units, strict=True):
            turns[members] = turn
        for part in tree.children:
            if part.leader is not None:
                turns[first + np.array(part.atoms)] = turns[first + part.leader]
    is_blank = np.zeros(len(atoms), np.bool_)
    for position in np.flatnonzero(kinds == commands.TEXT).tolist():
        boxes, first = glyph_boxes(content.resource_at(position)), atoms.first_at(position)
        is_blank[first : first + len(boxes)] = np.isnan(boxes[:, 0])
    inked = np.append(np.unique(turns[~is_blank], return_inverse=True)[1], -1)
    return _numberings.put(key, (atoms, inked[np.cumsum(~is_blank) - 1]), len(atoms) + len(kinds))
