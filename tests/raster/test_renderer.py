"""What lasts from frame to frame, and what must not."""

import numpy as np
import pytest
from raster.scenes import BLACK, BLUE, HEIGHT, RED, WIDTH, Scene

from kinescript.raster.history import covers_canvas, needs_history
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands, effects


def dot(x, color=RED):
    return Scene().add(commands.CIRCLE, x, 30, 8, color=color)


def trailed(x):
    return Scene().add(commands.LAYER, WIDTH, HEIGHT, 0.5).extend(dot(x)).add(commands.END).list()


def test_a_frame_stays_valid_while_any_view_of_it_is_held():
    renderer = Renderer(WIDTH, HEIGHT)
    row = renderer.draw(dot(20).list())[30]
    for x in range(40, 60):
        renderer.draw(dot(x, BLUE).list())
    assert row[20].tolist() == [255, 0, 0, 255]
    assert not row[40:].any()


def test_a_recycled_frame_shows_nothing_of_its_past():
    renderer = Renderer(WIDTH, HEIGHT)
    for scene in (dot(20), Scene().add(commands.BACKGROUND, color=BLUE), dot(70), Scene()):
        assert (renderer.draw(scene.list()) == scene.pixels()).all()


def test_a_frame_cannot_be_written_to():
    with pytest.raises(ValueError, match="read-only"):
        Renderer(WIDTH, HEIGHT).draw(dot(20).list())[0, 0] = 0


def test_a_kept_canvas_is_drawn_over_even_if_its_scene_started_afresh():
    first = Scene().add(commands.BACKGROUND, color=BLACK).extend(dot(20))
    renderer = Renderer(WIDTH, HEIGHT, keep=True)
    renderer.draw(first.list())
    renderer.advance(dot(50).list())
    assert (renderer.draw(dot(80).list()) == first.extend(dot(50)).extend(dot(80)).pixels()).all()


@pytest.mark.parametrize("fade", [(commands.BACKGROUND,), (commands.RECT, 0, 0, WIDTH, HEIGHT)])
def test_a_fade_reaches_the_exact_background(fade):
    renderer = Renderer(WIDTH, HEIGHT, keep=True)
    renderer.draw(dot(20).list())
    scene = Scene().add(*fade, color=(0.2, 0.4, 0.6, 0.02)).list()
    for _ in range(500):
        renderer.advance(scene)
    assert (renderer.draw(scene) == [51, 102, 153, 255]).all()


@pytest.mark.parametrize("effect", [False, True])
def test_a_backdrop_painted_first_looks_like_one_put_behind(effect):
    scene = Scene().add(commands.RECT, 3.5, 2, 90, 60, color=(0, 1, 0, 0.3)).extend(dot(20))
    scene.add(commands.GROUP, opacity=0.5).extend(dot(26, BLUE)).add(commands.END)
    scene.add(commands.CLIP, 0, 0, 61.5, 70, 9).add(commands.CIRCLE, 60, 40, 30, color=(1, 1, 0, 0.6)).add(commands.END)
    if effect:
        scene.add(commands.EFFECT, 2, option=effects.BLUR)
    first = scene.pixels(background=(0.2, 0.4, 0.6, 1))
    behind = scene.add(commands.BLEND, option=1).pixels(background=(0.2, 0.4, 0.6, 1))
    assert abs(first - behind).max() <= 1


@pytest.mark.parametrize("background", [None, (0.2, 0.4, 0.6, 1)])
@pytest.mark.parametrize("mode", range(len(commands.BLEND_MODES)))
def test_tiles_that_are_constant_along_y_look_like_any_others(mode, background):
    def bars(turn):  # A rectangle that is turned at all makes no such tiles.
        scene = Scene().add(commands.BLEND, option=mode)
        for x, width, color in [(3.3, 40, RED), (9.5, 1, BLUE), (30.2, 69, (0, 1, 0, 0.5)), (-5, 200, (1, 1, 0, 0.2))]:
            scene.add(commands.RECT, x, -10, width, 200, 0, turn, color=color)
        return scene.extend(dot(40)).pixels(background=background)

    assert abs(bars(0) - bars(1e-9)).max() <= 1


