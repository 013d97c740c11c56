"""Widens a line to the full width of its paragraph."""

import unicodedata
from itertools import pairwise

from kinescript.media.text.shaping import Line


def justified(line: Line, text: str, width: float) -> Line:
    """Return a line that is widened at its spaces or, in Chinese and Japanese, between its characters too."""
    characters = [text[character] for character, _, _ in line.clusters]
    indent = len(characters) - len("".join(characters).lstrip())
    gaps = [each in " \xa0" or unicodedata.east_asian_width(each) in "WF" for each in characters[:-1]] + [False]
    gaps[:indent] = [False] * indent
    if not any(gaps) or width <= line.width or "\t" in characters:
        return line
    wide, extra, shift = Line(), (width - line.width) / sum(gaps), 0.0
    wide.numbers, wide.ys, wide.width = line.numbers, line.ys, width
    clusters = pairwise([*line.clusters, (0, len(line.numbers), 0.0)])
    for ((character, first, x), (_, after, _)), is_gap in zip(clusters, gaps, strict=True):
        wide.clusters.append((character, first, x + shift))
        wide.xs += [each + shift for each in line.xs[first:after]]
        shift += extra * is_gap
    return wide
