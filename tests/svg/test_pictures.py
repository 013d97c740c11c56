# ruff: noqa: E501 (markup reads better unbroken)
"""What SVG files look like. resvg's own picture of a whole file is the reference for our commands."""

import io
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image
from resvg_py import svg_to_bytes
from tiers import compare_tiers

from kinescript.export.svg.document import svg_still
from kinescript.media.images.encode import encode_png
from kinescript.scene import commands

RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3, [0] * 3
SQUARE = '<rect width="100" height="100" fill="teal" {}/>'
STOPS = '<stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity="0.2"/>'
BLUR = '<filter id="f" x="-1" width="3"><feGaussianBlur stdDeviation="3"/></filter>'

VECTORS = {
    "mitre limit": '<path d="M9 90 30 9 50 90 60 30 70 90" fill="none" stroke="red" stroke-width="8" stroke-miterlimit="5"/>',
    "skewed dashes": '<circle r="20" transform="matrix(2 .3 .4 1 50 50)" stroke="navy" stroke-width="6" stroke-dasharray="9 4"/>',
    "paint order": '<circle cx="50" cy="50" r="30" fill="gold" stroke="navy" stroke-width="20" paint-order="stroke"/>',
    "repeat": f'<linearGradient id="g" x2=".4" spreadMethod="repeat" gradientTransform="skewX(20)">{STOPS}</linearGradient>'
    '<rect x="10" width="80" height="100" fill="url(#g)"/>',
    "focus": f'<radialGradient id="g" fx=".35" r=".3" spreadMethod="reflect">{STOPS}</radialGradient>'
    '<rect width="100" height="60" fill="url(#g)"/>',
    "clip": '<clipPath id="c"><path d="M5 5H95V95ZM50 20H80V50Z" clip-rule="evenodd"/></clipPath>'
    + SQUARE.format('clip-path="url(#c)"'),
    "clips": '<clipPath id="d"><circle cx="50" cy="50" r="45"/></clipPath><clipPath id="c" clip-path="url(#d)">'
    '<rect width="30" height="100"/><rect width="100" height="30" transform="rotate(30)"/></clipPath>'
    + SQUARE.format('clip-path="url(#c)"'),
    "mask": f'<linearGradient id="g"><stop stop-color="white"/><stop offset="1"/></linearGradient><mask id="m">'
    f'<circle cx="50" cy="50" r="45" fill="url(#g)"/></mask>{SQUARE.format("""mask="url(#m)" """)}',
    "groups": '<g opacity=".5"><circle cx="40" cy="40" r="30"/><circle cx="60" cy="60" r="30" fill="red"/></g>'
    + SQUARE.format('style="mix-blend-mode:multiply" transform="scale(.6)"'),
}  # fmt: skip
RASTERS = {
    "image in a pattern": '<pattern id="p" width="1" height="1"><image width="60" height="60" href="data:image/png;base64,'
    f'{b64encode(encode_png(np.full((2, 2, 4), (0, 90, 200, 255), np.uint8))).decode()}"/></pattern>'
    '<circle cx="50" cy="50" r="30" fill="url(#p)"/>',
    "filter": f'{BLUR}<g transform="rotate(10)"><rect x="30" y="20" width="50" height="40" filter="url(#f)"/></g>',
    "pattern": '<pattern id="p" width="50" height="50" patternUnits="userSpaceOnUse"><circle r="30"/></pattern>'
    '<rect x="10" y="10" width="80" height="80" fill="url(#p)"/>',
    "hole in a mask": '<mask id="m"><rect width="90" height="90" fill="white"/><circle cx="50" cy="50" r="20"/></mask>'
    + SQUARE.format('mask="url(#m)"'),
    "blend mode": SQUARE.format("") + '<circle cx="50" cy="50" r="30" fill="white" style="mix-blend-mode:difference"/>',
}


