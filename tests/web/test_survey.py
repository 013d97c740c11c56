"""What the exporter finds by playing a piece through. None of this needs the web runtime to be built."""

import numpy as np
import pytest

import kinescript as ks
from kinescript.browser.stand_ins import resample as in_page
from kinescript.export.page import survey
from kinescript.export.page.writing import run_survey
from kinescript.media.images import resample
from kinescript.media.text import breaks, direction

FUNCTIONS = {"twice": lambda x: 2 * x}


def test_files_and_conversions_that_input_reaches_are_found(tmp_path):
    for name in ("first", "spelt", "level1", "private"):
        (tmp_path / f"{name}.json").write_text("[1]")
    source = """state n = 0
        show([data("first.json"), py::twice(n)])
        if n > 0 { show([data("spelt.json"), data("level\\(n).json")]) }
        draw clickHandler(fn () { next n = 1 })"""
    job = survey.Job(ks.compile(source, tmp_path, functions=FUNCTIONS), {}, {}, 2, True)
    found = run_survey(job, lambda *_: None)
    assert sorted(found.files) == ["first.json", "spelt.json"]
    assert len(found.tape) == 2
    assert [warning.split(" input")[0] for warning in found.warnings] == ["<script>:3:51:"]
    assert '"level1.json"' in found.warnings[0] and "--include" in found.warnings[0]


def test_a_conversion_that_keeps_changing_is_refused_with_its_place(tmp_path):
    sketch = ks.compile("show(1)\nshow(py::twice($TIME_SEC))", functions=FUNCTIONS)
    with pytest.raises(ks.ScriptError, match="keeps changing cannot work in a web page") as caught:
        sketch.render(f"{tmp_path}/site/", fps=2)
    assert (caught.value.line, caught.value.column) == (2, 6)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.html", {"include": ["../secret.json"]}, "outside the script's folder"),
        ("a.html", {"include": ["none*.json"]}, "no file"),
        ("a.html", {"start": 1}, "takes no `start`"),
        ("a.png", {"include": ["a"]}, "is for a web page"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, name, options, message):
    (tmp_path / "secret.json").write_text("[]")
    (tmp_path / "piece").mkdir()
    with pytest.raises(ValueError, match=message):
        ks.compile("show(1)", tmp_path / "piece").render(tmp_path / name, **options)


@pytest.mark.parametrize("size", [(71, 45), (9, 64), (5, 4), (101, 1)])
def test_a_page_shrinks_images_as_pillow_does(size):
    pixels = np.random.default_rng(1).integers(0, 256, (64, 101, 4), np.uint8)
    assert np.abs(in_page.shrink(pixels, *size, 3.0).astype(int) - resample.shrink(pixels, *size, 3.0)).max() <= 1


@pytest.mark.parametrize("text", ["שלום 12.5% abc def, עולם!", "say مرحبا 42 بك now"])
def test_plain_text_that_was_not_recorded_still_runs_the_right_way(text):
    assert direction._rough_levels(text) == direction.embedding_levels(text)


@pytest.mark.parametrize("text", ["a well-known  line, -3 and 4.5", "日本語です。次は「これ」"])
def test_plain_text_that_was_not_recorded_still_breaks_in_the_right_places(text):
    assert breaks._rough_units(text) == breaks.line_break_units(text)
