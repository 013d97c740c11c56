"""Effects, layers, shadows, masks and images, from script to pixels."""

import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy import ndimage

import kinescript as ks
from kinescript.library.registry import builtins

SCENE = """draw fill(color::linear_gradient(0, 0, 120, 0, [[0, "navy"], [1, "gold"]]))
    draw::rect(20, 10, 50, 45, "white") draw::circle(80, 50, 20, "tomato")"""
ARGUMENTS = {"swirl": "deg: 90", "blur": "3", "hue_rotate": "rad: 1", "displace": '"map.png"'} | dict.fromkeys(
    ("brightness", "contrast", "saturate", "opacity"), "0.5"
)


def picture(source, index=0, folder=None, **options):
    player = ks.compile(source, folder=folder).play(**{"size": (120, 80), "fps": 10, **options})
    return player.seek(index).pixels.astype(int)


def alpha(source, index=0, **options):
    return picture(source, index, transparent=True, **options)[:, :, 3]


@pytest.mark.parametrize(
    "name", [name for name in builtins() if name.startswith("effect::") and "scramble" not in name]
)
def test_an_effect_does_to_a_layer_what_it_does_to_a_frame_of_that_size(name, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "map.png")
    # A gradient's dither is tied to the canvas, and `posterize` would magnify it, so this ramp is a picture.
    scene = 'draw::grid([["navy", "gold"]], 0, 0, 120, 80, smooth: true)' + SCENE.partition("\n")[2]
    source = f"{scene} {name}({ARGUMENTS.get(name.rpartition(':')[2], '')})"
    frame = picture(source, folder=tmp_path, transparent=True)
    layered = f"draw at(33, 21, 120, 80, layer(drawable {{ {source} }}))"
    layer = picture(layered, folder=tmp_path, size=(200, 150), transparent=True)
    assert abs(frame - picture(scene, transparent=True)).max() > 20
    assert abs(layer[21:101, 33:153] - frame)[frame[:, :, 3] > 100].max() <= 2


def test_effects_apply_in_order_and_a_layers_stay_inside_it():
    dim, flip = "effect::filter::brightness(0.5)", "effect::filter::invert()"
    assert picture(f"draw fill(white) {dim} {flip}")[9, 9, 0] == pytest.approx(127.5, abs=0.5)
    assert picture(f"{flip} {dim} draw fill(white)")[9, 9, 0] == 0
    pixels = picture(f"draw fill(red) draw at(0, 0, 50, 50, layer(drawable {{ draw fill(red) {flip} }}))")
    assert [pixels[9, 9].tolist(), pixels[60, 60].tolist()] == [[0, 255, 255, 255], [255, 0, 0, 255]]


def test_frame_effects_reach_the_background():
    assert picture("effect::vignette(amount: 1)")[0, 0].tolist() == [0, 0, 0, 255]


@pytest.mark.parametrize("arguments", ["", "amount: 1, softness: 0", "x: 10, y: 70, radius: 0", "radius: 1e30"])
@pytest.mark.parametrize("scale", [1, 1.7])
def test_a_vignette_is_the_same_alone_as_among_other_effects(arguments, scale):
    source = f'draw::rect(20, 0, 50, 80, "white") draw::circle(90, 50, 20, "tomato") effect::vignette({arguments})'
    alone = picture(source, scale=scale, background="teal")
    among = picture(f"{source} effect::filter::brightness(1)", scale=scale, background="teal")
    assert abs(alone - among).max() <= 1


def test_lengths_follow_the_scale():
    square = "draw::rect(40, 20, 40, 40)"
    expected = ndimage.gaussian_filter(alpha(square, scale=2).astype(float), 8, mode="constant")
    assert abs(alpha(f"{square} effect::filter::blur(4)", scale=2) - expected).max() < 2


def test_animate_moves_an_effects_arguments():
    source = """state level = 1.0 after(0.1, fn () { animate(fcurve("M0 L1,1"), fn () { next level = 0.0 }) })
        draw fill(white) effect::filter::brightness(level)"""
    assert picture(source, 6)[9, 9, 0] == pytest.approx(127.5, abs=1)


