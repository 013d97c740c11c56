"""Grids, meshes, unsmoothed images and dithered gradients, as scripts draw them."""

import numpy as np
import pytest
from PIL import Image

import kinescript as ks

MESH = """
canvas { background: "white" }
let points = []
let faces = []
for row in 0..9 { for column in 0..9 {
    points = concatenate(points, [[column * 10.5 + sin(row * column) * 3, row * 10 + cos(row + column * 7) * 2.5]])
    let n = row * 9 + column
    if row < 8 && column < 8 { faces = concatenate(faces, [[n, n + 1, n + 10], [n, n + 9, n + 10]]) }
} }
transform::translate(10, 10)
draw::triangles(points, indices: faces, color: "black", opacity: %s)
"""


def pixels(source, folder=None, size=(100, 100)):
    return ks.compile(source, folder).play(size=size).step().pixels[:, :, :3].astype(int)


@pytest.mark.parametrize(("opacity", "level"), [(1, 0), (0.6, 102)])
def test_a_mesh_has_no_seams(opacity, level):
    assert (pixels(MESH % opacity)[15:85, 15:88] == level).all()


def test_a_lone_triangle_is_a_polygon():
    corners = "[[5.2, 8], [93, 30.5], [40, 95]]"
    mesh, polygon = pixels(f"draw::triangles({corners}, [red])"), pixels(f"draw::polygon({corners}, color: red)")
    assert abs(mesh - polygon).mean() < 0.15


def test_a_grid_has_flat_cells_and_antialiased_edges():
    row = pixels("draw::grid([[black, red, blue], [white, white, white]], width: 91.5)")[10]
    assert row[[0, 29, 31, 60, 61, 90]].tolist() == [[0, 0, 0]] * 2 + [[255, 0, 0]] * 2 + [[0, 0, 255]] * 2
    assert row[30] == pytest.approx([128, 0, 0], abs=1)


def test_a_turned_grid_has_no_seams():
    turned = pixels(
        "transform::rotate_z(20) draw::grid([[red, blue], [blue, red]], x: -40, y: -80, width: 240, height: 240)"
    )
    assert (turned[:, :, 1] == 0).all() and (turned.max(axis=2) < 255).mean() < 0.03


def test_an_image_may_keep_its_pixels_square(tmp_path):
    Image.fromarray(np.array([[0, 255]], np.uint8)).save(tmp_path / "a.png")
    assert pixels('draw image("a.png", smooth: false)', tmp_path)[50, :, 0].tolist() == [0] * 50 + [255] * 50


@pytest.mark.parametrize("last", ["#141414", "rgb(20 20 20 / 0.999)"])
def test_a_slow_gradient_is_dithered(last):
    ramp = pixels(f'draw fill(color::linear_gradient(0, 0, 320, 0, [[0, "#101010"], [1, "{last}"]]))', size=(320, 16))
    means = ramp[:, :, 0].reshape(16, -1, 4).mean(axis=(0, 2))
    assert abs(means - np.linspace(16, 20, 80)).max() < (0.15 if last[0] == "#" else 0.4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("grid([[red], [red, red]])", "row 1 has 2 colours"),
        ("grid([red])", "row 0 must be an array"),
        ("triangles([[0, 0], [1, 1]])", "whole triangles"),
        ("triangles([[0, 0]], indices: [[0, 0, 1]])", "no point 1"),
        ("triangles([[0, 0], [1, 1], [0, 1]], [red, red])", "1 triangles, but 2 colours"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(ks.ScriptError, match=message):
        ks.compile(f"draw::{call}").play(pixels=False).step()


def test_nothing_to_draw():
    assert (pixels("draw::grid([]) draw::grid([[]]) draw::triangles([], [], indices: [])") == 255).all()
