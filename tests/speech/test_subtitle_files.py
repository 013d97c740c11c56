"""SRT and WebVTT, as people and their tools write them."""

import pytest

from kinescript.base.diagnostics import Fault
from kinescript.media.speech.cues import Cue
from kinescript.media.speech.subtitle_files import read_cues, read_words, to_srt, to_vtt

CUES = [Cue("Tea & toast\nfor two", 1.5, 3.0), Cue("1999", 62.25, 3723.0)]


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,500 --> 00:00:03,000\nTea & toast\nfor two\n\n2\n00:01:02,250 --> 01:02:03,000\n1999\n",
        "\n\n1 \n0:00:01.5-->0:00:03 X1:4\n{\\an8}<i>Tea</i> & toast\n\nfor two\n"
        "2\n0:01:02,25 --> 1:02:03,0\n1999\n\n\n",
        "WEBVTT - a title\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.500 --> 00:03.000 line:0\n"
        "<v Ann>Tea <00:02.000>&amp; <c.loud>toast</c>\nfor two\n\nNOTE unsure\n\n"
        "second\n01:02.250 --> 01:02:03.000\n1999",
    ],
)
def test_every_dialect_gives_the_same_cues(text):
    assert read_cues(text, "a") == CUES


@pytest.mark.parametrize("write", [to_srt, to_vtt])
def test_text_stays_text(write):
    cues = [Cue("<i>a</i> < b --> 0:01 {\\an8} R&D", 0.0, 1.0)]
    assert read_cues(write(cues), "a") == cues
    assert "<i>" not in write(cues)


@pytest.mark.parametrize("write", [to_srt, to_vtt])
def test_a_cue_that_is_a_number_is_not_the_next_ones_number(write):
    cues = [Cue("3", 0, 1), Cue("2", 1, 2), Cue("1", 2, 3)]
    assert read_cues(write(cues), "a") == cues


def test_what_is_written():
    cues = [Cue("One line is not enough for all of these words.", 3661.0004, 3662.9996)]
    lines = "One line is not enough\nfor all of these words.\n\n"
    assert to_srt(cues) == f"1\n01:01:01,000 --> 01:01:03,000\n{lines}"
    assert to_vtt(cues) == f"WEBVTT\n\n01:01:01.000 --> 01:01:03.000\n{lines}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just some notes.", "has no cues"),
        ("", "has no cues"),
        ("1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:00:03,000 -> 00:00:04,000\nb", "times in line 6"),
        ("1\n00:00:01:12 --> 00:00:02:00\na", "times in line 2"),
        ("1\n00:00:05,000 --> 00:00:02,000\na", "line 2 .* ends before"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(Fault, match=message):
        read_cues(text, "a.srt")


def test_timestamps_inside_a_cue_time_its_words():
    words = read_words("WEBVTT\n\n00:01.000 --> 00:04.000\nOne <00:01.250>two <00:03.000>three", "a")
    assert [word.start for word in words] == [1, 1.25, 3]
