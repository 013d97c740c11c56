"""Follows the glyphs of a text. Players set type differently or not at all, so glyphs are written as outlines.

A text keeps one *slot* for each glyph that it ever shows, and one more for each repeat of it within a frame. A counter
thus needs no outlines beyond its ten digits in each place, however often it changes.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinescript.export.lottie.model import Outline
from kinescript.export.lottie.tracks import Series
from kinescript.paths.path import Path
from kinescript.scene.resources import GLYPH, GlyphSource

EM = 1000
"""A text's layer has this many units to the em, so that whole numbers are precise enough for most sizes."""


class Label(NamedTuple):
    """A `GlyphRun` that is compared by value."""

    glyphs: bytes
    source: GlyphSource


@dataclass
class Slot:
    outline: Outline
    """The glyph, in the layer's units from its origin."""
    moves: list[int] = field(default_factory=list)
    places: list[tuple[float, float]] = field(default_factory=list)
    """Its origin from each frame of `moves` on."""
    toggles: list[int] = field(default_factory=list)
    """The frames in which it appears and disappears, in turn."""
    is_reset: bool = False
    """Whether it has moved because the words changed, which must not be interpolated."""


@lru_cache(maxsize=1024)
def pictures_in(label: Label) -> bool:
    """Return whether a text has any colour glyph."""
    numbers = set(np.frombuffer(label.glyphs, GLYPH)["glyph"].tolist())
    return not all(isinstance(label.source.artwork(number), Path) for number in numbers)


def slots(labels: Series, is_stroked: bool) -> list[Slot]:
    found: dict[tuple[int, int], Slot | None] = {}
    shown: dict[tuple[int, int], Slot] = {}
    words: list[int] = []
    for frame, (glyphs, source) in zip(labels.frames, labels.values, strict=True):
        records = np.frombuffer(glyphs, GLYPH)
        before, shown, earlier, words = shown, {}, words, records["glyph"].tolist()
        repeats, is_reworded = Counter[int](), words != earlier
        for number, x, y in records.tolist():
            repeats[number] += 1
            if (key := (number, repeats[number])) not in found:
                found[key] = _slot(source, number, is_stroked)
            if slot := found[key]:
                shown[key] = slot
                if not before.pop(key, None):
                    slot.toggles.append(frame)
                if slot.places[-1:] != [(EM * x, EM * y)]:
                    slot.is_reset |= is_reworded and bool(slot.places)
                    slot.moves.append(frame)
                    slot.places.append((EM * x, EM * y))
        for slot in before.values():
            slot.toggles.append(frame)
    return [slot for slot in found.values() if slot]


def _slot(source: GlyphSource, number: int, is_stroked: bool) -> Slot | None:
    art = source.artwork(number)
    if not isinstance(art, Path) or not len(art.verbs):
        return None
    path = source.outline(number) if is_stroked else art
    return Slot(Outline.of(Path(path.verbs, EM * path.points)))
