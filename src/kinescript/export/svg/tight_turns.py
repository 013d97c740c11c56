"""Keeps browsers from leaving holes in a stroke that turns more tightly than half its width.

A browser fills a curved stroke's outline by the non-zero rule. Past the centre of a tight turn that outline winds
backwards, and cancels whatever else covers the same place. A polyline's outline never winds backwards, so a copy of the
contour, with its tight curves flattened, is stroked beneath it.
"""

import numpy as np

from kinescript.paths.cubics import Contour, Cubics, blossom, contours, from_contours, lines
from kinescript.paths.path import Path

TOLERANCE = 0.01
"""How far a flattened stroke's edge may stray, in pixels. It is small, since long chords stick out past a flat cap."""
THINNEST_PEN = 1.0
"""Up to this half width in pixels, a hole is too small to see."""
CUSP = 0.5
"""A curve that turns by more radians than this between two samples is left alone, since a mitre there would show."""
_SAMPLES = np.linspace(0, 1, 257)


def backing_for(path: Path, half_width: float, scale: float) -> Path | None:
    """Return copies of the contours that have tight turns, or None if none has. `scale` is in pixels per unit."""
    if half_width * scale <= THINNEST_PEN:
        return None
    copies = []
    for cubics, closed in contours(path):
        parts = [_flattened_if_tight(cubic[None], half_width, TOLERANCE / scale) for cubic in cubics]
        if any(len(part) > 1 for part in parts):
            copies.append(Contour(np.concatenate(parts), closed))
    return from_contours(copies) if copies else None


def _flattened_if_tight(cubic: Cubics, half_width: float, tolerance: float) -> Cubics:
    first, second, third = np.diff(cubic[0])
    if abs(first - second) + abs(second - third) < tolerance:
        return cubic
    points = blossom(cubic, _SAMPLES, _SAMPLES, _SAMPLES)
    chords = np.diff(points)
    turns, lengths = abs(np.angle(chords[1:] * chords[:-1].conj())), abs(chords[1:])
    if not (turns * half_width > lengths).any() or turns.max() > CUSP:
        return cubic
    # A chord of the stroke's outer edge strays by an eighth of its length times its turn.
    chords_needed = np.cumsum(np.sqrt(turns * (lengths + turns * half_width) / (8 * tolerance)))
    kept = np.diff(np.floor(chords_needed), prepend=-1) > 0
    kept[-1] = True  # The first and last chords stay short, so that the ends face as the curve's do.
    corners = points[np.r_[True, kept, True]]
    return lines(corners[:-1], corners[1:])