def test_a_trail_halves_in_its_half_life_and_ends_with_its_layer():
    renderer = Renderer(WIDTH, HEIGHT)
    renderer.draw(trailed(20))
    renderer.advance(trailed(50), 0.5)
    assert renderer.draw(trailed(80), 0.5)[30, [20, 50, 80], 3].tolist() == [64, 128, 255]
    assert renderer.snapshot().nbytes
    renderer.draw(Scene().list())
    assert not renderer.snapshot().nbytes


def test_a_snapshot_can_be_restored_again_and_again():
    renderer = Renderer(WIDTH, HEIGHT, keep=True)
    renderer.draw(trailed(20))
    snapshot = renderer.snapshot()
    expected = renderer.draw(trailed(50), 0.1)
    for _ in range(2):
        renderer.restore(snapshot)
        assert (renderer.draw(trailed(50), 0.1) == expected).all()
    renderer.restore(None)
    assert not renderer.draw(Scene().list()).any()
    # The canvas counts whole, and a trail only by the tiles that it touches.
    assert snapshot.nbytes > renderer.snapshot().nbytes >= WIDTH * HEIGHT * 16


def test_only_the_first_moment_of_a_mean_is_kept():
    renderer = Renderer(WIDTH, HEIGHT, keep=True)
    mean = renderer.draw_mean([dot(20).list(), dot(50).list()])
    assert mean[30, [20, 50]].tolist() == [[255, 0, 0, 128]] * 2
    assert renderer.draw(Scene().list())[30, [20, 50], 3].tolist() == [255, 0]


def test_the_number_of_threads_changes_nothing():
    random, scene = np.random.default_rng(1), Scene()
    for index in range(400):
        x, y, color = *random.uniform(0, 600, 2), random.random(4)
        scene.add(commands.ENTER, x, y).add(commands.ROTATE, index % 2)
        scene.add(
            [commands.GROUP, commands.CLIP, commands.SHADOW][index % 3],
            0,
            0,
            6 + index % 40,
            30,
            opacity=0.8,
            color=color,
        )
        scene.add(commands.RECT, 0, 0, 30, 30, 4).add(commands.CIRCLE, 9, 9, index % 15, color=color)
        scene.add(commands.POLYGON, 0, 0, 1, numbers=random.uniform(5, 25, 10), width=index % 2, color=color)
        scene.add(commands.END).add(commands.LEAVE)
    one = scene.pixels(640, 600, threads=1)
    assert all((scene.pixels(640, 600, threads=count) == one).all() for count in (2, 7))


@pytest.mark.parametrize(
    ("scene", "covers"),
    [
        (Scene().add(commands.ENTER).add(commands.CLEAR), True),
        (dot(1).add(commands.BACKGROUND), True),
        (
            Scene()
            .add(commands.LINEAR_GRADIENT, numbers=[0, *RED])
            .add(commands.BACKGROUND, flags=commands.HAS_GRADIENT),
            True,
        ),
        (
            Scene()
            .add(commands.LINEAR_GRADIENT, numbers=[0] * 5)
            .add(commands.BACKGROUND, flags=commands.HAS_GRADIENT),
            False,
        ),
        (Scene().add(commands.BACKGROUND, opacity=0.99), False),
        (Scene().add(commands.BLEND, option=1).add(commands.BACKGROUND), False),
        (Scene().add(commands.CLIP, 0, 0, 9, 9).add(commands.CLEAR).add(commands.END), False),
        (Scene(), False),
    ],
)
def test_covers_canvas(scene, covers):
    assert covers_canvas(scene.list()) == covers


def test_needs_history():
    assert needs_history(trailed(1))
    assert not needs_history(Scene().add(commands.LAYER, 9, 9).add(commands.END).list())
