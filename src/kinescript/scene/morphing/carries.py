"""Says which place in the new picture answers to which in the old, for the atoms that have no partner to go by."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from kinescript.scene.morphing.affine import inverse
from kinescript.scene.morphing.partners import Picture
from kinescript.scene.offsets import Floats
from kinescript.scene.parts import Part, Split

Fit: TypeAlias = tuple[float, float, float, float]
"""A scale along x and y, and then a shift along each."""
NO_FIT: Fit = (1.0, 1.0, 0.0, 0.0)


class Carry(NamedTuple):
    """A correspondence of places: `fit` maps the frame of a new command to that of an old one."""

    old: int
    new: int
    fit: Fit = NO_FIT


def box_to_box(old: Floats, new: Floats) -> Fit:
    """Return the fit that takes a new box to an old one. A box that is flat along an axis is not scaled along it."""
    old, new = np.nan_to_num(old), np.nan_to_num(new)
    old_size, new_size = old[2:] - old[:2], new[2:] - new[:2]
    scale = np.where(np.minimum(old_size, new_size) > 1e-9, old_size / new_size, 1.0)
    shift = (old[:2] + old[2:] - scale * (new[:2] + new[2:])) / 2
    return float(scale[0]), float(scale[1]), float(shift[0]), float(shift[1])


def anchored(before: Picture, old: int, after: Picture, new: int, resizes: bool = False) -> Carry:
    """Return how the unpaired pieces of a thing travel: with its frame, but only as far as its stillest point does.

    So the words of a centred title fade where they stand although its box has grown, and a moving card's go with it.
    With `resizes`, nothing of the thing is paired, and the one box becomes the other instead.
    """
    (old_low, old_high), (new_low, new_high) = before.box(old), after.box(new)
    old_frame, new_frame = before.matrices[[old]], after.matrices[[new]]
    scale = 1.0
    if resizes:
        sizes = (
            abs(size) / abs(np.linalg.det(frame[0])) ** 0.5
            for size, frame in ((old_high - old_low, old_frame), (new_high - new_low, new_frame))
        )
        scale = float(np.nan_to_num(np.divide(*sizes), nan=1.0, posinf=1.0)) or 1.0
        start, end = (old_low + old_high) / 2, (new_low + new_high) / 2
    else:
        origin, end = complex(*old_frame[0, :2, 2]), complex(*new_frame[0, :2, 2])
        moves = np.array([new_low - old_low, new_high - old_high, end - origin])
        start = end - complex(*(np.clip(0, along.min(), along.max()) for along in (moves.real, moves.imag)))
    x, y, _ = inverse(old_frame)[0] @ (start.real, start.imag, 1) - scale * inverse(new_frame)[0] @ (
        end.real,
        end.imag,
        1,
    )
    return Carry(old, new, (scale, scale, float(x), float(y)))


def levelled(before: Picture, after: Picture, anchor: Carry, glyph: Carry) -> Carry:
    """Return the carry that goes along the text as `anchor` does, but stays on the baseline of a paired glyph."""
    _, _, x, y = anchor.fit
    shift = np.array([[1.0, 0.0, x], [0.0, 1.0, y], [0.0, 0.0, 1.0]])
    back = before.matrices[anchor.old] @ shift @ inverse(after.matrices[[anchor.new]])
    along = (inverse(before.matrices[[glyph.old]]) @ back @ after.matrices[glyph.new])[0, 0, 2]
    return glyph._replace(fit=(1.0, 1.0, float(along), glyph.fit[3]))


def escorts(tree: Part, paired: dict[int, Carry], level: Callable[[Carry], Carry]) -> dict[int, Carry]:
    """Return carries that keep the unpaired glyphs of some text with the paired ones around them.

    A word that a line gains stays on that line as it moves, and a comma that a word gains stays beside that word.
    """
    found: dict[int, Carry] = {}
    for part in tree.walk():
        if part.unit == "line":
            carries = [paired[atom] for atom in part.atoms if atom in paired and paired[atom].fit[:2] == NO_FIT[:2]]
            for rise, count in Counter(carry.fit[3] for carry in carries).most_common(1):
                if 2 * count > len(carries):
                    found |= dict.fromkeys(part.atoms, level(next(each for each in carries if each.fit[3] == rise)))
        elif part.unit == "word" and part.children and part.children[0].split is not Split.FREELY:
            letters = [atom for token in part.children if token.key.isalnum() for atom in token.atoms if atom in paired]
            for atom in (atom for atom in part.atoms if letters and atom not in paired):
                found[atom] = paired[min(letters, key=lambda letter: abs(letter - atom))]
    return found
