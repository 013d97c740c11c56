"""Each effect against its formula, written with NumPy and SciPy."""

import math

import numpy as np
import pytest
from scipy import ndimage

from kinescript.raster import effects
from kinescript.raster.abi.bands import TileForm, fills_size
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.chain import FilterChain
from kinescript.raster.effects.cells import PATTERNS
from kinescript.raster.effects.table import EFFECTS
from kinescript.raster.passes import RenderContext, ScenePasses
from kinescript.raster.retained import RetainedBands
from kinescript.scene import effects as kinds
from kinescript.scene.commands import COMMAND
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import Bitmap

UNIT = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
HEIGHT, WIDTH = 61, 83
YS, XS = np.mgrid[:HEIGHT, :WIDTH] + 0.5
TYPICAL = {
    kinds.BLUR: (5,),
    kinds.BLOOM: (0.2, 1.5, 4),
    kinds.VIGNETTE: (40, 30, 30, 0.5, 0.7),
    kinds.SCANLINES: (5, 0.5, 0.3),
    kinds.POSTERIZE: (4,),
    kinds.MOSAIC: (6.5, 6.5, 1),
    kinds.DISPLACE: (5, WIDTH, HEIGHT),
    kinds.CHROMATIC_ABERRATION: (3.3, 0.7),
    kinds.KALEIDOSCOPE: (40, 30, 6, 2, 0.2, 30),
    kinds.MIRROR_X: (30.3,),
    kinds.MIRROR_Y: (20.2,),
    kinds.SWIRL: (40, 30, 25, 2),
    kinds.RIPPLE: (40, 30, 15, 4, 0.3),
} | dict.fromkeys(PATTERNS, (7.3, 9.1, 1, 0.2, WIDTH, HEIGHT))
MAP = Bitmap(np.random.default_rng(2).integers(0, 256, (5, 7, 4), np.uint8) | np.uint8([0, 0, 0, 255]), True)


def rows(option, *values):
    row = np.zeros(1, COMMAND)
    row["option"], row["values"][0, : len(values)] = option, values
    return row


def noise(height=HEIGHT, width=WIDTH):
    surface = np.random.default_rng(1).random((4, height, width), np.float32)
    surface[:3] *= surface[3]
    return surface


def stored(surface):
    """Planes as the rasteriser's bands. A tile of one colour is flat, as it would be had it been painted."""
    _, height, width = surface.shape
    bands, tiles, store = tiles_in(height), tiles_in(width), RetainedBands(width, height)
    padded = np.pad(surface, ((0, 0), (0, -height % TILE), (0, -width % TILE)), constant_values=9)
    columns = padded.reshape(4, bands, TILE, tiles, TILE).transpose(1, 3, 4, 0, 2)
    corners = columns[:, :, 0, :, 0]
    flat = (columns == corners[:, :, None, :, None]).all(axis=(2, 3, 4))[..., None]
    forms = np.where(flat, TileForm.FLAT, TileForm.MATERIALISED).astype(np.int32).view(np.float32)
    fills = np.pad(np.concatenate([corners * flat, ~flat, forms], axis=2), ((0, 0), (0, -tiles % TILE), (0, 0)))
    memory, start = store.memory.view(np.float32).reshape(bands, -1), fills_size(tiles) // 4
    memory[:, :start] = fills.reshape(bands, -1, TILE, 6).swapaxes(2, 3).reshape(bands, -1)
    memory[:, start : start + columns[0].size] = np.where(flat[..., None, None], np.nan, columns).reshape(bands, -1)
    return store


def after(option, *values, surface=None, matrix=UNIT, threads=1, window=None):
    surface = noise() if surface is None else surface
    _, height, width = surface.shape
    context, store = RenderContext(width, height, threads), stored(surface)
    coarse = ScenePasses(context, DisplayList(np.zeros(0, COMMAND), np.empty(0), []), math.inf, {}, 0).bin(UNIT)
    left, top, right, bottom = window = window or (0, 0, width, height)
    chain = FilterChain(context.fine, context.scratch, coarse, window, retained=store.address)
    effects.apply(rows(option, *values), chain, matrix, [MAP])
    chain.sweep(result := np.empty((4, bottom - top, right - left), np.float32))
    return result


