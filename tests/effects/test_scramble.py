"""Scramble, against a model that works on whole pictures of bytes, and as a history that every host must keep."""

import numpy as np
import pytest
from PIL import Image

import kinescript as ks
from kinescript.export.svg import svg_still
from kinescript.raster.effects.rearrangements import BYTE_SHIFTS
from kinescript.studio.worker.pictures import same_picture

WIDTH, HEIGHT = 75, 53
SCENE = """draw::rect(5 + 9 * $FRAME_INDEX, 0, 30, 53, "#33ccff") draw::rect(0, 7 * $FRAME_INDEX, 75, 11, "#ff000066")
    for i in 0..40 { draw::rect(i * 29 % 73, i * 17 % 51, 3, 2, color::rgb(i % 2, i % 6 / 5, i % 4 / 3)) }"""
TRAILS = f'{SCENE} effect::scramble(type: 27, refresh_color: "#00003320")'


def play(source, **options):
    return ks.compile(source).play(**{"size": (WIDTH, HEIGHT), "fps": 60, "transparent": True, **options})


def premultiply(pixels):
    return np.dstack([(pixels[..., :3].astype(int) * pixels[..., 3:] * 2 + 255) // 510, pixels[..., 3]])


def unpremultiply(pixels):
    alpha = np.maximum(pixels[..., 3:], 1)
    return np.dstack([np.minimum((pixels[..., :3] * 510 + alpha) // (2 * alpha), 255), pixels[..., 3]])


def over(source, beneath):
    return source + beneath * (256 - source[..., 3:]) // 256


def shift_bytes(pixels, offsets, rows):
    source, result = np.pad(pixels.ravel(), 400), pixels.reshape(-1, 4).copy()
    moving = np.arange(WIDTH - 1, WIDTH * (HEIGHT - rows))
    result[moving] = source[400 + 4 * (moving[:, None] + WIDTH - 1) + offsets]
    return result.reshape(pixels.shape)


def sources():
    """For each type, where red, green, blue and alpha come from, as complex numbers; or just one for all four."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    z, c = x + 1j * y, complex(WIDTH - 1, HEIGHT - 1) / 2
    p, lx, ly, even = z - c, x % 16, y % 16, (x // 16 + y // 16) % 2 == 0
    g, tile = np.exp(-(abs(p) ** 2) / (0.35 * HEIGHT) ** 2), z - lx - 1j * ly
    n = (1664525 * (x // 16) + 1013904223 * (y // 16) + 2246822519) % 2**32
    n ^= n >> 16
    return {
        18: (z + 3, z, z - 3, z),
        19: z + np.where(y % 2, -4, 4),
        20: z + np.where(even, 4 + 4j, -4 - 4j),
        21: (z + 3j, z, z - 3j, z),
        22: (z + 4, z - 2 + 3j, z - 2 - 3j, z),
        23: (c + 0.96 * p, z, c + 1.04 * p, z),
        25: z + 6 * np.sin(0.08 * y),
        26: z + 6j * np.sin(0.08 * x),
        27: z + 6 * np.sin(0.08 * y) + 6j * np.sin(0.06 * x + 0.8),
        28: c + 0.96 * p,
        29: c + 1.04 * p,
        30: c + p * np.exp(-1j * (0.035 + 0.04 * g)),
        31: c + p * np.exp(1j * (0.035 + 0.04 * g)),
        32: z + 4 * np.sin(0.1 * abs(p)) * p / np.maximum(abs(p), 1),
        33: c + (1 + 0.12 * g) * p,
        34: c + (1 - 0.12 * g) * p,
        35: tile + np.where(even, ly + 1j * (15 - lx), 15 - ly + 1j * lx),
        36: tile + np.where(even, 15 - lx + 1j * ly, lx + 1j * (15 - ly)),
        37: 8 * (x // 8) + 8j * (y // 8) + 4 + 4j,
        38: z + (13 * (y // 8) + 5) % 17 - 8,
        39: z + n % 17 - 8 + 1j * ((n >> 8) % 17 - 8),
        40: z - 4 * np.sign(p.real) - 4j * np.sign(p.imag),
    }


SOURCES = sources()


def rearrange(pixels, type_):
    if type_ <= 17:
        return shift_bytes(pixels, *BYTE_SHIFTS[type_])
    if type_ == 24:
        return pixels[..., [1, 2, 0, 3]]
    points = np.moveaxis(np.broadcast_to(SOURCES[type_], (4, HEIGHT, WIDTH)), 0, 2) + 0.5 + 0.5j
    return pixels[points.imag.clip(0, HEIGHT - 1).astype(int), points.real.clip(0, WIDTH - 1).astype(int), range(4)]


@pytest.fixture(scope="module")
def scenes():
    player = play(SCENE)
    return [premultiply(player.step().pixels) for _ in range(4)]


def assert_follows_the_model(scenes, type_, fps, refreshes):
    player, history = play(f'{SCENE} effect::scramble({type_}, "#00ff0020")', fps=fps), 0 * scenes[0]
    for scene, count in zip(scenes, refreshes, strict=True):
        for _ in range(count):
            history = over(np.array([0, 32, 0, 32]), history)
        history = premultiply(rearrange(unpremultiply(over(scene, history)), type_))
        assert (premultiply(player.step().pixels) == history).all()


@pytest.mark.parametrize("type_", range(1, 41))
def test_each_type(scenes, type_):
    assert_follows_the_model(scenes, type_, 60, [1] * 4)


@pytest.mark.parametrize(("fps", "refreshes"), [(24, [2, 3, 2, 3]), (120, [0, 1, 0, 1]), (10, [6] * 4)])
def test_it_refreshes_sixty_times_a_second(scenes, fps, refreshes):
    assert_follows_the_model(scenes, 18, fps, refreshes)


@pytest.mark.parametrize("type_", ["0", "41", "1.5", "$FRAME_INDEX"])
def test_other_types_are_errors(type_):
    with pytest.raises(ks.ScriptError, match="`type`"):
        play(f"effect::scramble({type_})").step()


def test_a_vast_canvas_is_refused():
    with pytest.raises(ks.ScriptError, match="at most 67,108,864 pixels"):
        play("effect::scramble(30)", size=(10_000, 10_000), scale=0.01).step().pixels  # noqa: B018


def frame_of(source, index, **options):
    player = play(source, **options)
    return [player.step().pixels for _ in range(index + 1)][-1]


@pytest.mark.parametrize(
    "source",
    [
        f"effect::scramble(3) {TRAILS}",
        f"render {{ {TRAILS} }}",
        f"render {{ draw::clear() {TRAILS} }}",
        f"draw layer(drawable {{ {TRAILS} }})",
        f"{TRAILS} if $FRAME_INDEX < 5 {{ effect::filter::invert() }}",
    ],
)
def test_only_the_last_call_and_the_frames_own_shapes_count(source):
    assert (frame_of(source, 5) == frame_of(TRAILS, 5)).all()


@pytest.mark.parametrize("effect", ["", "effect::filter::brightness(1)", "effect::bloom(intensity: 0.0001)"])
def test_the_background_lies_behind_the_history(effect):
    alone = premultiply(frame_of(TRAILS, 3))
    actual = frame_of(f"{TRAILS} {effect}", 3, transparent=False, background="white")
    assert abs(actual - (alone + 255 - alone[..., 3:])).max() <= 1


def test_a_frame_without_the_call_drops_the_history():
    resumed, begun = (f"if {test} {{ {TRAILS} }}" for test in ("$FRAME_INDEX != 2", "$FRAME_INDEX > 2"))
    assert (frame_of(resumed, 4) == frame_of(begun, 4)).all()


@pytest.mark.parametrize("canvas", ["", "canvas { keep: true }"])
@pytest.mark.parametrize("options", [{}, {"motion_blur": 2}, {"scale": 1.5, "threads": 3}])
def test_seeking_gives_what_stepping_does(canvas, options):
    source = f"{canvas} {SCENE} effect::scramble(25 + $FRAME_INDEX, color::rgb(a: $FRAME_INDEX == 2 ? 1 : 0.1))"
    stepping, seeking = play(source, fps=24, **options), play(source, fps=24, **options)
    frames = [stepping.step().pixels for _ in range(6)]
    for index in (4, 2, 3, 1, 5, 0):
        assert (seeking.seek(index).pixels == frames[index]).all()


def test_an_opaque_refresh_needs_no_earlier_frame_but_leaves_a_history():
    source = """if $FRAME_INDEX == 900000000 { draw fill(red) }
        effect::scramble(24, $FRAME_INDEX > 900000000 ? "transparent" : "black")"""
    player = play(source)
    assert player.seek(900_000_000).pixels[9, 9].tolist() == [0, 0, 255, 255]
    assert player.step().pixels[9, 9].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize("type_", [3, 22, 35])
def test_distances_follow_the_scale(type_):
    source = f'{SCENE} effect::scramble({type_}, "#00000020")'
    assert (frame_of(source, 3, scale=2)[::2, ::2] == frame_of(source, 3)).all()


def test_an_edit_that_changes_nothing_keeps_the_picture():
    player = play(TRAILS)
    player.seek(3)
    for _ in range(2):
        assert (player.reload(ks.compile(f"{TRAILS} // edited")).pixels == frame_of(TRAILS, 3)).all()
    assert (player.step().pixels == frame_of(TRAILS, 4)).all()


def test_workers_draw_what_one_player_does(tmp_path):
    options = {"size": (WIDTH, HEIGHT), "fps": 60, "transparent": True}
    ks.compile(TRAILS).render(tmp_path / "%d.png", duration=0.2, workers=2, **options)
    assert (np.asarray(Image.open(tmp_path / "11.png")) == frame_of(TRAILS, 11)).all()


def test_the_studio_and_svg_see_it():
    players = [play(f"{SCENE} effect::scramble({type_})") for type_ in (18, 19)]
    one, other = (player.step() for player in players)
    assert not same_picture(one.display_list, other.display_list, keep=False)
    assert "<image" in svg_still(one, players[0])
