"""Halfway through a linear `animate`, whatever is drawn looks as it does for the value halfway."""

import numpy as np
import pytest

import kinescript as ks

CLICKED = "state v = 0.0 draw clickHandler(fn () { animate(ease::linear(1), fn () { next v = 1.0 }) })"
SQUARE = '"M40 40 H160 V160 H40 Z"'


def picture(source, frame=0):
    player = ks.compile(source).play(size=(300, 200), fps=10, events=[{"t": 0, "type": "click", "x": 5, "y": 5}])
    return player.seek(frame).pixels.astype(int)


@pytest.mark.parametrize(
    "drawing",
    [
        'draw::path("M0 0 H\\(100 + 100 * v) V100 Z")',
        "draw::path(path::circle(100 + 100 * v, 100, 30 + 20 * v), y: 20 * v)",
        "draw::path(path::circle(100 + 100 * animatable(v), 100, 30))",
        f"draw::path(path::morph({SQUARE}, path::circle(150, 100, 50), v))",
        f"draw::path(path::morph({SQUARE}, path::circle(150, 100, 50), 1 - v / 2))",
        'draw::path(path::text("Hi", 40 + 60 * v), x: 20, y: 150)',
        'draw::text("Hello", 20, 100, 20 + 60 * v, tracking: 10)',
    ],
)
@pytest.mark.parametrize(("frame", "value"), [(0, 0.0), (5, 0.5), (12, 1.0)])
def test_it_moves_as_its_arguments_would(drawing, frame, value):
    moving, still = picture(f"{CLICKED} {drawing}", frame), picture(f"let v = {value} {drawing}")
    assert np.abs(moving - still).mean() < 0.05


def test_a_path_with_other_segments_just_appears():
    drawing = 'draw::path(v == 0 ? "M0 0 L90 0 L90 90 L0 90" : "M20 20 C200 0 200 90 20 150")'
    assert (picture(f"{CLICKED} {drawing}", 5) == picture(f"let v = 1 {drawing}")).all()