def by_resvg(markup):
    png = svg_to_bytes(markup, background="white", skip_system_fonts=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


@pytest.mark.parametrize("name", VECTORS | RASTERS)
def test_it_looks_as_resvg_draws_it_and_so_does_its_export(name, play, tmp_path):
    player = play((VECTORS | RASTERS)[name])
    frame = player.step()
    assert (commands.IMAGE in frame.display_list.commands["kind"]) == (name in RASTERS)
    for markup in ((tmp_path / "a.svg").read_text(), svg_still(frame, player)):
        difference = abs(frame.pixels[:, :, :3] - by_resvg(markup)).max(axis=2)
        assert difference.mean() < 2 and (difference > 80).mean() < 0.003


@pytest.mark.parametrize(
    "script",
    [
        "draw::grid([[black, black, black], [black, black, black]], x: -0.5, y: -0.5, width: 101, height: 101)",
        "draw::triangles([[-9, -9], [109, -3], [120, 111], [-4, 105], [41.3, 52.6]], indices: faces)",
        "draw::triangles([[-9, -9], [109, -3], [120, 111], [-4, 105], [41.3, 52.6]], indices: faces, opacity: 0.5)",
    ],
)
def test_an_exported_grid_or_mesh_has_no_seams(script, play):
    player = play("", f"let faces = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]] {script}")
    pixels = by_resvg(svg_still(player.step(), player))
    assert np.ptp(pixels) <= 8 and pixels.max() < 130


@pytest.mark.parametrize(
    ("fit", "top", "left"), [("contain", WHITE, RED), ("stretch", RED, RED), ("cover", BLUE, BLUE)]
)
def test_fit(fit, top, left, draw):
    content = '<rect y="-50" width="200" height="200" fill="red"/><rect x="40" width="120" height="100" fill="blue"/>'
    pixels = draw(content, f'draw svg("a.svg", fit: "{fit}")', 'viewBox="0 0 200 100"')
    assert [pixels[5, 5].tolist(), pixels[50, 5].tolist()] == [top, left]


@pytest.mark.parametrize("filtered", ["", 'filter="url(#f)"'])
def test_colours_are_replaced_by_id_and_by_value(filtered, draw):
    content = f"""{BLUR}<g id="all" {filtered}><rect width="25" height="100"/><rect id="one" x="25" width="25" height="100"/></g>
        <g {filtered}><rect x="50" width="25" height="100" fill="#123"/><path d="M88 0V100" stroke="currentColor" stroke-width="24"/></g>"""
    script = 'draw svg("a.svg", color: red, colors: {one: blue, all: red, "rgb(17 34 51)": "lime"})'
    assert draw(content, script)[50, [12, 37, 62, 88]].tolist() == [RED, BLUE, GREEN, RED]


def test_a_colour_animates(play):
    script = """state tint = black
        after(0.1) { animate(ease::linear(1)) { next tint = white } }
        draw svg("a.svg", color: tint)"""
    frame = play('<rect width="100" height="100" fill="currentColor"/>', script, fps=10).seek(6)
    assert frame.pixels[50, 50, 0] == pytest.approx(128, abs=1)


def test_a_filter_is_rasterised_at_the_size_that_a_transform_gives_it(draw):
    content = '<filter id="f"><feOffset/></filter><rect width="52" height="100" filter="url(#f)"/>'
    row = draw(content, 'transform::scale(10) draw at(0, 0, 10, 10, svg("a.svg"))')[50, :, 0]
    assert row[50] < 5 and row[53] > 250


@pytest.mark.parametrize(
    "content",
    [
        '<text y="70" font-family="No Such Font" font-size="60">ab</text>',
        '<text y="70" font-size="60">ab שלום 👨\u200d🔬 ✅</text>',
        '<style>text { font: italic bold 60px "No Such Font" }</style><text y="70">ab</text>',
        '<foreignObject width="100" height="100" font-size="60"><p xmlns="http://www.w3.org/1999/xhtml">ab</p></foreignObject>',
    ],
)
def test_text_is_never_dropped(content, draw):
    assert (draw(content)[:, :, 0] < 128).sum() > 300


def test_css_variables(draw):
    content = """<style>svg { --a: lime }</style><rect width="50" height="100" fill="var(--a, red)"/>
        <rect x="50" width="50" height="100" style="fill: light-dark(rgb(0, 0, 255), red)"/>"""
    assert draw(content)[50, [25, 75]].tolist() == [GREEN, BLUE]


def test_every_way_to_draw_one_agrees(draw):
    expected = draw(VECTORS["clip"])
    for script in ('draw image("a.svg")', 'draw::image(asset::vector("a.svg"), width: 100, height: 100)'):
        assert abs(draw(None, script) - expected).max() <= 1


def test_parts_and_their_bounds(play):
    content = """<g id="g" transform="translate(10 20) scale(2)" opacity=".5"><rect id="r" width="5" height="6" fill="red"/>
        <path d="M0 0H9" fill="none" stroke="blue"/></g>"""
    script = """for part in svg::parts("a.svg") {
            show([part.id, part.ids, path::bounds(part.path).width, part.fill, part.stroke, part.stroke_width, part.opacity])
        }
        draw named("n", svg("a.svg"))
        show(bounds("n", part: "r"))
        show(bounds("n", part: "g").width)"""
    assert play(content, script).step().shown == [
        '["r", ["g", "r"], 10, #ff0000, #null, 2, 0.5]',
        '["g", ["g"], 18, #null, #0000ff, 2, 0.5]',
        "{x: 10, y: 20, width: 10, height: 12}",
        "18",
    ]


def test_native_code_draws_the_same(play, tmp_path):
    play(VECTORS["repeat"] + VECTORS["skewed dashes"] + '<rect id="r" width="3" height="3"/>')
    script = 'for i in 0..9 { draw::polygon([[0, i]]) draw at(i, i, 9, 9, svg("a.svg", colors: {r: color::hsl(i / 9, 1, 0.5)})) }'
    compare_tiers(script, 3, tmp_path)


def test_the_built_in_font_has_its_italic(draw):
    text = '<text y="70" font-size="60" font-family="sans-serif" font-style="{}">l</text>'
    assert (draw(text.format("italic")) != draw(text.format("normal"))).any()
