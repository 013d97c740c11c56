"""A typesetter to test with, and small fonts made to order."""

from io import BytesIO

import pytest
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from kinescript.media.text.fonts import read_font_file
from kinescript.media.text.installed import fold, installed
from kinescript.media.text.typesetter import Typesetter
from kinescript.runtime.host import Host

PACKAGES = {
    "fonts-noto-core": "Noto Sans Devanagari",
    "fonts-noto-color-emoji": "Noto Color Emoji",
    "fonts-dejavu-core": "DejaVu Sans",
}


class Press:
    """Sets text as a script in `folder` would."""

    def __init__(self, folder, strict=False, **options):
        self.host = host = Host(folder, strict=strict)
        self.typesetter = Typesetter(lambda name: host.load(name, read_font_file), host.warn, **options)

    def __call__(self, font="sans-serif", weight=400, tracking=0.0, tabular=False, align="left", line_height=None):
        return self.typesetter[font, weight, tracking, tabular, True, align, line_height, False]


@pytest.fixture
def new_press(tmp_path):
    return lambda **options: Press(tmp_path, **options)


@pytest.fixture
def press(new_press):
    return new_press()


@pytest.fixture
def needs():
    def skip_without(package):
        if installed().find(fold(PACKAGES[package])) is None:
            pytest.skip(f"needs the Debian package {package}")

    return skip_without


@pytest.fixture
def make_font(tmp_path):
    """Writes a font whose letters a to h are boxes of different widths. Their alternates are `a.alt` and so on."""

    def make(name="boxes.ttf", features="", family="Boxes", weight=400, italic=False, finish=lambda builder: None):
        letters = "abcdefgh"
        names = [".notdef", *letters, *(f"{letter}.alt" for letter in letters)]
        builder = FontBuilder(1000)
        builder.setupGlyphOrder(names)
        builder.setupCharacterMap({ord(letter): letter for letter in letters})
        builder.setupGlyf({glyph: box(400 + 10 * index) for index, glyph in enumerate(names)})
        builder.setupHorizontalMetrics({glyph: (500 + 10 * index, 0) for index, glyph in enumerate(names)})
        builder.setupHorizontalHeader(ascent=800, descent=-200)
        style = "Italic" if italic else "Regular"
        builder.setupNameTable({"familyName": family, "styleName": style, "fullName": f"{family} {style}"})
        builder.setupOS2(usWeightClass=weight, fsSelection=int(italic), sCapHeight=700)
        builder.setupPost()
        builder.updateHead(macStyle=2 * italic)
        addOpenTypeFeaturesFromString(builder.font, features)
        finish(builder)
        data = BytesIO()
        builder.save(data)
        (tmp_path / name).write_bytes(data.getvalue())
        return name

    return make


def box(width):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in (0, 700), (width, 700), (width, 0):
        pen.lineTo(corner)
    pen.closePath()
    return pen.glyph()
