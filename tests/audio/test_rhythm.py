"""Onsets and beats, on tracks whose times are known."""

from fractions import Fraction

import numpy as np
import pytest
from audio import synth

from kinescript.media.audio import RATE
from kinescript.media.audio.analyser import Analyser
from kinescript.media.audio.clips import whole_file
from kinescript.media.audio.track import open_track


def assert_at(positions, times, within=0.005):
    assert np.array(positions) / RATE == pytest.approx(np.unique(times), abs=within)


@pytest.mark.parametrize(
    ("extension", "rate", "tempo"),
    [
        ("wav", 8000, 60),
        ("wav", 22_050, 174),
        ("flac", 96_000, 90),
        ("mp3", 44_100, 128),
        ("ogg", 48_000, 140),
        ("m4a", 44_100, 105),
    ],
)
def test_clicks_in_any_format(tmp_path, extension, rate, tempo):
    beats = np.arange(0.3, 7.5, 60 / tempo)
    samples = synth.mix([(time, synth.click(rate)) for time in beats], 8, rate)
    track = open_track(whole_file(synth.save(tmp_path / f"a.{extension}", samples, rate)))
    assert_at(track.onsets.positions, beats)
    assert_at(track.beats.positions, beats)
    assert track.beats.tempo(4 * RATE) == pytest.approx(tempo, rel=2e-3)


@pytest.mark.parametrize("tempo", [75, 96, 120, 143, 174])
@pytest.mark.parametrize("loudness", [1, 0.02])
def test_the_beat_of_a_band_is_its_kick_and_snare_and_not_its_hats(tempo, loudness):
    beats, chance = np.arange(0, 11.5, 60 / tempo), np.random.default_rng(tempo)
    hits = synth.drums(beats, RATE)
    notes = [(time, synth.pluck(220 * 2 ** chance.uniform(0, 2), RATE)) for time, _ in hits if chance.random() < 0.4]
    samples = 0.6 * synth.mix(hits + notes, 12, RATE) + 0.1 * synth.tone(55, 12) + 0.005 * synth.noise(12)
    track = synth.track(loudness * samples)
    assert_at(track.onsets.positions, [time for time, _ in hits], within=0.01)
    assert_at(track.beats.positions, beats, within=0.01)


def test_notes_that_overlap_at_uneven_times():
    chance = np.random.default_rng(0)
    times = np.cumsum(chance.uniform(0.08, 0.5, 30))
    notes = [(time, synth.pluck(110 * 2 ** chance.uniform(0, 3), RATE)) for time in times]
    assert_at(synth.track(synth.mix(notes, 12, RATE)).onsets.positions, times)


@pytest.mark.parametrize(
    "sound",
    [
        pytest.param(lambda t: np.sin(2 * np.pi * 60 * t), id="low tone"),
        pytest.param(lambda t: np.sin(2 * np.pi * 440 * t + 4 * np.sin(2 * np.pi * 6 * t)), id="vibrato"),
        pytest.param(lambda t: synth.noise(t[-1] + 1)[: len(t)], id="noise"),
    ],
)
def test_a_held_sound_begins_once_and_has_no_beat(sound):
    t = synth.clock(22)
    track = synth.track(0.5 * sound(t) * (t >= 1) * (t < 21.004))
    assert_at(track.onsets.positions, [1])
    assert track.beats.positions == []


def test_the_beat_goes_on_through_a_rest_but_not_before_or_after_the_music():
    beats = np.arange(3, 15, 0.5)
    played = [(time, synth.kick(RATE)) for time in beats if not 8 < time < 10]
    found = synth.track(synth.mix(played, 19, RATE)).beats
    assert_at(found.positions, beats, within=0.015)
    phases = [found.phase(round(time * RATE)) for time in (2.9, 3.125, 9.25, 14.75, 15.2)]
    assert phases == pytest.approx([0, 0.25, 0.5, 0.5, 0], abs=0.03)


def test_the_beat_follows_a_band_that_speeds_up():
    beats = np.cumsum(np.linspace(0.6, 0.45, 60))
    assert_at(synth.track(synth.mix(synth.drums(beats, RATE), 32, RATE)).beats.positions, beats)


def test_each_song_of_a_mix_has_its_own_tempo():
    beats = np.concatenate([np.arange(0, 24, 60 / 100), np.arange(24, 48, 60 / 132)])
    found = synth.track(synth.mix(synth.drums(beats, RATE), 48, RATE)).beats
    assert [found.tempo(seconds * RATE) for seconds in (0, 15, 33, 99)] == pytest.approx([100, 100, 132, 132], abs=0.1)


@pytest.mark.parametrize("fps", [10, 24, Fraction(30_000, 1001), 60, 256])
def test_each_onset_and_beat_falls_in_exactly_one_frame(fps):
    hits = [(k / 2, synth.click(RATE) * (0.2 if k % 2 else 1)) for k in range(8)]
    track = synth.track(synth.mix(hits, 4, RATE))
    frames = [Analyser(track, float(k / fps), float(1 / fps) if k else 0.0) for k in range(int(4 * fps))]
    expected = [np.ceil(float(Fraction(k, 2) * fps)) for k in range(8)]
    assert [k for k, frame in enumerate(frames) if frame.beat()] == expected
    assert [k for k, frame in enumerate(frames) if frame.onset_strength()] == expected
    strengths = [frames[int(k)].onset_strength() for k in expected]
    assert max(strengths[1::2]) < 0.6 < min(strengths[::2]) <= max(strengths) == 1
