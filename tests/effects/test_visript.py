"""Visript's pixelations, displacement, kaleidoscope and `intensity:`, against their geometry written out in NumPy."""

import math

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import kinescript as ks
from kinescript.library.registry import builtins

WIDTH, HEIGHT = 93, 70
POINTS = np.add.outer(1j * (np.arange(HEIGHT) + 0.5), np.arange(WIDTH) + 0.5)
CENTRE = complex(WIDTH, HEIGHT) / 2
ROOT_3 = math.sqrt(3)
SCENE = """draw::rect(0, 0, 93, 60, color::linear_gradient(0, 0, 93, 60, [[0, "navy"], [1, "gold"]]))
    draw::circle(60, 45, 22, "#ff634780") draw::rect(10, 8, 30, 25, "white")"""


def picture(source, folder=None, **options):
    """Premultiplied, from 0 to 255."""
    player = ks.compile(source, folder=folder).play(size=(WIDTH, HEIGHT), transparent=True, **options)
    pixels = player.step().pixels.astype(float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def read(pixels, points, mode="grid-constant"):
    at = [points.imag - 0.5, points.real - 0.5]
    return np.dstack([ndimage.map_coordinates(pixels[..., c], at, order=1, mode=mode) for c in range(4)])


def distance_to(corners, points):
    """Negative inside a polygon, which is where its edges wind round a point."""
    starts, ends = np.array(corners)[:, None, None], np.roll(corners, -1)[:, None, None]
    along = ((points - starts) / (ends - starts)).real.clip(0, 1)
    is_inside = abs(np.angle((ends - points) / (starts - points)).sum(axis=0)) > 3
    return abs(points - starts - along * (ends - starts)).min(axis=0) * np.where(is_inside, -1, 1)


def ring(radii, first=-1j):
    return [radius * first * np.exp(1j * math.tau * k / len(radii)) for k, radius in enumerate(radii)]


def on_grid(q, wide, tall):
    return (q.real // wide + 0.5) * wide + 1j * (q.imag // tall + 0.5) * tall


def rect(q, size, gap):
    m = on_grid(q, size + gap, 7 + gap)
    corners = [complex(x * size, y * 7) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return m, distance_to(corners, q - m) if gap else -np.ones(q.shape)


def circle(q, size, gap):
    m = on_grid(q, size + gap, size + gap)
    return m, abs(q - m) - size / 2


def in_squares(q, radii, gap):
    m = on_grid(q, 2 * radii[0] + gap, 2 * radii[0] + gap)
    return m, distance_to(ring(radii), q - m)


def triangle(q, side, gap):
    step = side + gap * ROOT_3
    h = step * ROOT_3 / 2
    v = q.imag / h
    u = q.real / step - v / 2
    down = u % 1 + v % 1 <= 1
    m = step * (u // 1 + v // 1 / 2) + 1j * h * (v // 1) + np.where(down, step / 2 + 1j * h / 3, step + 2j * h / 3)
    distance = np.where(down, *(distance_to(ring([side / ROOT_3] * 3, tip), q - m) for tip in (1j, -1j)))
    return m, distance if gap else -np.ones(q.shape)


def hexagon(q, side, gap):
    r, (i, j) = side + gap / ROOT_3, np.mgrid[-3:8, -6:8].reshape(2, -1)
    centres = 1.5 * r * i + 1j * ROOT_3 * r * (j + i / 2)
    m = centres[abs(q[..., None] - centres).argmin(axis=2)]
    return m, distance_to(ring([side] * 6, 1), q - m) if gap else -np.ones(q.shape)


SHAPES = {
    "rect": ("height: 7, width", rect),
    "circle": ("size", circle),
    "triangle": ("side_length", triangle),
    "pentagon": ("side_length", lambda q, side, gap: in_squares(q, [side / 2 / math.sin(math.pi / 5)] * 5, gap)),
    "hexagon": ("side_length", hexagon),
    "pentagram": ("size", lambda q, size, gap: in_squares(q, [size / 2, size / 2 * 0.381966] * 5, gap)),
    "hexagram": ("size", lambda q, size, gap: in_squares(q, [size / 2, size / 2 / ROOT_3] * 6, gap)),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("gap", "angle"), [(0, 0), (2.6, 0), (0, -2.2), (3, 0.4)])
def test_shaped_pixelation(name, gap, angle):
    (argument, cells), angle = SHAPES[name], 0 if name == "circle" else angle
    turn = np.exp(1j * angle)
    centres, distance = cells(CENTRE + (POINTS - CENTRE) / turn, 13.37, gap)
    colors = read(picture(SCENE), CENTRE + (centres - CENTRE) * turn, "nearest")
    t = (0.5 - distance).clip(0, 1)[..., None]
    cover = t * t * (3 - 2 * t)
    turned = f", rad: {angle}" if angle else ""
    call = f'effect::pixelate_{name}({argument}: 13.37, gap: {gap}, gap_color: "#00ff0080"{turned})'
    assert abs(picture(f"{SCENE} {call}") - (colors * cover + np.array([0, 128, 0, 128]) * (1 - cover))).max() < 2


def test_pixelate_keeps_colours_pure_unless_it_averages():
    stripe = "draw::rect(3, 0, 4, 70, white)"
    assert picture(f"{stripe} effect::pixelate()")[0, 0, 3] == 255
    assert picture(f"{stripe} effect::pixelate(average: true)")[0, 0, 3] == 102
    squares = picture(f"{SCENE} effect::pixelate(9, gap: 3)")
    assert (squares == picture(f"{SCENE} effect::pixelate_rect(9, 9, gap: 3)")).all()


@pytest.mark.parametrize("arguments", ["7.3, 11.1", "7.3, 11.1, 1.7, blue", "0.37, 201.7, 0.11"])
@pytest.mark.parametrize("transform", ["", "transform::translate(80, 9.2) transform::scale(-0.7, 0.9)"])
def test_the_slightest_turn_of_the_grid_changes_nothing(arguments, transform):
    layer = f"{transform} draw at(3, 5, 70, 51, layer(drawable {{ {SCENE} effect::pixelate_rect({arguments}%s) }}))"
    assert abs(picture(layer % "") - picture(layer % ", rad: 0.000000001")).max() < 1.5


def test_cells_follow_the_scale():
    source = "draw fill(red) effect::pixelate_hexagram(20, gap: 3, deg: 10)"
    halved = picture(source, scale=2).reshape(HEIGHT, 2, WIDTH, 2, 4).mean(axis=(1, 3))
    assert abs(halved - picture(source)).mean() < 1.5


@pytest.mark.parametrize(("shape", "alpha", "amount"), [((4, 6), 255, 9), ((1, 1), 255, 20), ((150, 99), 85, -12)])
def test_displace(tmp_path, shape, alpha, amount):
    pixels = np.random.default_rng(3).integers(0, 86, (*shape, 4), np.uint8) * 3
    pixels[..., 3] = alpha
    Image.fromarray(pixels).save(tmp_path / "map.png")
    on_map = POINTS.real * shape[1] / WIDTH + 1j * POINTS.imag * shape[0] / HEIGHT
    red, green, _, weight = read(pixels / 255, on_map, "nearest").transpose(2, 0, 1)
    expected = read(picture(SCENE), POINTS + amount * weight * (2 * red - 1 + 1j * (2 * green - 1)))
    call = f'effect::displace(map: asset::bitmap(id: "map.png"), amount: {amount})'
    assert abs(picture(f"{SCENE} {call}", tmp_path) - expected).max() < 2


def test_a_missing_map_is_a_located_error(tmp_path):
    with pytest.raises(ks.ScriptError, match=r"gone\.png"):
        picture('effect::displace("gone.png")', tmp_path)


@pytest.mark.parametrize(("segments", "branches"), [(2, 2), (5, 1), (5, 3), (12, 6)])
def test_a_kaleidoscope_reflects_in_a_triangle(segments, branches):
    half, centre, turn = math.pi / segments, 40 + 30j, np.exp(0.4j)

    def fold(points):
        return abs(points) * np.exp(1j * abs((np.angle(points) + half) % (2 * half) - half))

    points, normal = fold((POINTS - centre) / turn), np.exp(0.5j * half)
    chord = abs(complex(WIDTH, HEIGHT) - centre) / branches * math.cos(half / 2)
    for _ in range(16 if branches > 1 else 0):
        points = fold(points - 2 * ((points / normal).real - chord).clip(0) * normal)
    actual = picture(f"{SCENE} effect::kaleidoscope(40, 30, {segments}, {branches}, rad: 0.4)")
    assert abs(actual - read(picture(SCENE), centre + points * turn)).max() < 2


def test_every_shape_takes_an_intensity():
    shapes = {name: each for name, each in builtins().items() if name.startswith("draw::")}
    assert [name for name, each in shapes.items() if "intensity" not in [p.name for p in each.parameters]] == [
        "draw::clear"
    ]


@pytest.mark.parametrize("shape", ["draw::circle", "dot"])
def test_intensity_is_checked_and_changes_nothing(shape):
    source = "let dot = draw::circle for i in 0..%d { " + shape + "(10 * i, 30, 8, red, intensity: i) }"
    assert (picture(source % 7) == picture("for i in 0..7 { draw::circle(10 * i, 30, 8, red) }")).all()
    with pytest.raises(ks.ScriptError, match=r"`intensity` must be at least 0 and at most 6"):
        picture(source % 8)
