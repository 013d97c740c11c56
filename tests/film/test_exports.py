"""Exports by scene and mark, chapters, and the sheet of beats."""

import av
import numpy as np
import pytest
from PIL import Image

import kinescript as ks
from kinescript.export.storyboard import storyboard

FILM = ks.compile("""
    canvas { width: 64, height: 36, fps: 10 }
    draw fill(color::rgb(round(10 * $TIME_SEC) / 255, 0, 0))
    scene("Première <1>", 0.5) { }
    scene("Steps") { state x = 0.0
        timeline { wait(0.13)  mark("go")  play(0.5) { next x = 1 }  add("dot", 0.3) { } }
    }
    scene("End", 0.4) { }""")


def frames_in(folder, **options):
    FILM.render(folder / "f%d.png", **options)
    return sorted(int(path.stem[1:]) for path in folder.iterdir())


@pytest.mark.parametrize(
    ("options", "first", "end"),
    [
        ({"scene": "Steps"}, 5, 15),
        ({"scene": "Steps", "fps": 7}, 4, 11),
        ({"scene": "Steps", "start": 0.8}, 13, 15),
        ({"scene": "Steps", "start": "go", "duration": 0.2}, 7, 9),
        ({"start": "End"}, 15, 19),
    ],
)
def test_an_excerpt_by_name(tmp_path, options, first, end):
    assert frames_in(tmp_path, **options) == list(range(first, end))


@pytest.mark.parametrize(("options", "frame"), [({"at": "go"}, 7), ({"at": 0.2, "scene": "End"}, 17)])
def test_a_still_by_name(tmp_path, options, frame):
    FILM.render(tmp_path / "a.png", **options)
    assert np.array_equal(np.asarray(Image.open(tmp_path / "a.png").convert("RGBA")), FILM.play().seek(frame).pixels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scene": "Step"}, 'no scene "Step": did you mean `Steps`'),
        ({"start": "x"}, 'no scene or mark "x": it has'),
    ],
)
def test_an_unknown_name_is_refused(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        FILM.render(tmp_path / "a.mp4", **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [("Première <1>", 0, 0.5), ("Steps", 0.5, 1.5), ("End", 1.5, 1.9)]),
        ({"start": 1.0, "duration": 0.7}, [("Steps", 0, 0.5), ("End", 0.5, 0.7)]),
    ],
)
def test_scenes_are_chapters(tmp_path, options, expected):
    FILM.render(tmp_path / "a.mp4", **options)
    with av.open(str(tmp_path / "a.mp4")) as file:
        chapters = [
            (each["metadata"]["title"], *(float(each[side] * each["time_base"]) for side in ("start", "end")))
            for each in file.chapters()
        ]
    assert chapters == expected


def test_a_sheet_has_a_frame_for_each_beat(tmp_path):
    player = FILM.play()
    assert storyboard(player.schedule, range(19), player.settings.fps) == {
        2: "Première <1>",
        7: "Steps: mark go",
        11: "Steps: play x",
        14: "Steps: add dot",
        17: "End",
    }
    assert FILM.render(tmp_path / "a.png", sheet=True).frames == 5


def test_a_stagger_is_one_frame_of_a_sheet():
    player = ks.compile("timeline { for i in 0..9 { start { add(0.5) { } }  wait(0.1) } }").play(fps=10)
    assert storyboard(player.schedule, range(13), player.settings.fps) == {12: "add"}