def test_a_shadow_is_the_blurred_silhouette_beneath():
    square = alpha("draw::rect(40, 20, 30, 30)") / 255
    shade = ndimage.gaussian_filter(np.roll(square, (4, 9), (0, 1)), 5) / 2
    actual = alpha("draw at(40, 20, 30, 30, shadow(fill(red), blur: 10, x: 9, color: srgb(0, 0, 0, 0.5)))")
    assert abs(actual - 255 * (square + shade * (1 - square))).max() < 2


def test_a_mask_multiplies_by_the_shapes_alpha():
    shape = "drawable { draw::circle(60, 40, 30, blue, opacity: 0.6) }"
    assert abs(alpha(f"draw mask({shape}, fill(srgb(1, 0, 0, 0.5)))") - alpha(f"draw {shape}") / 2).max() <= 1


@pytest.mark.parametrize("fps", [10, 50])
def test_a_trail_halves_in_its_half_life(fps):
    source = "draw layer(drawable { if $FRAME_INDEX == 0 { draw fill(red) } }, trail: 0.5)"
    assert alpha(source, fps, fps=fps)[9, 9] == pytest.approx(64, abs=1)


@pytest.mark.parametrize(("fit", "box"), [("stretch", (60, 60)), ("contain", (30, 60)), ("cover", (60, 60))])
def test_an_image_fits_its_bounds(tmp_path, fit, box):
    photo = Image.new("RGB", (40, 20), "red")
    photo.paste("blue", (0, 0, 8, 20))
    photo.save(tmp_path / "é 1.png")
    pixels = picture(f'draw at(10, 10, 60, 60, image("é 1.png", fit: "{fit}"))', folder=tmp_path, transparent=True)
    assert pixels[:, :, 3].sum() == pytest.approx(255 * box[0] * box[1], rel=0.01)
    assert pixels[40, 13].tolist() == ([255, 0, 0, 255] if fit == "cover" else [0, 0, 255, 255])


def test_a_bitmap_is_a_value_and_measures_as_its_size(tmp_path):
    Image.new("RGB", (40, 20), "red").save(tmp_path / "a.png")
    source = """prop photo = asset::bitmap(id: "a.png") show(measure(0, 0, image(photo)))
        draw::image(asset: photo, x: 5, y: 5, width: 10, height: 10, opacity: 0.2)"""
    assert ks.compile(source, folder=tmp_path).play().step().shown == ["{width: 40, height: 20}"]
    assert alpha(source, folder=tmp_path)[9, 9] == 51


def test_the_generative_loop_closes():
    player = ks.load(Path(__file__).parents[2] / "examples" / "generative_loop.kine").play(scale=0.2, fps=1)
    first, middle, again = (player.seek(index).pixels.astype(int) for index in (0, 3, 6))
    assert abs(first - again).max() <= 1 < abs(first - middle).mean()


@pytest.mark.parametrize("content", ['draw fill("red")', "draw::circle(5, 5, 3)"])
@pytest.mark.parametrize("average", ["true", "false"])
def test_coloured_gaps_fill_a_layer_and_stay_inside_it(content, average):
    source = f'{content} effect::pixelate(size: 8, gap: 2, gap_color: "blue", average: {average})'
    layer = picture(f"draw at(33, 21, 60, 40, layer(drawable {{ {source} }}))", transparent=True)
    assert abs(layer[21:61, 33:93] - picture(source, size=(60, 40), transparent=True)).max() <= 1
    assert (layer[21, 33:93] == (0, 0, 255, 255)).all()
    layer[21:61, 33:93] = 0
    assert not layer[:, :, 3].any()


@pytest.mark.parametrize("color", ["white", "#4080c0"])
def test_chromatic_aberration_leaves_a_plain_background_alone(color):
    canvas = f'canvas {{ background: "{color}" }}\n'
    assert (picture(canvas + "effect::chromatic_aberration(deg: 30)") == picture(canvas)).all()


def test_chromatic_aberration_shows_the_background_where_a_channel_has_moved_away():
    row = picture('canvas { background: "#4080c0" } draw fill("white") effect::chromatic_aberration()')[40]
    assert row[[0, 60, -1], :3].tolist() == [[0x40, 255, 255], [255, 255, 255], [255, 255, 0xC0]]


def test_an_effect_does_not_thicken_a_translucent_background():
    canvas = 'canvas { background: "#ff000080" }\n'
    assert (picture(canvas + "effect::filter::brightness(1)") == picture(canvas)).all()


