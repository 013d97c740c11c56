"""The benchmarks are run by hand, so these keep their scripts and their judge of pictures working."""

import runpy
from pathlib import Path

import pytest

import kinescript as ks

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
SCRIPTS = sorted(path for folder in ("scenes", "everyday", "pieces") for path in BENCHMARKS.glob(f"{folder}/*.kine"))
pictures = runpy.run_path(str(BENCHMARKS / "pictures.py"))


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    pictures["write_images"](folder)
    return folder


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_script_plays(path, images):
    frame = ks.compile(path.read_text("utf-8"), folder=images).play(pixels=False).step()
    assert len(frame.display_list.commands) or frame.shown


@pytest.mark.parametrize("folder", ["scenes", "everyday"])
def test_every_scene_has_a_twin(folder):
    scenes, twins = ({path.stem for path in BENCHMARKS.glob(f"{folder}/*.{suffix}")} for suffix in ("kine", "mjs"))
    assert scenes == twins


@pytest.mark.parametrize(
    ("tolerance", "one", "other", "is_match"),
    [
        ("SHAPES", "draw::circle(100, 100, 40)", "draw::circle(100.2, 100, 40)", True),
        ("SHAPES", "draw::circle(100, 100, 40)", "draw::circle(102, 100, 40)", False),
        ("SHAPES", "draw::circle(100, 100, 2)", "", False),
        ("TEXT", 'draw::text("one two", 20, 100, 30)', 'draw::text("one two", 20.5, 100, 30)', True),
        ("TEXT", 'draw::text("one two", 20, 100, 30)', 'draw::text("two one", 20, 100, 30)', False),
    ],
)
def test_pictures_match_only_if_they_show_the_same(tolerance, one, other, is_match):
    frames = [ks.compile(source).play(size=(256, 256)).step().pixels for source in (one, other)]
    assert pictures["difference"](*frames).judged(pictures[tolerance])[0] is is_match
