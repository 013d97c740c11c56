"""Blending, groups, clips, masks, shadows and layers."""

import numpy as np
import pytest
from raster.scenes import BLACK, BLUE, RED, WHITE, Scene
from scipy.ndimage import gaussian_filter, shift

from kinescript.scene import commands, effects

UNDER, OVER = np.array([0.8, 0.4, 0.2]), np.array([0.5, 0.9, 0.1])
MIXES = {
    "alpha": (UNDER + OVER) / 2,
    "additive": np.minimum(UNDER + OVER / 2, 1),
    "multiply": UNDER * (1 + OVER) / 2,
    "screen": UNDER + (1 - UNDER) * OVER / 2,
}


@pytest.mark.parametrize("mode", commands.BLEND_MODES)
@pytest.mark.parametrize(
    "shape", [(commands.CIRCLE, 40, 40, 5), (commands.CIRCLE, 40, 40, 35), (commands.RECT, 36, 36, 9, 9)]
)
def test_blend_modes(mode, shape):
    scene = (
        Scene().add(commands.BACKGROUND, color=(*UNDER, 1)).add(commands.BLEND, option=commands.BLEND_MODES.index(mode))
    )
    assert scene.add(*shape, color=(*OVER, 0.5)).pixels()[40, 40, :3] == pytest.approx(MIXES[mode] * 255, abs=0.6)


def test_leave_restores_the_transform_and_the_blend_mode():
    scene = (
        Scene().add(commands.ENTER, 10, 0).add(commands.PUSH).add(commands.SCALE, 3, 3).add(commands.BLEND, option=1)
    )
    scene.add(commands.RESET).add(commands.RECT, 0, 0, 5, 5, color=RED).add(commands.LEAVE).add(
        commands.RECT, 12, 0, 5, 5, color=BLUE
    )
    pixels = scene.pixels()
    assert pixels[2, [9, 10, 13, 17]].tolist() == [[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]]


def test_groups_nest_and_hide_their_overlaps():
    scene = Scene().add(commands.GROUP, opacity=0.5).add(commands.RECT, 0, 0, 60, 60, color=RED)
    scene.add(commands.GROUP, opacity=0.5).add(commands.RECT, 40, 0, 60, 60, color=BLUE).add(commands.END).add(
        commands.END
    )
    pixels = scene.add(commands.RECT, 0, 50, 9, 9).pixels()
    assert pixels[20, [20, 50, 80]] == pytest.approx(
        np.array([[255, 0, 0, 128], [128, 0, 128, 128], [0, 0, 255, 64]]), abs=1
    )
    assert pixels[55, 5].tolist() == [255] * 4


@pytest.mark.parametrize(("angle", "radius"), [(0, 0), (0, 14), (0.4, 0), (0.4, 14)])
def test_a_clip_has_the_edge_of_its_shape_however_much_is_drawn_in_it(angle, radius):
    def placed():
        return Scene().add(commands.TRANSLATE, 20.3, 5.6).add(commands.ROTATE, angle)

    clipped = placed().add(commands.CLIP, 0, 0, 60, 45, radius)
    for _ in range(3):
        clipped.add(commands.BACKGROUND)
    assert clipped.add(commands.END).ink() == pytest.approx(
        placed().add(commands.RECT, 0, 0, 60, 45, radius).ink(), abs=0.005
    )


def test_shapes_in_a_clip_blend_with_what_is_under_it():
    scene = (
        Scene().add(commands.BACKGROUND, color=RED).add(commands.CLIP, 0, 0, 50, 50, 9).add(commands.BLEND, option=1)
    )
    pixels = scene.add(commands.BACKGROUND, color=BLUE).add(commands.END).pixels()
    assert pixels[25, [25, 60], :3].tolist() == [[255, 0, 255], [255, 0, 0]]