def smoothstep(low, high, value):
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def sampled(surface, xs, ys):
    at = [ys - 0.5, xs - 0.5]
    return np.array([ndimage.map_coordinates(plane, at, order=1, mode="grid-constant") for plane in surface])


def polar(x, y):
    return np.hypot(XS - x, YS - y), np.arctan2(YS - y, XS - x)


def reference_blur(planes, sigma):
    return ndimage.gaussian_filter(planes, (0, sigma, sigma), mode="constant", truncate=5)


def worst(actual, expected):
    return np.abs(actual - expected).max()


@pytest.mark.parametrize("sigma", [0.3, 0.7, 1, 2.27, 2.29, 2.89, 2.91, 4.4, 6, 9, 17, 40, 90])
@pytest.mark.parametrize("shift", [0, 1, 3])
def test_blur_keeps_weight_and_place_and_has_its_sigma(sigma, shift):
    side, middle = int(12 * sigma) + 24, int(6 * sigma) + 10 + shift
    dot = np.zeros((4, side, side), np.float32)
    dot[:, middle, middle] = 1
    dot = after(kinds.BLUR, sigma, surface=dot)
    for profile in (dot[0].sum(axis=0, dtype=float), dot[0].sum(axis=1, dtype=float)):
        away = np.arange(side) - middle
        assert profile.sum() == pytest.approx(1, abs=1e-4)
        assert profile @ away == pytest.approx(0, abs=1e-3)
        assert math.sqrt(profile @ away**2) == pytest.approx(sigma, rel=0.002)


@pytest.mark.parametrize("sigma", [1, 2, 2.27, 2.29, 2.89, 2.91, 3.5, 4.5, 4.75, 5.81, 9.6, 11.7, 20, 23.3, 100])
@pytest.mark.parametrize("size", [(1, 1), (2, 7), (61, 83), (128, 96)])
def test_blur_is_gaussian_up_to_the_transparent_edge(sigma, size):
    blocks = np.kron(noise(8, 8), np.ones((16, 16), np.float32))[:, : size[0], : size[1]]
    assert worst(after(kinds.BLUR, sigma, surface=blocks), reference_blur(blocks, sigma)) < 1.5 / 255


@pytest.mark.parametrize("sigma", [0, 1.5, 6])
def test_bloom(sigma):
    surface = noise()
    brightest = surface[:3].max(axis=0)
    glow = reference_blur(surface[:3] * np.maximum(brightest - 0.3, 0) / brightest, sigma)
    expected = np.minimum(surface[:3] + 1.5 * glow, 1)
    actual = after(kinds.BLOOM, 0.3, 1.5, sigma)
    assert worst(actual[:3], expected) < 1e-3
    assert worst(actual[3], np.maximum(surface[3], expected.max(axis=0))) < 1e-3


def test_vignette():
    expected = noise()
    expected[:3] *= 1 - 0.7 * smoothstep(0.6, 1, polar(40, 25)[0] / 30)
    assert worst(after(kinds.VIGNETTE, 40, 25, 30, 0.4, 0.7), expected) < 1e-5


def test_scanlines():
    white = np.ones((4, 8, 8), np.float32)
    rows = after(kinds.SCANLINES, 5, 0.6, 0, surface=white)[0, :5, 3]
    assert np.round(rows * 255).tolist() == [240, 155, 102, 155, 240]
    expected = noise()
    expected[:3] *= 1 - 0.7 * (1 - np.cos(math.tau * (YS * math.cos(0.4) - XS * math.sin(0.4)) / 6.5)) / 2
    assert worst(after(kinds.SCANLINES, 6.5, 0.7, 0.4), expected) < 1e-4
    assert worst(after(kinds.SCANLINES, 1, 0.4, 0, surface=white)[:3], 0.8) < 1e-6


