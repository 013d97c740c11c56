"""Chromium draws our SVG as we draw our PNG."""

import base64
import io
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import kinescript as ks
from kinescript.paths import measure
from kinescript.paths.data import parse

RAINBOW = '[[0, "red"], [0.5, srgb(0, 1, 0, 0.2)], [1, "navy"]]'
ZIGZAG = "[[20, 120], [60, 30], [100, 110], [180, 40]]"
PAIR = 'drawable { draw::circle(40, 40, 35, "tomato") draw::rect(40, 30, 70, 50, "teal") }'

VECTORS = {
    "shapes": """draw::circle(40, 40, 30, "tomato", opacity: 0.5) draw::circle(50, 50, -5)
        draw::ellipse(120, 40, 50, 15, "teal", rotation_deg: 30)
        draw::rect(90, 140, -70, -50, "gold", corner_radius: 99, rotation_deg: 10)
        draw::rect(120, 90, 60, 40, stroke: true, stroke_width: 8)
        draw::polygon([[10, 10], [60, 20], [20, 70]], "navy", rotation_deg: 45)""",
    "strokes": f"""draw::polyline({ZIGZAG}, stroke_width: 12, line_join: "miter", line_cap: "square", opacity: 0.5)
        draw::line(10, 10, 190, 20, "red", stroke_width: 6, dash: [10, 12], line_cap: "round", dash_offset: 5)
        draw::arc(100, 80, 50, "teal", start_deg: 40, sweep_deg: -250, stroke_width: 7, dash: [20, 5])
        draw::bezier({ZIGZAG}, "blue", stroke_width: 5, trim_start: 0.2, trim_end: 0.9)""",
    "paths": """draw::path("M0 0H80V80H0Z M20 20H60V60H20Z", fill_rule: "evenodd", x: 10, y: 10)
        draw::path("M100 20H180V90H100Z M20 120Q100 60 180 130", "red", stroke: true, stroke_width: 8,
                   line_join: "round", trim_start: 0.1, trim_end: 0.8)""",
    "tight turns": """draw::arc(40, 40, 8, start_deg: 20, sweep_deg: 270, stroke_width: 60, opacity: 0.5)
        draw::ellipse(120, 40, 8, 6, stroke: true, stroke_width: 50)
        draw::path("M10 105 H40 a5 5 0 0 1 0 10", stroke: true, stroke_width: 40)
        draw::path("M95 110 A5 5 0 0 1 105 110 Z", stroke: true, stroke_width: 40, fill_rule: "evenodd")
        draw::bezier([[155, 115], [155, 100], [175, 100], [175, 115]], stroke_width: 44)""",
    "trims and mitres": """draw::path("M20 20 z M20 45 V90 M20 120 h0", stroke: true, stroke_width: 14,
                   line_cap: "square", trim_end: 0.7)
        draw::polyline([[50, 20], [90, 20], [90, 60], [50, 60]], closed: true, stroke_width: 12, line_join: "miter",
                       trim_start: -0.2, trim_end: 0.1)
        draw::polyline([[110, 140], [130, 60], [140, 140]], stroke_width: 10, line_join: "miter", miter_limit: 3)
        draw::polyline([[170, 140], [175, 80], [178, 140]], stroke_width: 8, line_join: "miter", miter_limit: 20)""",
    "gradients": f"""draw::background(gradient: color::linear_gradient(0, 0, 0, 150, [[0, "gold"], [1, "white"]]))
        draw::rect(20, 20, 150, 50, gradient: color::linear_gradient(20, 0, 170, 0, {RAINBOW}), rotation_deg: 20)
        transform::scale(1.5, 1)
        draw::circle(60, 100, 45, gradient: color::radial_gradient(60, 100, 45, {RAINBOW}))""",
    "gradients with alpha": """draw fill(white)
        draw::rect(0, 0, 200, 70, gradient: color::linear_gradient(0, 0, 200, 0,
            [[0, "gold"], [0.5, "transparent"], [1, red]]))
        draw::rect(0, 80, 200, 70, gradient: color::linear_gradient(0, 0, 200, 0, [[0, "#00f1"], [1, "yellow"]]))""",
    "transforms": f"""transform::translate(50, 10) transform::push() transform::rotate_z(deg: 20) draw {PAIR}
        transform::pop() draw at(20, 70, 80, 60, scaled(0.7, rotated(-30, {PAIR})))
        transform::identity() draw::circle(10, 10, 9)""",
    "text": f"""draw::text("Wavy <&>", 10, 50, 36, font: "sans-serif", opacity: 0.6)
        draw::text("Bold", 10, 120, 64, gradient: color::linear_gradient(0, 0, 200, 0, {RAINBOW}), weight: 800)""",
    "groups": f"""draw opacity(0.5, {PAIR}) draw at(110, 10, 70, 60, clip({PAIR}, corner_radius: 20))
        draw at(10, 70, 0, 0, mask(drawable {{ draw::circle(55, 40, 30, opacity: 0.7) }}, layer({PAIR})))""",
    "shadow": f'draw at(30, 20, 110, 80, rotated(25, shadow({PAIR}, blur: 10, x: 12, y: 6, color: "#0008")))',
    "blends": f"""draw fill("gray") gfx::blend("multiply") draw::circle(50, 50, 40, "gold")
        gfx::blend("screen") draw at(80, 10, 90, 60, clip({PAIR}))
        gfx::blend("additive") draw::circle(80, 100, 40, "maroon") draw at(90, 70, 0, 0, opacity(0.8, {PAIR}))""",
    "blends on the backdrop": """canvas { background: "#468" }
        gfx::blend("multiply") draw::circle(50, 50, 40, "gold") gfx::blend("additive") draw::circle(99, 70, 40, red)""",
    "dashes": f"""draw::circle(40, 40, 30, stroke: true, stroke_width: -1)
        draw::path("M10 10H90V70H10Z M20 100H180", stroke: true, stroke_width: 6, dash: [17, 9], trim_start: 0.1)
        draw::polygon({ZIGZAG}, red, stroke: true, stroke_width: 4, dash: [13], rotation_deg: 5)
        draw::arc(150, 60, 30, blue, sweep_deg: 500, stroke_width: 5, dash: [21, 8], line_cap: "square")""",
    "degenerate shapes": """draw::line(20, 20, 20, 20, stroke_width: 20, line_cap: "round")
        draw::rect(50, 10, 0, 60, stroke: true, stroke_width: 8)
        draw::circle(100, 40, 5, stroke: true, stroke_width: 30)
        draw::polygon([]) draw::path("") draw::text("") draw::polyline([[9, 99]], stroke_width: 9)
        draw::path("M120 100H190V140H120Z", trim_end: 0.6) draw scaled(0, shadow(fill(red)))
        draw::rect(10, 100, 30, 30, gradient: color::linear_gradient(0, 0, 0, 0, [[0, red], [1, blue]]))""",
    "clear": f"draw fill(red) draw::clear() draw {PAIR}",
    "a kept canvas that is covered": "render { draw::background() draw::circle(50, 50, 30) }",
}
WITH_ONE_IMAGE = {
    "image": """draw at(20, 20, 150, 100, rotated(10, image("ramp.png", fit: "cover")))
        draw::image("ramp.png", 60, 5, -50, 30, 0.5)""",
    "layer effect": f"""draw::rect(0, 60, 200, 20) transform::translate(30, 20)
        draw layer(drawable {{ draw {PAIR} effect::filter::blur(4) }}) draw::circle(70, 50, 10)""",
    "frame effect": f"draw {PAIR} effect::swirl(deg: 90)",
    "trail": """draw::rect(0, 60, 200, 20)
        draw layer(drawable { draw::circle(30 + $TIME_SEC * 200, 70, 20, "red") }, trail: 0.2)""",
    "kept canvas": "render { draw::circle(30 + $TIME_SEC * 200, 50, 8) }",
}


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--force-color-profile=srgb"])
        yield browser.new_page()
        browser.close()


