"""Small and thin round shapes keep their weight wherever they fall among the pixels."""

import math

import numpy as np
import pytest
from raster.scenes import Scene

import kinescript as ks
from kinescript.scene import commands

PLACES, CELL = 12, 24


@pytest.mark.parametrize(("x", "y"), [(60, 60), (60.5, 60.5), (60.3, 60.8)])
@pytest.mark.parametrize(
    ("call", "area"),
    [
        ("circle(X, 2, stroke: true, stroke_width: 0.5)", math.tau * 2 * 0.5),
        ("circle(X, 5, stroke: true, stroke_width: 0.2)", math.tau * 5 * 0.2),
        ("circle(X, 20, stroke: true, stroke_width: 0.1)", math.tau * 20 * 0.1),
        ("arc(X, 5, sweep_deg: 90, stroke_width: 0.3)", math.tau * 5 * 0.3 / 4),
        ("ellipse(X, 2, 2.1)", math.pi * 2 * 2.1),
    ],
)
def test_coverage_is_within_three_percent_of_the_area(call, area, x, y):
    sketch = ks.compile("draw::" + call.replace("X", f"{x}, {y}"))
    alpha = sketch.play(size=(128, 128), transparent=True).step().pixels[:, :, 3]
    assert alpha.sum() / 255 == pytest.approx(area, rel=0.03)


def weights(add):
    """The total coverage of a shape that `add(scene, x, y)` draws, at a grid of places within a pixel."""
    scene, centres = Scene(), CELL / 2 + np.arange(PLACES) * (CELL + 1 / PLACES)
    for x in centres:
        for y in centres:
            add(scene, x, y)
    return scene.ink(PLACES * CELL, PLACES * CELL).reshape(PLACES, CELL, PLACES, CELL).sum((1, 3))


def test_a_dot_of_any_radius_does_not_twinkle():
    for radius in np.arange(30, 350) / 100:
        found = weights(lambda scene, x, y, radius=radius: scene.add(commands.CIRCLE, x, y, radius))
        assert abs(found / (math.pi * radius**2) - 1).max() < 0.03, radius


@pytest.mark.parametrize(("radius", "width"), [(0.5, 0.3), (1, 1), (1.32, 1.32), (2, 0.3), (4, 7), (7.5, 0.5)])
def test_small_rings_are_right_in_every_pixel(radius, width):
    found = weights(lambda scene, x, y: scene.add(commands.CIRCLE, x, y, radius, width=width))
    assert found == pytest.approx(math.tau * radius * width, rel=0.01)
    ys, xs = (np.mgrid[: CELL * 32, : CELL * 32] + 0.5) / 32
    truth = (abs(np.hypot(xs - 11.92, ys - 14.56) - radius) < width / 2).reshape(CELL, 32, CELL, 32).mean((1, 3))
    assert abs(Scene().add(commands.CIRCLE, 11.92, 14.56, radius, width=width).ink(CELL, CELL) - truth).max() < 0.02


@pytest.mark.parametrize(("length", "width"), [(0, 1.5), (0, 2), (0, 2.3), (0, 4), (2, 3), (6, 1.5), (6, 2)])
def test_round_caps_add_a_disc(length, width):
    def add(scene, x, y):
        end = x + length * math.cos(x * y), y + length * math.sin(x * y)
        scene.add(commands.LINE, x, y, *end, width=width, flags=commands.ROUND_CAP)

    assert weights(add) == pytest.approx(length * width + math.pi * width**2 / 4, rel=0.03)


@pytest.mark.parametrize(("length", "width"), [(0, 3), (2, 2), (2, 3), (6, 1.5)])
def test_the_round_caps_of_a_dash_add_a_disc(length, width):
    def add(scene, x, y):
        end = x + 9 * math.cos(x * y), y + 9 * math.sin(x * y)
        scene.add(commands.DASH, 0, numbers=[length, 50])
        scene.add(commands.LINE, x, y, *end, width=width, flags=commands.ROUND_CAP | commands.DASHED)

    assert weights(add) == pytest.approx(length * width + math.pi * width**2 / 4, rel=0.03)


@pytest.mark.parametrize(
    ("length", "width", "cap"), [(0, 4, commands.ROUND_CAP), (3, 3, commands.ROUND_CAP), (30, 0.2, 0)]
)
def test_lines_keep_their_area_under_an_uneven_scale(length, width, cap):
    area = 0.76 * 2 * (length * width + (math.pi * width**2 / 4 if cap else 0))
    for angle in np.arange(0.1, 3, 0.2):
        scene = (
            Scene().add(commands.TRANSLATE, 50 + angle, 37.3).add(commands.SCALE, 0.76, 2).add(commands.ROTATE, angle)
        )
        scene.add(commands.LINE, -length / 2, 0, length / 2, 0, width=width, flags=cap)
        assert scene.ink().sum() == pytest.approx(area, rel=0.03)