def test_posterize_works_on_straight_colour():
    surface = noise()
    assert worst(after(kinds.POSTERIZE, 4)[:3], np.round(surface[:3] / surface[3] * 3) / 3 * surface[3]) < 1e-5


def test_a_mosaic_averages_cells_and_fills_gaps():
    surface = noise(40, 60)
    means = np.kron(surface.reshape(4, 4, 10, 6, 10).mean(axis=(2, 4)), np.ones((10, 10)))
    assert worst(after(kinds.MOSAIC, 10, 10, 0, surface=surface), means) < 1e-5
    gaps = np.isin(np.arange(60) % 10, (0, 9))
    means[:, gaps[:40, None] | gaps] = [[0.5], [0], [0], [0.5]]
    assert worst(after(kinds.MOSAIC, 8, 8, 2, 0, 60, 40, 0, 1, 0, 0, 0.5, surface=surface), means) < 1e-5


def test_chromatic_aberration():
    surface, dx, dy = noise(), 3.3 * math.cos(0.7), 3.3 * math.sin(0.7)
    red, blue = sampled(surface, XS - dx, YS - dy), sampled(surface, XS + dx, YS + dy)
    expected = [red[0], surface[1], blue[2], np.max([red[3], surface[3], blue[3]], axis=0)]
    assert worst(after(kinds.CHROMATIC_ABERRATION, 3.3, 0.7), expected) < 1e-5


@pytest.mark.parametrize("middle", [0.5, 0.3, 0.777])
def test_mirror(middle):
    x, y = WIDTH * middle, HEIGHT * middle
    assert worst(after(kinds.MIRROR_X, x), sampled(noise(), x - abs(XS - x), YS)) < 1e-4
    assert worst(after(kinds.MIRROR_Y, y), sampled(noise(), XS, y - abs(YS - y))) < 1e-4


def assert_warp(actual, r, angle):
    assert worst(actual, sampled(noise(), 40 + r * np.cos(angle), 30 + r * np.sin(angle))) < 2e-4


def test_swirl_turns_clockwise():
    r, angle = polar(40, 30)
    assert_warp(after(kinds.SWIRL, 40, 30, 25, 2), r, angle - 2 * (1 - smoothstep(0, 25, r)))


def test_ripple():
    r, angle = polar(40, 30)
    wave = 4 * np.sin(math.tau * (r / 15 - 0.3)) * smoothstep(0, 15, r)
    assert_warp(after(kinds.RIPPLE, 40, 30, 15, 4, 0.3), r + wave, angle)


def test_kaleidoscope():
    r, angle = polar(40, 30)
    wedge = math.tau / 5
    folded = 0.4 + abs((angle - 0.4 + wedge / 2) % wedge - wedge / 2)
    assert_warp(after(kinds.KALEIDOSCOPE, 40, 30, 5, 1, 0.4, 30), r, folded)


@pytest.mark.parametrize(
    ("option", "amount", "expected"),
    [
        (kinds.BRIGHTNESS, 1.5, (1, 0.6, 0.3, 1)),
        (kinds.CONTRAST, 2, (1, 0.3, 0, 1)),
        (kinds.INVERT, 1, (0.2, 0.6, 0.8, 1)),
        (kinds.INVERT, 0.25, (0.65, 0.45, 0.35, 1)),
        (kinds.GRAYSCALE, 5, (0.4706, 0.4706, 0.4706, 1)),
        (kinds.SATURATE, 0.5, (0.6354, 0.4354, 0.3354, 1)),
        (kinds.SEPIA, 1, (0.6598, 0.5872, 0.4574, 1)),
        (kinds.HUE_ROTATE, math.pi, (0.1416, 0.5416, 0.7416, 1)),
        (kinds.HUE_ROTATE, math.pi / 2, (0.2, 0.5846, 0.1416, 1)),
        (kinds.OPACITY, 0.5, (0.4, 0.2, 0.1, 0.5)),
    ],
)
def test_filters_follow_css(option, amount, expected):
    half_seen = np.array([0.8, 0.4, 0.2, 1], np.float32).reshape(4, 1, 1) / 2
    assert after(option, amount, surface=half_seen).ravel() * 2 == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("option", EFFECTS)
