"""Finding fonts, reporting what is missing, artwork and budgets."""

import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx

from kinescript.base.diagnostics import Fault
from kinescript.media.text import installed
from kinescript.media.text.fallback import MAX_REPORTED
from kinescript.media.text.glyphs import GLYPHS
from kinescript.paths.path import Path
from kinescript.scene.resources import GLYPH, GlyphPicture


def numbers(label):
    return np.frombuffer(label.glyphs, GLYPH)["glyph"].tolist()


def artwork(setting, text):
    return [GLYPHS.artwork(number) for number in numbers(setting[text])]


def test_built_in_fonts_need_no_scan_and_no_heavy_import():
    code = """
import sys
from kinescript.media.text import installed, typesetter
setter = typesetter.Typesetter(None, None)
for font in "sans-serif", "monospace", "Inter", "JetBrains Mono":
    setter[font, 400, 0.0, False, True, "left", None, False].outline("Café Привет →", 16.0)
print(installed.installed.cache_info().currsize, {"fontTools", "PIL", "numba"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "0 set()\n"


def test_a_list_falls_through_character_by_character(press, make_font):
    boxes = make_font("my böxes.ttf")
    assert numbers(press((boxes, "monospace"))["az"]) == numbers(press(boxes)["a"]) + numbers(press("monospace")["z"])
    assert numbers(press(boxes)["z"]) == numbers(press()["z"])
    assert not press.host.warnings


def test_a_missing_font_is_reported_once_to_each_host(new_press):
    for press in new_press(), new_press():
        for weight in 400, 700:
            assert press("'No Such', monospace", weight)["a"].glyphs == press("monospace", weight)["a"].glyphs
        assert [warning.message for warning in press.host.warnings] == [
            'the font "No Such" is not installed, so another is used'
        ]


def test_a_missing_glyph_is_reported_once_and_drawn_as_a_box(press):
    assert len(artwork(press(), "\U0010fffd")[0].verbs) > 0
    press(weight=700)["a\U0010fffd"]
    assert [warning.message for warning in press.host.warnings] == ["no font has U+10FFFD"]
    press()["".join(map(chr, range(0x10F000, 0x10F100)))]
    assert len(press.host.warnings) == MAX_REPORTED + 1


def test_a_strict_host_fails_every_time(new_press):
    press = new_press(strict=True)
    for _ in range(2):
        with pytest.raises(Fault, match="U\\+10FFFD"):
            press()["\U0010fffd"]
        with pytest.raises(Fault, match="No Such"):
            press("No Such")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a font"),
        (lambda data: b"<html>Not found</html>", "not a font"),
        (lambda data: data[:-40], "damaged"),
        (lambda data: b"wOF2" + data[4:], "damaged"),
    ],
)
def test_a_broken_file_is_a_fault(press, make_font, tmp_path, damage, message):
    (tmp_path / "bad.ttf").write_bytes(damage((tmp_path / make_font()).read_bytes()))
    with pytest.raises(Fault, match=message):
        press("bad.ttf")


def test_a_scrambled_file_is_a_fault_or_draws(press, make_font, tmp_path):
    features = "feature liga { sub a b by h; sub c' d by c.alt; } liga; feature kern { pos a c -40; } kern;"
    good, chance, drawn = (tmp_path / make_font(features=features)).read_bytes(), random.Random(4), 0
    for attempt in range(150):
        data = bytearray(good)
        for _ in range(8):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / f"{attempt}.ttf").write_bytes(data)
        try:
            setting = press(f"{attempt}.ttf")
        except Fault:
            continue
        for _ in range(70):
            assert all(isinstance(art, Path) for art in artwork(setting, "".join(chance.choices("abcd", k=5))))
        drawn += 1
    assert drawn > 30


def test_a_file_that_changes_gets_new_glyph_numbers_and_one_that_does_not_keeps_them(new_press, make_font):
    before = numbers(new_press()(make_font())["a"])
    assert numbers(new_press()("boxes.ttf")["a"]) == before
    assert numbers(new_press()(make_font(family="Other"))["a"]) != before


def test_installed_fonts_by_family_weight_and_style(make_font, tmp_path):
    make_font("a.ttf", italic=True)
    make_font("b.TTF", weight=700)
    make_font("c.ttf")
    (tmp_path / "empty.otf").touch()
    (tmp_path / "junk.ttf").write_text("junk")
    fonts = installed.Installed([tmp_path, tmp_path / "absent"])
    family = fonts.find("boxes")
    assert [family.nearest(weight).lightest for weight in (100, 500, 550, 900)] == [400, 400, 700, 700]
    assert fonts.find("boxes italic").regular is not family.regular
    assert fonts.fallbacks == [family]


@pytest.mark.parametrize(("platform", "folder"), [("win32", "Windows/Fonts"), ("darwin", "Library/Fonts")])
def test_other_systems_have_their_own_folders(monkeypatch, platform, folder):
    monkeypatch.setattr(installed.sys, "platform", platform)
    assert any(path.as_posix().endswith(folder) for path in installed.folders())


def test_emoji_are_pictures_and_sequences_are_one(press, needs):
    needs("fonts-noto-color-emoji")
    for emoji in "😀", "👩🏽‍🚀", "🇯🇵", "1\ufe0f\u20e3", "❤\ufe0f", "⚡":
        (picture,) = artwork(press(), emoji)
        assert isinstance(picture, GlyphPicture)
        assert -1.1 < picture.y < -0.8 < 1 < picture.height < 1.3
        assert (picture.bitmap.pixels[..., :3] <= picture.bitmap.pixels[..., 3:]).all()
    assert all(isinstance(art, Path) for art in artwork(press(), "1#©❤"))


def test_a_vector_colour_glyph_is_painted_upright(press, make_font):
    def colour(builder):
        builder.setupCPAL([[(1, 0.5, 0, 1), (0, 0, 1, 1)]])
        solid = [{"Format": 2, "PaletteIndex": index, "Alpha": 1} for index in (0, 1)]
        whole, top = ({"Format": 10, "Glyph": "b", "Paint": paint} for paint in solid)
        raised = {"Format": 14, "dx": 0, "dy": 300, "Paint": top}
        builder.setupCOLR({"a": {"Format": 1, "Layers": [whole, raised]}}, version=1)

    setting = press(make_font(finish=colour))
    picture, plain = artwork(setting, "ac")
    assert (picture.x, picture.y, picture.width, picture.height) == approx((0, -1, 0.42, 1), abs=0.01)
    assert picture.bitmap.pixels[10, 50].tolist() == [0, 0, 255, 255]
    assert picture.bitmap.pixels[-10, 50].tolist() == approx([255, 128, 0, 255], abs=1)
    assert isinstance(plain, Path)


def test_an_animated_weight_takes_few_glyph_numbers(press):
    assert len({numbers(press(weight=weight)["a"])[0] for weight in np.linspace(0, 1000, 3001)}) == 161


def test_memory_is_bounded_under_endless_change(new_press):
    press = new_press(budget=1 << 20)
    first = press()["kept 1"].glyphs
    tracemalloc.start()
    for index in range(20_000):
        press(tracking=index // 20 / 1000)[f"label {index}"]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 2 << 20
    assert press()["kept 1"].glyphs == first


def test_artwork_from_other_threads(press):
    with ThreadPoolExecutor(4) as pool:
        drawing = [pool.submit(GLYPHS.artwork, numbers(press(weight=weight)["H"])[0]) for weight in range(100, 900, 5)]
    for weight, drawn in zip(range(100, 900, 5), drawing, strict=True):
        bounds = np.ptp(press(weight=weight).outline("H", 1.0).points, axis=0)
        assert np.ptp(drawn.result().points, axis=0) == approx(bounds, abs=1e-5)
