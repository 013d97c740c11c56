"""Lottie exports, played by ThorVG. benchmarks/lottie.py tries two more players."""

import gzip
import json
import runpy
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import kinescript as ks
from kinescript.export import ExportError

ROOT = Path(__file__).parents[2]
players = runpy.run_path(str(ROOT / "benchmarks" / "lottie.py"))
SMALL = {"size": (160, 90), "fps": 20, "duration": 1}


@pytest.fixture
def export(tmp_path):
    def write(sketch, **options):
        sketch = ks.compile(sketch) if isinstance(sketch, str) else sketch
        return json.loads(sketch.render(tmp_path / "a.json", **options).path.read_text())

    return write


def worst_psnr(sketch, animation, frames, **options):
    ours = players["our_frames"](sketch, frames, **options)
    theirs = players["thorvg"](animation, [frame + half for frame in frames for half in (0, 0.5)])
    return min(map(players["psnr"], ours, theirs))


@pytest.mark.parametrize("name", ["shapes", "film"])
def test_a_player_shows_our_frames(export, name):
    sketch = ks.load(ROOT / "benchmarks" / "lottie" / f"{name}.kine")
    animation = export(sketch, fps=20)
    assert worst_psnr(sketch, animation, range(5, animation["op"], 9), fps=20) > 35


@pytest.mark.parametrize(
    "source",
    [
        "for i in ($TIME_SEC < 0.5 ? [0, 1] : [1, 0]) key i {"
        '  draw::circle(40 + 30 * i + 50 * $TIME_SEC, 45, 30, color: ["red", "blue"][i]) }',
        "draw::circle($TIME_SEC < 0.5 ? 30 : 100, 30 + 30 * $TIME_SEC, 20)",
        'draw::text("\\(1000 + $FRAME_INDEX * 37)", 10 + 20 * $TIME_SEC, 60, 40, font: "sans-serif")',
        "transform::translate(80, 45) transform::rotate(rad: 4 * $TIME_SEC) "
        "transform::scale(1 - 2 * $TIME_SEC, 1) draw::rect(0, 0, 40, 9)",
        "draw::polyline(array::map(range(0, 2 + 120 * $TIME_SEC), x => [x, 45 + 9 * sin(x / 9)]), stroke_width: 3)",
        'for i in 0..6 {  draw::text("abcdefghijklmnopqrst", 9 * $TIME_SEC - 60 * i, 16 * i, 30, color: "gray") }',
        "draw::circle(80, 45, 30, opacity: $FRAME_INDEX % 2)",
        'draw::circle(80, 45, 4 + 10 * $TIME_SEC, stroke: true, stroke_width: 50, color: "gray")',
    ],
    ids=["reordered", "jump", "counter", "flip", "growing", "shared glyphs", "blink", "thick ring"],
)
def test_motion_is_right_between_frames(export, source):
    sketch = ks.compile(source)
    assert worst_psnr(sketch, export(sketch, **SMALL), [0, 3, 9, 10, 19], **SMALL) > 35


def test_an_eased_move_is_one_keyframe(export):
    animation = export("draw::circle(300 * ease::bezier(0.25, 0.1, 0.25, 1, 1)($TIME_SEC), 10, 5)", duration=2)
    move, rest = animation["layers"][0]["ks"]["p"]["k"]
    assert (move["o"], move["i"], rest["s"]) == ({"x": 0.25, "y": 0.1}, {"x": 0.25, "y": 1}, [300, 10])


def test_a_layer_is_transparent_at_its_out_point(export):
    layer = export("if $TIME_SEC < 0.5 { draw::circle(9, 9, 5) }", **SMALL)["layers"][0]
    assert (layer["op"], layer["ks"]["o"]["k"][-1]) == (10, {"t": 10, "s": [0], "h": 1})


def test_the_lower_third_is_small(tmp_path):
    rendered = ks.load(ROOT / "examples" / "lower_third.kine").render(tmp_path / "a.json")
    assert len(gzip.compress(rendered.path.read_bytes())) < 6000


