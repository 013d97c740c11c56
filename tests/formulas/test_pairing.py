"""Which pieces of formulas and listings a morph pairs, and which `bounds` finds."""

import numpy as np
import pytest

import kinescript as ks
from kinescript.scene import commands
from kinescript.scene.morphing.matching import pair_parts


def frame(source):
    return ks.compile(source).play(size=(400, 200), pixels=False, native=False).step()


def sources(call, before, after):
    """Return the old glyph that each new one comes from, or None."""
    scenes = [frame(f"draw {call.replace('#', text)}").display_list for text in (before, after)]
    old, new = (scene.resource_at(np.flatnonzero(scene.commands["kind"] == commands.PARTS)[0]) for scene in scenes)
    pairs = pair_parts(old, new, *(np.arange(len(tree.atoms), dtype=complex) for tree in (old, new)))
    return [{b: a for a, b in pairs}.get(atom) for atom in range(len(new.atoms))]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a^2 + b^2 = c", "a^2 = c - b^{2}", [0, 1, 5, 6, None, 3, 4]),
        ("x(x+1)", r"\left(x+1\right)x", [1, 2, 3, 4, 5, 0]),
        ("12 + x", "21 + x", [None, None, 2, 3]),
        (r"\class{p}{a} b", r"\class{p}{b} a", [0, None]),
    ],
)
def test_subexpressions_pair_before_symbols(before, after, expected):
    assert sources('formula(r"#")', before, after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (r"a b\nb a", r"b a\n  a b", [2, 3, 0, 1]),
        ("f(a)", "f(a, b)", [0, 1, 2, None, None, 3]),
        ("f(a)", "g(b)", [None] * 4),
        (r"a{\n}\nc", r"b{\n}\na{\n}\nc", [None, None, None, 0, 1, 2, 3]),
    ],
)
def test_lines_pair_before_tokens_and_punctuation_follows_its_line(before, after, expected):
    assert sources('code("#", "c")', before, after) == expected


def test_bounds_finds_a_listings_lines_and_pieces():
    drawing = 'draw named("c", code("ab = 1\\nb = 22", size: 100, numbers: true, first_line: 5))'
    boxes = "".join(f'\nshow(bounds("c", part: {part}) == bounds("c", part: 6))' for part in ('"b = 22"', '"b"', 5))
    assert frame(drawing + boxes + '\nshow(bounds("c", part: 1))').shown == ["true", "false", "false", "#null"]