def test_clear_empties_only_its_group():
    scene = (
        Scene()
        .add(commands.BACKGROUND, color=RED)
        .add(commands.GROUP)
        .add(commands.BACKGROUND)
        .add(commands.CLEAR)
        .add(commands.END)
    )
    assert (scene.pixels() == [255, 0, 0, 255]).all()
    assert not scene.add(commands.CLEAR).pixels().any()


def test_a_mask_multiplies_by_its_matte():
    content, matte = Scene().add(commands.CIRCLE, 40, 40, 38), Scene().add(commands.RECT, 30.5, 10, 69, 40, opacity=0.5)
    masked = Scene().add(commands.MASK).extend(content).add(commands.MATTE).extend(matte).add(commands.END)
    assert masked.ink() == pytest.approx(content.ink() * matte.ink(), abs=0.006)


@pytest.mark.parametrize(
    "content",
    [
        Scene().add(commands.RECT, 25, 20, 45, 30),
        Scene().add(commands.RECT, 25.5, 20, 45, 30, 8).add(commands.CIRCLE, 45, 35, 5),
        Scene().add(commands.CIRCLE, 50, 35, 15),
        Scene()
        .add(commands.ENTER, 25, 20)
        .add(commands.CLIP, 0, 0, 45, 30, 8)
        .add(commands.RECT, 0, 0, 45, 30)
        .add(commands.END)
        .add(commands.LEAVE),
        Scene().add(commands.RECT, 25, 20, 45, 30, 8).add(commands.CIRCLE, 70, 20, 9),
        Scene().add(commands.LINE, 20, 20, 70, 50, width=6, opacity=0.5),
    ],
)
def test_a_shadow_is_the_blurred_silhouette(content):
    ink = content.ink()
    shadow = 0.8 * shift(gaussian_filter(ink, 3, mode="constant"), (4.25, -2.5), order=1)
    scene = Scene().add(commands.SHADOW, -2.5, 4.25, 6, color=(0, 0, 0, 0.8)).extend(content).add(commands.END)
    assert scene.ink() == pytest.approx(ink + shadow * (1 - ink), abs=0.025)


def test_a_shape_off_the_canvas_casts_its_shadow_onto_it():
    scene = Scene().add(commands.SHADOW, 60, 0, 2, color=BLACK).add(commands.ELLIPSE, -30, 30, 20, 10).add(commands.END)
    assert scene.ink()[30, 30] == 1


def test_an_effect_applies_to_its_layer_alone():
    scene = Scene().add(commands.RECT, 0, 0, 10, 10).add(commands.LAYER, 100, 75).add(commands.RECT, 40, 30, 20, 20)
    ink = scene.add(commands.EFFECT, 3, option=effects.BLUR).add(commands.END).ink()
    expected = gaussian_filter(Scene().add(commands.RECT, 40, 30, 20, 20).ink(), 3)
    expected[:10, :10] = 1
    assert ink == pytest.approx(expected, abs=0.02)


def test_the_backdrop_is_behind_the_picture():
    pixels = Scene().add(commands.RECT, 0, 0, 40.5, 40, color=(0, 0, 0, 0.5)).pixels(background=WHITE)
    assert pixels[5, [5, 40, 90]] == pytest.approx(np.array([[128] * 3 + [255], [191] * 3 + [255], [255] * 4]), abs=1)


def test_skipping_what_opaque_shapes_hide_changes_nothing():
    random, shapes = np.random.default_rng(2), Scene()
    for index in range(300):
        x, y, width, height = random.uniform(-50, 300, 4)
        kind, color = commands.RECT if index % 3 else commands.CIRCLE, (*random.random(3), min(random.uniform(0, 4), 1))
        shapes.add(kind, x, y, width / 2, height / 2, index % 2 * 25, color=color)
    # No shape inside a clip is an occluder.
    within_a_clip = Scene().add(commands.CLIP, 0, 0, 320, 320).extend(shapes).add(commands.END)
    assert (shapes.pixels(320, 320) == within_a_clip.pixels(320, 320)).all()