@pytest.mark.parametrize("blur", [0, 1.6, 5, 6, 12, 50])
@pytest.mark.parametrize(("x", "y"), [(0.5, -0.25), (-7.75, 8), (24, -23.5), (-57.25, 31)])
def test_a_shadow_lies_at_its_offset_whatever_its_blur(blur, x, y):
    shape, size = "draw::polygon([[70, 30], [110, 45], [80, 70]], red)", (171, 123)
    cast = alpha(shape, size=size) / 255
    shade = ndimage.gaussian_filter(np.pad(cast, 99), blur / 2)
    shade = ndimage.shift(shade, (y, x), order=1 if blur < 2 else 3)[99:-99, 99:-99]
    source = f"draw shadow(drawable {{ {shape} }}, blur: {blur}, x: {x}, y: {y}, color: blue)"
    pixels = picture(source, size=size, background="black")
    assert abs(pixels[..., 2] - 255 * shade * (1 - cast)).max() < 2
    assert abs(pixels[..., 0] - 255 * cast).max() <= 1


@pytest.mark.parametrize("radius", [1, 2.91, 5.81, 11.61, 23.21, 60])
def test_a_blurred_line_does_not_shimmer_as_it_moves(radius):
    source = f"draw::rect(200 + $FRAME_INDEX, 0, {math.ceil(radius)}, 600) effect::filter::blur({radius})"
    player = ks.compile(source).play(size=(451, 600), background="black")
    rows = np.array([player.step().pixels[300, index : index + 400, 0] for index in range(16)])
    assert np.ptp(rows, axis=0).max() <= 2 < rows.max() / 30


CHAINS = [
    "effect::filter::blur(1.5) effect::filter::blur(6) effect::filter::invert()",
    "effect::bloom(0.2, radius: 2) effect::bloom(0.2) effect::chromatic_aberration() effect::scanlines()",
    "effect::ripple() effect::pixelate(gap: 1) effect::swirl(deg: 40) effect::filter::opacity(0.6) effect::vignette()",
    "effect::filter::hue_rotate(rad: floor($FRAME_INDEX / 2)) effect::vignette(amount: floor($FRAME_INDEX / 3) / 2)",
]
MOVING = 'draw::rect(20, 10, 250, 45, "white") draw::circle(80 + 30 * $FRAME_INDEX, 150, 70, "tomato")'


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("background", ["teal", "#ff000080"])
def test_a_chain_depends_on_neither_threads_nor_earlier_frames(chain, background):
    options = {"size": (803, 451), "background": background}
    player = ks.compile(f"{MOVING} {chain}").play(fps=10, threads=3, **options)
    for index in range(5):
        assert (player.step().pixels == picture(f"{MOVING} {chain}", index, threads=1, **options)).all()


@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_is_the_same_whether_or_not_the_bands_hold_alpha(chain):
    options = {"size": (403, 251), "background": "teal"}
    mixing = f'{MOVING} gfx::blend("multiply") draw::rect(0, 0, 1, 1, "black", opacity: 0.001) {chain}'
    assert abs(picture(f"{MOVING} {chain}", **options) - picture(mixing, **options)).max() <= 1


@pytest.mark.parametrize("chain", CHAINS[:3])
def test_effects_leave_no_mark_on_a_kept_canvas(chain):
    once = f"canvas {{ keep: true }} if $FRAME_INDEX == 0 {{ {SCENE} }} {chain}"
    assert abs(picture(once, 3) - picture(f"{SCENE} {chain}", 3)).max() <= 1


def test_a_displacement_map_is_read_as_stored_while_its_picture_is_converted(tmp_path):
    linear = PngInfo()
    linear.add(b"gAMA", (100_000).to_bytes(4))
    Image.new("RGB", (4, 4), (60, 128, 0)).save(tmp_path / "plain.png")
    Image.new("RGB", (4, 4), (60, 128, 0)).save(tmp_path / "linear.png", pnginfo=linear)
    scene = f'{SCENE} draw::image("linear.png", 0, 60, 40, 20)'
    plain, tagged = (picture(f'{scene} effect::displace("{name}.png")', 0, tmp_path) for name in ("plain", "linear"))
    assert (tagged == plain).all()
    assert tagged[70, 30, :3] == pytest.approx((133, 188, 0), abs=2)
