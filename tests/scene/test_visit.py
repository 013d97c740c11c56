"""The visitor resolves each command as the rasteriser does."""

import numpy as np
import pytest
from raster.scenes import Scene

import kinescript as ks
from kinescript.paths.data import parse
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands
from kinescript.scene.ink import ink_bounds, shapes_at
from kinescript.scene.visit import End, Group, Shape, walk

RING = "M10 10 H290 V190 H10 Z M100 50 H160 V150 H100 Z"
PEN = "stroke_width: 14"
DRAWINGS = [
    "draw::circle(x: 100, y: 90, radius: 40)",
    f"draw::ellipse(100, 90, 60, 20, rotation_deg: 30, stroke: true, {PEN})",
    "draw::rect(180, 130, -110, -60, corner_radius: 18, rotation_deg: 20)",
    f"draw::rect(60, 60, 90, 50, rotation_deg: 20, stroke: true, {PEN})",
    f"draw::line(50, 50, 170, 110, {PEN})",
    f'draw::line(50, 50, 170, 110, line_cap: "square", {PEN})',
    f'draw::arc(120, 90, 50, start_deg: 20, sweep_deg: 200, line_cap: "round", {PEN})',
    f'draw::polygon([[50, 50], [180, 70], [60, 110]], rotation_deg: 9, stroke: true, line_join: "miter", {PEN})',
    f'draw::polyline([[50, 50], [180, 70], [60, 110]], line_join: "round", {PEN})',
    f'draw::path("M20 120 C80 0 140 200 200 60", x: 20, trim_end: 0.7, stroke: true, {PEN})',
    'draw::text("Quay", x: 50, y: 70, size: 50)',
    'draw clip(fill(red), path: "M50 50 Q200 40 150 130 Z")',
    "draw mask(drawable { draw::rect(70, 60, 60, 50) }, drawable { draw::rect(20, 20, 200, 170) })",
]


def frame_of(source):
    return ks.compile("canvas { width: 300, height: 200 }\n" + source).play(transparent=True).step()


def shapes_of(scene, only=None):
    return [node for node in walk(scene, only) if isinstance(node, Shape)]


@pytest.mark.parametrize("drawing", DRAWINGS)
def test_ink_bounds_are_those_of_the_pixels(drawing):
    frame = frame_of(f"transform::matrix(1.1, 0.15, -0.2, 0.9, 25, -5) {drawing}")
    ys, xs = np.nonzero(frame.pixels[:, :, 3] > 8)
    assert ink_bounds(walk(frame.display_list)) == pytest.approx(
        (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1), abs=1.3
    )


@pytest.mark.parametrize("drawing", [DRAWINGS[0], DRAWINGS[2], DRAWINGS[10]])
def test_a_shape_and_its_path_draw_alike(drawing):
    frame = frame_of(f"transform::rotate(5) {drawing}")
    (shape,) = shapes_of(frame.display_list)
    again = Scene().add(commands.MATRIX, *shape.matrix).add(commands.PATH, 0, 0, 1, resource=shape.path)
    assert np.abs(again.ink(300, 200) - frame.pixels[:, :, 3] / 255).max() < 0.2


def test_nodes_know_their_groups_paint_and_stroke():
    scene = frame_of("""
        let line = drawable { draw::line(0, 0, 9, 9, color: "#ff000080", dash: [3], line_cap: "round") }
        draw opacity(0.5, at(10, 20, 50, 50, clip(mask(fill(white), line))))
    """).display_list
    nodes = list(walk(scene))
    line, stencil = shapes_of(scene)
    assert [group.command.kind for group in stencil.groups] == [
        commands.GROUP, commands.CLIP, commands.MASK, commands.MATTE,
    ]  # fmt: skip
    assert [node.group for node in nodes if isinstance(node, End)] == [n for n in nodes if isinstance(n, Group)][::-1]
    assert (line.matrix, line.group_opacity, len(line.clips)) == ((1, 0, 0, 1, 10, 20), 0.5, 1)
    assert line.paint == ((1, 0, 0), pytest.approx(0.5, abs=0.01))
    assert (line.stroke.cap, line.stroke.dashes, stencil.stroke) == ("round", (3, 3), None)


def test_a_walk_of_some_shapes_resolves_them_as_a_whole_walk_does():
    scene = frame_of("""
        for i in 0..90 {
            transform::translate(1, 0)
            draw at(i, 0, 9, 9, opacity(0.5, fill(color::linear_gradient(0, 0, i, 0, [[0, red], [1, blue]]))))
        }
    """).display_list
    whole = shapes_of(scene)[70]
    (alone,) = shapes_of(scene, np.arange(len(scene.commands)) == whole.command.position)
    assert (alone.matrix, alone.group_opacity, alone.paint.source.end) == (whole.matrix, 0.5, 70)


def test_picking_follows_fills_strokes_and_clips():
    scene = frame_of(f"""
        draw clip(fill(red), path: "{RING}", fill_rule: "evenodd")
        draw::circle(130, 100, 50, stroke: true, stroke_width: 6)
    """).display_list
    found = [[shape.command.kind for shape in shapes_at(walk(scene), x, 100)] for x in (5, 50, 82, 130)]
    assert found == [[], [commands.RECT], [commands.RECT, commands.CIRCLE], []]


def test_handlers_listen_through_a_matrix_and_a_path_clip():
    sketch = ks.compile(f"""
        state clicks = 0
        show(clicks)
        transform::matrix(c: 1)
        draw clip(clickHandler(fn () {{ next clicks += 1 }}), path: "{RING}", fill_rule: "evenodd")
    """)
    player, counts = sketch.play(), []
    player.step()
    for x in (105, 150, 230, 300):
        player.send({"t": 0, "type": "click", "x": x, "y": 100})
        counts += player.step().shown
    assert counts == ["0", "1", "1", "2"]


def test_a_path_clip_is_the_same_on_any_number_of_threads_and_is_repainted_when_it_changes():
    def dots(path):
        scene = Scene().add(commands.BACKGROUND, color=(0, 0, 1, 1))
        scene.add(commands.CLIP_PATH, resource=parse(path), flags=commands.EVEN_ODD)
        for n in range(2400):
            scene.add(commands.CIRCLE, n % 60 * 5, n // 60 * 5, 5)
        return scene.add(commands.END).list()

    renderer = Renderer(300, 200, threads=4)
    for path in (RING, RING, RING, RING.replace("160", "200")):
        pixels = renderer.draw(dots(path)).copy()
        assert (pixels == Renderer(300, 200, threads=1).draw(dots(path))).all()
    assert pixels[100, [5, 50, 130, 180, 250], 0].tolist() == [0, 255, 0, 0, 255]
