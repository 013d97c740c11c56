"""Spectra, levels and bands, against closed forms."""

import tracemalloc

import numpy as np
import pytest
from audio import synth

from kinescript.media.audio.analyser import Analyser


def at(track, time):
    return Analyser(track, time, 1 / 60)


@pytest.fixture(scope="module")
def note():
    """1500 Hz, which is bin 64, at half scale from 1 s to 3 s of four."""
    t = synth.clock(4)
    return synth.track(0.5 * synth.tone(1500, 4) * (t >= 1) * (t < 3))


def test_the_spectrum_is_in_amplitudes_and_centred_on_the_time(note):
    assert at(note, 2).spectrum()[62:67] == pytest.approx([0, 0.25, 0.5, 0.25, 0], abs=1e-4)
    assert [at(note, time).spectrum()[64] for time in (0.978, 1, 1.022)] == pytest.approx([0, 0.25, 0.5], abs=2e-3)


def test_the_waveform_is_centred_on_the_time(note):
    assert at(note, 1).waveform() == pytest.approx([0] * 512 + list(0.5 * synth.tone(1500, 1)[:512]), abs=1e-4)


def test_band_levels_are_the_rms_of_their_bins(note):
    moment = at(note, 2)
    assert moment.band_level(250, 4000) == pytest.approx(np.sqrt((0.25 + 2 * 0.0625) / 160), rel=1e-3)
    assert moment.band_level(1500, 1500) == moment.band_level(1501, 1502) == pytest.approx(0.5, abs=1e-4)
    assert moment.band_level(20, 250) < 1e-4
    assert moment.band_level(30_000, 1e308) == moment.band_level(1.7e308, 1.7e308) == 0


def test_the_level_attacks_fast_and_releases_slowly(note):
    steady = 0.5 / np.sqrt(2)
    assert [at(note, time).level() for time in (0.9, 2, 9)] == pytest.approx([0, steady, 0], abs=1e-4)
    assert (steady - at(note, 1.075).level()) / (steady - at(note, 1.05).level()) == pytest.approx(1 / np.e, rel=0.05)
    assert at(note, 3.25).level() / at(note, 3.1).level() == pytest.approx(1 / np.e, rel=0.01)


def test_frequency_bytes_are_those_of_an_analyser_node_read_60_times_a_second():
    samples = 0.2 * synth.noise(3) * np.exp(-2 * synth.clock(3)) + 0.01 * synth.tone(700, 3)
    track, padded = synth.track(samples), np.pad(samples, 1024)
    turns = 2 * np.pi * np.arange(2048) / 2048
    blackman, smoothed = 0.42 - 0.5 * np.cos(turns) + 0.08 * np.cos(2 * turns), 0
    for frame in range(91):
        smoothed = 0.8 * smoothed + 0.2 * np.abs(np.fft.rfft(padded[800 * frame :][:2048] * blackman))[:1024] / 2048
    expected = np.floor(np.clip(255 / 70 * (20 * np.log10(smoothed) + 100), 0, 255))
    assert at(track, 1.5).frequency_bytes() == pytest.approx(expected, abs=1)
    assert expected.max() > 150


@pytest.mark.parametrize("loudness", [0.8, 0.05])
@pytest.mark.parametrize("count", [1, 24, 1024])
def test_a_tone_fills_its_own_band_however_loud_the_track(loudness, count):
    heights = np.array(at(synth.track(loudness * synth.tone(1500, 2) * np.hanning(96_000)), 1).bands(count))
    own = int(count * np.log(1500 / 40) / np.log(400))
    assert len(heights) == count and heights[own] == pytest.approx(1, abs=0.01)
    assert np.all(heights[np.abs(np.arange(count) - own) > max(1, count // 24)] < 0.1)


def test_bars_fall_smoothly_to_nothing(note):
    heights = [at(note, 3.03 + frame / 60).bands(24)[14] for frame in range(26)]
    assert heights[0] > 0.7 and heights[-1] == 0
    assert all(-0.1 < step <= 0 for step in np.diff(heights))


def everything(moment):
    arrays = moment.waveform() + moment.spectrum() + moment.frequency_bytes() + moment.bands(9)
    return [*arrays, moment.level(), moment.onset_strength(), moment.beat(), moment.tempo(), moment.beat_phase()]


@pytest.mark.parametrize("samples", [1, 5000])
def test_silence_gives_zeros(samples):
    assert not any(everything(at(synth.track(np.zeros(samples)), 0)))


def test_long_after_the_end_there_is_silence(note):
    assert not any(everything(at(note, 1e9)))


def test_the_order_of_asking_changes_nothing():
    samples, times = synth.mix(synth.drums(np.arange(0, 3, 0.5), 48_000), 3, 48_000), np.arange(0, 3, 0.25)
    one, other = synth.track(samples), synth.track(samples)
    assert [everything(at(one, t)) for t in times] == [everything(at(other, t)) for t in times[::-1]][::-1]


def test_memory_grows_far_slower_than_the_spectra():
    def peak(seconds):
        track = synth.track(np.tile(synth.mix([(0.1, synth.click(48_000))], 0.5, 48_000), 2 * seconds))
        tracemalloc.start()
        everything(at(track, 1))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    spectra_of_a_minute = 60 * 48_000 / 512 * 1024 * 4
    assert peak(70) - peak(10) < spectra_of_a_minute / 20
