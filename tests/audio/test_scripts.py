"""Sound as a script hears it."""

import runpy
from pathlib import Path

import pytest
from audio import synth

import kinescript as ks

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    path = tmp_path_factory.mktemp("music") / "track.wav"
    runpy.run_path(EXAMPLES / "make_track.py")["main"](str(path))
    return path


def test_the_example_track_is_counted_beat_by_beat(music):
    source = """prop beats = 0
        on_frame { if audio::detect::get_beat() { beats += 1 } }
        show([beats, round(audio::tempo()), round(10 * audio::beat_phase())])"""
    player = ks.compile(source).play(audio=music, fps=10)
    assert [player.seek(k).shown for k in (0, 157, 14)] == [["[1, 120, 0]"], ["[32, 120, 4]"], ["[3, 120, 8]"]]


def test_two_players_each_hear_their_own_file(tmp_path):
    sketch = ks.compile("show([audio::detect::get_bass() > 0.05, audio::detect::get_mid() > 0.02])")
    files = [synth.save(tmp_path / f"{hertz}.wav", 0.5 * synth.tone(hertz, 1)) for hertz in (100, 1000)]
    players = [sketch.play(audio=file, fps=10) for file in (*files, None)]
    assert [player.seek(5).shown for player in players] == [["[true, false]"], ["[false, true]"], ["[false, false]"]]


def test_the_visualiser_lights_up_with_music(music):
    sketch = ks.load(EXAMPLES / "visualiser.kine")
    quiet, loud = (sketch.play(audio=file, fps=4, scale=0.2).seek(2).pixels[..., :3].mean() for file in (None, music))
    assert loud > 1.3 * quiet
