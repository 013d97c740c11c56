"""Opaque rectangles that share an edge let no background through it."""

import itertools

import numpy as np
import pytest
from raster.scenes import BLUE, RED, Scene

from kinescript.raster.renderer import Renderer
from kinescript.scene import commands


def grid(cells, width=6.7, height=5.3, labelled=False):
    scene = Scene()
    for column, row in cells:
        scene.add(commands.RECT, 3 + column * width, 2 + row * height, width, height)
        if labelled and column % 3:
            scene.add(commands.CIRCLE, 6 + column * width, 5 + row * height, 1.5)
    return scene


BY_COLUMNS = list(itertools.product(range(10), range(10)))
BY_ROWS = [(column, row) for row, column in BY_COLUMNS]


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("cells", [BY_ROWS, BY_COLUMNS, BY_ROWS[::-1], BY_COLUMNS[::-1]])
def test_a_grid_is_as_solid_as_one_rectangle(cells, labelled):
    assert (grid(cells, labelled=labelled).ink() == Scene().add(commands.RECT, 3, 2, 67, 53).ink()).all()


def test_bars_thinner_than_a_pixel_mix_their_colours_in_true_shares():
    scene = Scene()
    for index in range(402):
        scene.add(commands.RECT, index / 5, 0, 1 / 5, 75, color=BLUE if index % 5 == 1 else RED)
    pixels = scene.pixels()
    assert abs(pixels[:, :80] - (204, 0, 51, 255)).max() <= 1
    assert abs(pixels[:, 80, 3] - 102).max() <= 1


def test_bars_of_unequal_heights_are_joined_only_where_both_reach():
    ink = Scene().add(commands.RECT, 10, 60, 10.5, -50).add(commands.RECT, 20.5, 60, 10, -20).ink()
    assert ink[:, 20] == pytest.approx(np.repeat([0, 0.5, 1, 0], [10, 30, 20, 15]), abs=0.005)


def test_a_translucent_neighbour_does_not_show_a_grown_edge():
    pixels = (
        Scene().add(commands.RECT, 0, 0, 10.5, 9, color=RED).add(commands.RECT, 10.5, 0, 9, 9, opacity=0.01).pixels()
    )
    assert pixels[4, 10, 3] == pytest.approx(128, abs=1)


def test_a_rectangle_is_painted_again_when_only_its_neighbour_changes():
    renderer = Renderer(100, 75)
    for neighbour in [(40.5, 0, 9, 70)] * 4 + [(40.5, 0, 9, 20), (60, 0, 9, 20)] * 2:
        scene = Scene().add(commands.RECT, 0, 0, 40.5, 70).add(commands.RECT, *neighbour)
        assert (renderer.draw(scene.list()) == scene.pixels()).all()


def test_threads_that_split_a_grid_agree():
    scene = grid([(column, row) for row in range(120) for column in range(131)], 1.7, 1.3)
    alone = scene.ink(230, 160, threads=1)
    assert alone[2:158, 3:225].min() == 1
    assert (scene.ink(230, 160, threads=3) == alone).all()