def premultiplied(file, fineness=1):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGBA").convert("RGBa").reduce(fineness), float)


def compare(page, folder, source, fineness=1, **options):
    """The names of the SVG's elements, once it has been found to look right.

    Chromium's curves are coarser than ours, so it may draw finer, and its picture is then shrunk.
    """
    ys, xs = np.mgrid[:64, :64] * 4
    Image.fromarray(np.dstack([xs, ys, 255 - xs, 255 - ys // 2]).astype(np.uint8)).save(folder / "ramp.png")
    sketch = ks.compile(source, folder=folder)
    for name in ("a.svg", "a.png"):
        sketch.render(folder / name, size=(200, 150), fps=10, at=0.5, **options)
    svg = (folder / "a.svg").read_bytes()
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    page.set_content(f'<img style="zoom: {fineness}" src="{address}">')
    shot = page.locator("img").screenshot(omit_background=True, path=folder / "chromium.png")
    difference = premultiplied(io.BytesIO(shot), fineness) - premultiplied(folder / "a.png")
    # The two smooth edges differently, so single pixels may differ; a patch of them may not.
    assert abs(ndimage.uniform_filter(difference, (5, 5, 1))).max() < 16
    assert abs(difference).mean() < 1
    # Inkscape 1.2 draws nothing for these parts of SVG 2.
    assert not any(newer in svg for newer in (b"feDropShadow", b" href=", b"mask-type"))
    return [element.tag.partition("}")[2] for element in ElementTree.fromstring(svg).iter()]


@pytest.mark.parametrize("name", VECTORS)
def test_vectors(page, tmp_path, name):
    assert not {"image", "text"} & set(compare(page, tmp_path, VECTORS[name], fineness=4))


@pytest.mark.parametrize("name", WITH_ONE_IMAGE)
def test_only_pixels_are_embedded(page, tmp_path, name):
    elements = compare(page, tmp_path, WITH_ONE_IMAGE[name])
    assert elements.count("image") == 1
    assert ("rect" in elements) == (name not in ("frame effect", "kept canvas"))


@pytest.mark.parametrize("name", ["shadow", "layer effect", "text"])
def test_scaled_and_transparent(page, tmp_path, name):
    assert "g" in compare(page, tmp_path, (VECTORS | WITH_ONE_IMAGE)[name], scale=1.5, transparent=True)


@pytest.mark.parametrize(
    "call", ['path("M50 40z", stroke: true', "line(50, 40, 50, 40", "polyline([[50, 40], [50, 40]]"]
)
def test_a_square_dot_has_the_length_that_inkscape_needs(page, tmp_path, call):
    compare(page, tmp_path, f'draw::{call}, stroke_width: 20, line_cap: "square")')
    (path,) = ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}path")
    assert 0.01 < measure.length(parse(path.get("d"))) < 0.1


@pytest.mark.parametrize(
    "source",
    [
        "transform::matrix(1, 0.2, -0.4, 1, 30, 0) draw::rect(10, 10, 50, 30, color: red)",
        'draw clip(fill(red), path: "M10 10 H90 V70 H10 Z M30 20 Q90 30 40 60 Z", fill_rule: "evenodd")',
        "transform::rotate(50) draw::background(color::linear_gradient(0, 0, 90, 0, [[0, red], [1, blue]]))",
    ],
)
def test_matrices_and_path_clips(page, tmp_path, source):
    compare(page, tmp_path, source)
