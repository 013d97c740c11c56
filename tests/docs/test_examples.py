"""The films among the examples load with no warning, and draw the middle of every few beats."""

from pathlib import Path

import pytest

import kinescript as ks

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "size"),
    [("explainer", None), ("quicksort", None), ("island", None), ("promo", None), ("promo", (1080, 1920))],
)
def test_a_film_plays_without_warnings(name, size):
    player = ks.load(EXAMPLES / f"{name}.kine").play(size=size, scale=0.1, fps=1, native=False)
    middles = sorted((beat.start + beat.end) / 2 for beat in player.schedule)
    pictures = {player.seek(int(time)).pixels.tobytes() for time in middles[:: len(middles) // 5]}
    assert len(pictures) >= 4 and player.host.warnings == []


def test_the_explainer_is_short_to_write_and_has_all_of_its_narration():
    script = EXAMPLES / "explainer.kine"
    settings = ks.load(script).play(pixels=False).settings
    assert len(script.read_text("utf-8").splitlines()) < 100 and settings.duration >= 60
    assert {said.utterance.file for said in settings.speech.said} == set(EXAMPLES.glob("narration/*.opus"))


@pytest.mark.parametrize("name", ["explainer", "quicksort", "island"])
def test_a_seek_in_a_film_replays_nothing(name):
    film = ks.load(EXAMPLES / f"{name}.kine").program.film
    assert not any(facts.keeps_history for facts in (film.top, *film.scenes.values()))
