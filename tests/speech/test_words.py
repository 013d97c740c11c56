"""Words get times, and are grouped into cues and lines."""

import numpy as np
import pytest
from audio import synth

from kinescript.media.audio.signal import SampleStore
from kinescript.media.speech.cues import LINE, Cue, columns, cue_at, cues_of, lines_of, one_at_a_time
from kinescript.media.speech.narration import recording_name
from kinescript.media.speech.pauses import between_pauses
from kinescript.media.speech.words import Word, aligned, estimated, occurrences, split


def test_a_phrase_is_found_whatever_its_case_and_punctuation():
    words = [Word(text, index, index + 1) for index, text in enumerate(split("It’s a well-known cat, a CAT & 黑猫。"))]
    found = {phrase: list(occurrences(phrase, words)) for phrase in ("it's", "cat", "known cat", "&", "猫", "at")}
    assert found == {"it's": [0], "cat": [3, 5], "known cat": [2.5], "&": [6], "猫": [8], "at": []}


def test_words_take_their_times_from_a_transcript_that_differs():
    heard = [Word(text, index, index + 1) for index, text in enumerate(split("um add twenty two apples"))]
    timed = aligned(split("Add 22 red apples, please."), heard, 6)
    assert [word.start for word in timed] == pytest.approx([1, 2, 3.45, 4, 5], abs=0.1)


@pytest.mark.parametrize("hiss", [0, 0.01])
def test_a_recordings_pauses_fall_at_its_punctuation(hiss):
    time = synth.clock(6)
    is_speaking = ((time > 0.5) & (time < 1.5)) | ((time > 2) & (time < 3.5)) | ((time > 4.5) & (time < 5.5))
    sound = (0.4 * synth.tone(200, 6) * is_speaking + hiss * synth.noise(6)).astype(np.float32)
    words = between_pauses(split("Take one, then take two more. Now stop."), SampleStore([[sound] * 2], 2), 0, 6)
    assert [words[0].start, words[2].start, words[6].start, words[7].end] == pytest.approx([0.5, 2, 4.5, 5.5], abs=0.02)


@pytest.mark.parametrize(
    "text", ["A rather long sentence, which goes on and on. " * 9, "这是一个很长的句子，" * 20, "up " * 99]
)
def test_long_speech_becomes_cues_of_two_short_lines(text):
    words = estimated(split(text))
    cues = cues_of(words, words[-1].end)
    assert "".join(cue.text for cue in cues).replace(" ", "") == text.replace(" ", "")
    assert all(columns(line) <= LINE + 2 for cue in cues for line in lines_of(cue.text))
    assert [cue.end for cue in cues[:-1]] == [cue.start for cue in cues[1:]]


def test_cues_end_with_sentences():
    sentences = ["Halve the list and look at the middle.", "If that is too large, throw the upper half away."]
    assert [cue.text for cue in cues_of(estimated(split(" ".join(sentences))), 9)] == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["Short enough."],
        ["When the step gets small,", "the line hugs the curve closely."],
        ["This straight line becomes", "the tangent which touches there."],
        ["- Ready?", "- Not yet."],
    ],
)
def test_lines_are_balanced_and_prefer_punctuation(lines):
    assert lines_of("\n".join(lines)) == lines


def test_a_later_cue_interrupts_an_earlier():
    cues = one_at_a_time([Cue("b", 1, 2), Cue("a", 0, 3), Cue("c", 4, 5)])
    assert [(cue := cue_at(cues, time)) and cue.text for time in range(6)] == ["a", "b", "a", None, "c", None]


def test_a_recordings_name_is_stable_and_safe():
    assert recording_name("Déjà vu:\n  it's ../here") == recording_name("De\u0301ja\u0300 vu: it's ../here")
    assert recording_name("Déjà vu: it's ../here") == "narration/deja-vu-its-here-b9723230.wav"
    assert recording_name("Go.") != recording_name("Go?")