def test_scenes_and_marks_are_markers_timed_from_the_excerpt(export):
    film = 'scene("a", duration: 1) { draw fill(red) }\nscene("é \\"b\\"") { timeline { wait(1) mark("m") wait(1) } }'
    assert export(film, fps=10, start=0.5)["markers"] == [
        {"cm": "a", "tm": 0, "dr": 5},
        {"cm": 'é "b"', "tm": 5, "dr": 20},
        {"cm": "m", "tm": 15, "dr": 0},
    ]


UNSUPPORTED = {
    "an effect": "draw layer { draw::circle(80, 45, 20, color: red) effect::vignette() }",
    "a shadow": "draw at(60, 20, 40, 40, shadow(fill(red)))",
    "a trail": "draw layer(trail: 0.3) { draw::circle(150 * $TIME_SEC, 45, 9) }",
    "multiply blending": 'draw clip { gfx::blend("multiply") draw::circle(40, 45, 30, color: "gold") }',
    "a canvas that keeps": "canvas { keep: true } draw::circle(150 * $TIME_SEC, 45, 9)",
    "more than 5,000 shapes": "if $FRAME_INDEX == 3 { for i in 0..5001 { draw::rect(i % 100, i / 100, 1, 1) } }",
}


@pytest.mark.parametrize("what", UNSUPPORTED)
def test_what_lottie_lacks_is_refused_or_rasterized(export, tmp_path, what):
    sketch = ks.compile(f'draw::rect(10, 10, 40, 40, color: "teal")\n{UNSUPPORTED[what]}\ndraw::rect(70, 40, 80, 9)')
    with pytest.raises(ks.ScriptError, match=f"Lottie cannot hold {what}") as error:
        export(sketch, **SMALL)
    assert error.value.line == 2
    assert list(tmp_path.iterdir()) == []
    player, frames = sketch.play(**SMALL), [0, 3, 12]
    shown = players["thorvg"](export(sketch, rasterize=True, **SMALL), frames)
    assert min(players["psnr"](player.seek(n).pixels, each) for n, each in zip(frames, shown, strict=True)) > 40


def test_a_transparent_export_has_no_backdrop(export):
    (picture,) = players["thorvg"](export("draw::rect(0, 0, 10, 10)", transparent=True, **SMALL), [0])
    assert np.count_nonzero(picture[..., 3]) == 100


def test_an_archive_holds_the_same_animation(export, tmp_path):
    sketch = ks.compile("draw::circle(90 * $TIME_SEC, 40, 9)")
    with ZipFile(sketch.render(tmp_path / "a.lottie", **SMALL).path) as archive:
        (entry,) = json.loads(archive.read("manifest.json"))["animations"]
        assert json.loads(archive.read(f"a/{entry['id']}.json")) == export(sketch, **SMALL)


@pytest.mark.parametrize(
    ("content", "script"),
    [('{"fr": 1, "layers": []}', 'show(data("a.json"))'), ("[1]", 'if $TIME_SEC > 9 { show(data("a.json")) }')],
)
def test_data_is_never_replaced(export, tmp_path, content, script):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(ExportError, match="choose another name"):
        export(ks.compile(script, folder=tmp_path), **SMALL)
    assert (tmp_path / "a.json").read_text() == content


@pytest.mark.parametrize(("name", "options"), [("a.json", {"motion_blur": 4}), ("a.png", {"rasterize": True})])
def test_options_that_do_not_fit_are_refused(tmp_path, name, options):
    with pytest.raises(ValueError, match="Lottie"):
        ks.compile("").render(tmp_path / name, **options)


def test_a_fade_between_scenes_needs_no_blend_mode(tmp_path):
    source = 'scene("a", 0.2) { draw fill(red) }  scene("b", 0.4, enter: 0.3) { draw fill(blue) }'
    assert "data:image" not in ks.compile(source).render(tmp_path / "a.json").path.read_text()
