"""Paths whose contours overlap, text and images."""

import numpy as np
import pytest
from raster.scenes import BLUE, RED, Scene, bitmap

import kinescript as ks
from kinescript.paths.path import CLOSE, LINE_TO, MOVE, Path
from kinescript.raster import glyphs
from kinescript.raster.assets import MANY_GLYPHS
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands
from kinescript.scene.resources import GlyphPicture, GlyphRun, pack_glyph


def contours(*polygons):
    verbs = [verb for polygon in polygons for verb in (MOVE, *[LINE_TO] * (len(polygon) - 1), CLOSE)]
    return Path(np.array(verbs, np.uint8), np.concatenate(polygons).astype(float))


def square(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def filled(*polygons, flags=0):
    return Scene().add(commands.PATH, 0, 0, 1, resource=contours(*polygons), flags=flags).ink()


def test_opposite_windings_leave_no_seam():
    assert (filled(square(10, 10, 40.5, 50), square(40.5, 10, 70, 50)[::-1])[10:50, 10:70] == 1).all()
    assert (filled(square(10, 10, 70, 31.5), square(10, 31.5, 70, 50)[::-1])[10:50, 10:70] == 1).all()


def test_a_doubled_contour_has_the_same_edge_or_by_even_odd_nothing():
    shape = square(10.5, 10.5, 60.5, 47.5)
    assert filled(shape, shape) == pytest.approx(filled(shape), abs=0.07)
    assert filled(shape, shape, flags=commands.EVEN_ODD).max() == 0


def test_strokes_side_by_side_in_one_pixel_add_up():
    hairpin = [(10, 20.25), (90, 20.25), (90, 20.75), (10, 20.75)]
    assert Scene().add(commands.POLYGON, 0, 0, 1, numbers=hairpin, width=0.3).ink()[20, 50] == pytest.approx(
        0.6, abs=0.04
    )


class Font:
    """Glyph 0 is a colour one; any other is a wedge."""

    def artwork(self, glyph, resolution=None):
        if glyph == 0:
            return GlyphPicture(bitmap(np.full((64, 64, 4), (0, 255, 0, 255))), 0, -1, 1, 1)
        return contours([(0, 0), (0.3, -0.7), (0.6, 0.1 / glyph)])

    def is_steady(self, glyph):
        return True


def word(*numbers, count=0):
    """Padded to `count` glyphs with some that are out of sight."""
    placed = [pack_glyph(number, index * 0.7, 0) for index, number in enumerate(numbers)]
    return GlyphRun(b"".join(placed) + pack_glyph(1, 1000, 0) * count, Font())


@pytest.mark.parametrize("size", [9, 16.3, 40, 200])
def test_masks_look_like_outlines_and_move_as_smoothly(size):
    for step in range(11):
        text = word(1, 2, 1 << 30, count=MANY_GLYPHS)
        masked, drawn = (  # Text that is turned at all is drawn from outlines.
            Scene()
            .add(commands.ROTATE, turn)
            .add(commands.TEXT, 10 + step / 10, 45 + step / 7, size, 1, resource=text)
            .ink()
            for turn in (0, 1e-9)
        )
        assert masked == pytest.approx(drawn, abs=0.08)
        for place in np.indices(drawn.shape):
            assert np.average(place, weights=masked) == pytest.approx(np.average(place, weights=drawn), abs=0.03)


@pytest.mark.parametrize(("weight", "masks"), [(700, 2), (635, 0)])
def test_a_title_at_a_passing_weight_makes_no_masks(monkeypatch, weight, masks):
    made, add_mask = [], glyphs.add_mask
    monkeypatch.setattr(glyphs, "add_mask", lambda *arguments: made.append(add_mask(*arguments)))
    player = ks.compile(f'draw::text("Hi", 10, 60, size: 64, weight: {weight})').play(size=(200, 150), transparent=True)
    assert player.step().pixels[:, :, 3].max() == 255
    assert len(made) == masks


def test_pixels_do_not_depend_on_what_is_cached(monkeypatch):
    monkeypatch.setattr(glyphs, "BUDGET", 12_000)
    renderer = Renderer(100, 75)
    for numbers in [(1, 2), (3, 4), (1, 5), range(1, 9), (1, 2)]:
        scene = Scene().add(commands.TEXT, 3.3, 40.4, 16, 1, resource=word(*numbers, count=MANY_GLYPHS))
        assert (renderer.draw(scene.list()) == scene.pixels()).all()


def test_a_colour_glyph_keeps_its_colour_beside_a_gradient():
    scene = Scene().add(commands.LINEAR_GRADIENT, 0, 0, 1, 0, numbers=[0, *RED, 1, *BLUE])
    pixels = scene.add(commands.TEXT, 10, 50, 30, 1, resource=word(1, 0), flags=commands.HAS_GRADIENT).pixels()
    assert pixels[45, [19, 45]].tolist() == [[0, 0, 255, 255], [0, 255, 0, 255]]


NOISE = np.dstack([np.random.default_rng(0).integers(0, 256, (40, 50, 3)), np.full((40, 50), 255)])


def test_an_image_at_its_own_size_is_exact_whichever_way_it_faces():
    image = bitmap(NOISE)
    assert (Scene().add(commands.IMAGE, 7, 9, 50, 40, resource=image).pixels()[9:49, 7:57] == NOISE).all()
    assert (
        Scene().add(commands.IMAGE, 57, 49, -50, -40, resource=image).pixels()[9:49, 7:57] == NOISE[::-1, ::-1]
    ).all()
    turned = Scene().add(commands.ROTATE, np.pi / 2).add(commands.IMAGE, 0, -40, 50, 40, resource=image)
    assert (turned.pixels()[:50, :40] == np.rot90(NOISE, -1)).all()


@pytest.mark.parametrize("size", [(70, 70), (33, 61), (90, 7)])
def test_a_shrunk_checkerboard_is_grey(size):
    board = np.full((300, 300, 4), 255)
    board[np.indices((300, 300)).sum(0) % 2 == 0, :3] = 0
    pixels = Scene().add(commands.IMAGE, 0, 0, *size, resource=bitmap(board)).pixels()
    assert pixels[: size[1], : size[0], 0] == pytest.approx(127.5, abs=6)


@pytest.mark.parametrize("side", [13, 70])
def test_transparency_has_no_dark_edge(side):
    image = np.zeros((40, 40, 4))
    image[10:30, 10:30] = 255
    pixels = Scene().add(commands.ROTATE, 0.1).add(commands.IMAGE, 10, 0, side, side, resource=bitmap(image)).pixels()
    assert (pixels[pixels[:, :, 3] > 0][:, :3] == 255).all()
