"""The mixer places clips exactly, never clips, and gives the same bits for a stretch as for the whole."""

import tracemalloc

import numpy as np
import pytest
from audio import synth

from kinescript.media.audio import RATE
from kinescript.media.audio.clips import Clip, Mix
from kinescript.media.audio.mixer import Mixer
from kinescript.media.audio.sources import SHORTEST_EXACT, USUAL_RATES, length_of, open_source

RAMP = np.arange(1, 1001) / 2048


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sounds")
    sounds = {"level": np.full(RATE, 0.5), "ramp": RAMP, "tone": 0.9 * synth.tone(440, 1), "noise": synth.noise(0.7)}
    return {name: synth.save(folder / f"{name}.wav", samples) for name, samples in sounds.items()}


def mixed(*clips, speech=(), seconds=1):
    return Mixer(Mix(clips, speech)).read(0, seconds * RATE)[0]


def test_a_clip_starts_and_ends_on_its_samples(files):
    samples = mixed(Clip(files["ramp"], 7 / RATE, 3 / RATE, offset=10 / RATE))
    assert samples[6:11].tolist() == [0, *RAMP[10:13], 0] and np.count_nonzero(samples) == 3


def test_a_loop_goes_back_to_the_start_of_its_file(files):
    samples = mixed(Clip(files["ramp"], 0, 3500 / RATE, offset=900 / RATE, loop=True))
    assert samples[:3501].tolist() == [*np.tile(RAMP, 5)[900:4400], 0]


def test_gain_and_fades(files):
    samples = mixed(Clip(files["level"], 0, 60, gain=-6.0206, fade_in=0.2, fade_out=0.4))
    at = [round(time * RATE) for time in (0, 0.1, 0.2, 0.6, 0.8, 0.99)]
    assert samples[at] == pytest.approx([0, 0.125, 0.25, 0.25, 0.125, 0.00625], abs=1e-5)


def test_ducking_is_complete_during_speech_and_holds_through_short_pauses(files):
    samples = mixed(Clip(files["level"], 0, 5, loop=True, duck=-20), speech=((2.5, 3), (1, 2)), seconds=5)
    assert samples[RATE : 3 * RATE] == pytest.approx(0.05)
    assert (samples[: RATE // 2] == 0.5).all() and (samples[4 * RATE :] == 0.5).all()
    assert abs(np.diff(samples)).max() < 1e-4


def test_a_loud_mix_is_turned_down_and_not_distorted(files):
    samples = mixed(*[Clip(files["tone"], 0, 1)] * 3)
    middle, tone = samples[RATE // 4 : RATE // 2], synth.tone(440, 1)[RATE // 4 : RATE // 2]
    assert 0.9 < abs(samples).max() <= 1
    assert abs(middle - tone * (middle @ tone) / (tone @ tone)).max() < 0.01


def test_a_file_at_full_scale_passes_unchanged(tmp_path):
    extremes = [-1, 32767 / 32768] * 500
    assert mixed(Clip(synth.save(tmp_path / "a.wav", extremes), 0, 1))[:1000].tolist() == extremes


@pytest.mark.parametrize("speed", [0.3, 2])
def test_speed_changes_the_length_and_keeps_the_pitch(files, speed):
    samples = mixed(Clip(files["tone"], 0, 4, speed=speed), seconds=4)
    assert np.flatnonzero(samples)[-1] / RATE == pytest.approx(1 / speed, rel=0.05)
    assert abs(np.fft.rfft(samples)).argmax() / 4 == pytest.approx(440, abs=3)


@pytest.mark.parametrize("seed", range(8))
def test_any_stretch_has_the_bits_of_the_whole(files, seed):
    random = np.random.default_rng(seed)
    clips = tuple(
        Clip(
            files[random.choice(list(files))],
            *random.uniform([0, 0, 0, -12, -0.5, -0.5], [3, 2, 0.3, 30, 1, 1]).clip([0, 0, 0, -12, 0, 0]),
            loop=random.random() < 0.5,
            duck=random.choice([0, -9]),
        )
        for _ in range(8)
    )
    mix = Mix(clips, ((1.1, 1.5),))
    whole = np.hstack(list(Mixer(mix).blocks(0, 4 * RATE)))
    assert abs(whole).max() <= 1
    for start, count in random.integers([0, 1], [3 * RATE, RATE // 4], (8, 2)).tolist():
        assert np.array_equal(Mixer(mix).read(start, count), whole[:, start : start + count])


@pytest.mark.parametrize("rate", USUAL_RATES)
def test_a_wav_headers_length_is_the_decoded_one(tmp_path, rate):
    path = synth.save(tmp_path / "a.wav", np.zeros(SHORTEST_EXACT + rate // 7), rate)
    assert length_of(path) == open_source(path).length
    path.write_bytes(path.read_bytes()[:-500])
    assert length_of(path) == open_source(path).length


def test_memory_does_not_grow_with_the_length(files):
    mixer = Mixer(Mix((Clip(files["tone"], 0, 5 * 3600, gain=6, loop=True, fade_out=3600),)))
    tracemalloc.start()
    for _ in mixer.blocks(4 * 3600 * RATE, (4 * 3600 + 60) * RATE):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6