def test_threads_and_surroundings_change_nothing(option):
    surface, values, matrix = noise(401, 603), TYPICAL.get(option, (0.6,)), (3.0, 0.0, 0.0, 3.0, 5.0, 7.0)
    padded = np.pad(surface, ((0, 0), (0, 22), (0, 38)), constant_values=9)
    actual = after(option, *values, surface=padded, matrix=matrix, threads=3, window=(0, 0, 603, 401))
    assert (actual == after(option, *values, surface=surface, matrix=matrix)).all()


@pytest.mark.parametrize("option", EFFECTS)
def test_an_effect_moves_with_its_window(option):
    smooth, values = reference_blur(noise(), 2), TYPICAL.get(option, (0.6,))
    padded = np.pad(smooth, ((0, 0), (16, 5), (32, 40)), constant_values=9)
    moved = after(
        option, *values, surface=padded, matrix=(1, 0, 0, 1, 32, 16), window=(32, 16, 32 + WIDTH, 16 + HEIGHT)
    )
    assert worst(moved, after(option, *values, surface=smooth)) < 2e-5


@pytest.mark.parametrize("option", EFFECTS)
def test_flat_tiles_give_what_their_pixels_would(option):
    blocks, values = np.kron(noise(3, 4), np.ones((64, 64), np.float32)), TYPICAL.get(option, (0.6,))
    blocks[:, :64, :128] = 0
    speckled = blocks.copy()
    speckled[3, ::TILE, ::TILE] += 1e-7
    assert worst(after(option, *values, surface=blocks), after(option, *values, surface=speckled)) < 3e-5


@pytest.mark.parametrize("option", sorted(set(TYPICAL) - {kinds.SCANLINES, kinds.MOSAIC}))
def test_effects_turn_with_their_layer(option):
    smooth = reference_blur(noise(), 2)
    turned = after(option, *TYPICAL[option], surface=np.rot90(smooth, -1, (1, 2)), matrix=(0, 1, -1, 0, HEIGHT, 0))
    assert worst(np.rot90(turned, 1, (1, 2)), after(option, *TYPICAL[option], surface=smooth)) < 5e-3


@pytest.mark.parametrize("option", EFFECTS)
def test_any_arguments_leave_valid_colours(option):
    random = np.random.default_rng(option)
    extremes = [0, 1, -1, 0.5, 7, 1e-300, -1e-9, 1e9, 1e300, -1e300]
    for _ in range(60):
        scale, shift = random.choice([1, 1, 0, -2, 1e-8, 1e8]), random.choice([0, 3.3, -1e30])
        surface, matrix = noise(*random.integers(1, 9, 2)), (scale, 0.0, 0.0, scale, shift, 0.0)
        result = after(option, *random.choice(extremes, 12), surface=surface, matrix=tuple(map(float, matrix)))
        assert -1e-6 <= result.min() <= result.max() <= 1 + 1e-5
        assert (result[:3] <= result[3] + 1e-5).all()


@pytest.mark.parametrize("option", EFFECTS)
def test_nothing_spreads_past_its_reach(option):
    values = TYPICAL.get(option, (0.6,))
    margin = effects.reach(rows(option, *values), 2)
    if margin is None:
        assert option in (kinds.KALEIDOSCOPE, kinds.MIRROR_X, kinds.MIRROR_Y, kinds.SWIRL)
        return
    square = np.pad(np.ones((4, 40, 40), np.float32), ((0, 0), (60, 60), (60, 60)))
    result = after(option, *values, surface=square, matrix=(2, 0, 0, 2, 0, 0))
    result[:, 60 - margin : 100 + margin, 60 - margin : 100 + margin] = 0
    assert result.max() < 0.5 / 255
