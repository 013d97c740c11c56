"""Every format comes out at one rate, one loudness and one time."""

import os
import wave

import numpy as np
import pytest
from audio import synth

from kinescript import audio
from kinescript.base.diagnostics import Fault
from kinescript.media.audio import signal
from kinescript.media.audio.clips import whole_file
from kinescript.media.audio.decode import decode
from kinescript.media.audio.track import open_track

FORMATS = [("wav", 8000), ("wav", 44_100), ("flac", 96_000), ("mp3", 44_100), ("ogg", 48_000), ("m4a", 44_100)]


def decoded(path):
    return np.concatenate(list(decode(path)), axis=1)


def chirp(rate):
    t = synth.clock(1.5, rate)
    return 0.5 * np.sin(2 * np.pi * 400 * t**2) * np.sin(np.pi * t / 1.5)


@pytest.mark.parametrize(("extension", "rate"), FORMATS)
def test_sound_keeps_its_place_and_length_to_the_sample(tmp_path, extension, rate):
    path = synth.save(tmp_path / f"a.{extension}", chirp(rate), rate)
    assert audio.duration(path) == 1.5
    heard, played = decoded(path)[0], chirp(48_000)
    gains = {lag: np.roll(heard, lag) @ played / (played @ played) for lag in range(-40, 41)}
    assert max(gains, key=gains.get) == 0
    assert gains[0] == pytest.approx(1, abs=0.06)  # The MP3 encoder turns its input down by 5%.


def test_mono_is_the_mean_of_the_channels(tmp_path):
    path = synth.save(tmp_path / "a.wav", [np.full(999, 0.5), np.full(999, -0.25)])
    assert decoded(path)[:, 500].tolist() == [0.5, -0.25]
    assert open_track(whole_file(path)).signal.read(500, 1).tolist() == [0.125]


@pytest.mark.parametrize("width", [1, 2, 3, 4])
@pytest.mark.parametrize("channels", [1, 2, 3, 7, 8])
def test_plain_wav_of_any_depth_and_channels(tmp_path, width, channels):
    quarter = bytes([160]) if width == 1 else bytes(width - 1) + bytes([32])
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, width, 22_050, 0, "NONE", ""))
        file.writeframes(quarter * channels * 22_050)
    samples = decoded(tmp_path / "a.wav")
    assert samples.shape == (2, 48_000)
    # A centre or a side speaker adds 0.707 of itself to the front pair, and a rear centre 0.5.
    gain = {7: 1 + 2 * 0.7071 + 0.5, 8: 1 + 3 * 0.7071}.get(channels, 1)
    assert samples[0, 999] == pytest.approx(0.25 * gain, abs=1e-3)


@pytest.mark.parametrize(
    ("speaker", "gains"), list(enumerate([(1, 0), (0, 1), (0.7071, 0.7071), (0, 0), (0.7071, 0), (0, 0.7071)]))
)
def test_surround_sound_keeps_its_loudness(tmp_path, speaker, gains):
    channels = np.zeros((6, 999))
    channels[speaker] = 0.5
    assert 2 * decoded(synth.save(tmp_path / "a.flac", channels))[:, 500] == pytest.approx(gains, abs=1e-3)


def test_tags_need_not_be_utf8(tmp_path):
    path = synth.save(tmp_path / "a.wav", chirp(48_000))
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1"), 1))
    assert audio.duration(path) == 1.5


def test_float_samples_are_made_finite_and_clipped(tmp_path):
    path = synth.save(tmp_path / "a.wav", [0.25, np.nan, np.inf, -7], codec="pcm_f32le")
    assert decoded(path)[0].tolist() == [0.25, 0, 1, -1]


def test_any_name_is_a_file_and_the_content_decides_the_format(tmp_path):
    path = synth.save(tmp_path / "a.flac", chirp(48_000)).rename(tmp_path / "曲 é %03d.MP3")
    assert audio.duration(path) == 1.5


def test_tags_and_a_cut_frame_at_the_end_of_an_mp3_are_no_damage(tmp_path):
    path = synth.save(tmp_path / "a.mp3", chirp(48_000))
    path.write_bytes(path.read_bytes()[:-100] + b"TAG" + bytes(125))
    assert audio.duration(path) == pytest.approx(1.5, abs=0.05)


def test_joined_mp3s_play_one_after_the_other(tmp_path):
    first = synth.save(tmp_path / "a.mp3", chirp(48_000)).read_bytes()
    second = synth.save(tmp_path / "b.mp3", [chirp(44_100)] * 2, 44_100).read_bytes()
    (tmp_path / "both.mp3").write_bytes(first + second)
    assert audio.duration(tmp_path / "both.mp3") == pytest.approx(3, abs=0.15)


def scrambled(data):
    middle = len(data) // 2
    return data[:middle] + np.random.default_rng(0).bytes(len(data) // 4) + data[middle + len(data) // 4 :]


@pytest.mark.parametrize(
    ("extension", "spoil", "reason"),
    [
        ("wav", lambda data: b"", "not a sound file"),
        ("wav", lambda data: data[:30], "not a sound file"),
        ("wav", lambda data: data[: data.index(b"data") + 8], "no sound"),
        ("wav", lambda data: data[:24] + bytes([1, 0, 0, 0]) + data[28:], "only 1 Hz"),
        ("wav", lambda data: data[:22] + bytes([11, 0]) + data[24:], "11 channels"),
        ("mp3", lambda data: b"<html>Not found</html>" * 99, "not a sound file"),
        ("m4a", lambda data: data[: len(data) // 2], "not a sound file"),
        ("m4a", scrambled, "damaged"),
        ("flac", lambda data: data[: len(data) // 2], "cut short"),
        ("flac", scrambled, "damaged|cut short"),
        ("mp3", scrambled, "damaged"),
        ("ogg", scrambled, "damaged"),
    ],
)
def test_a_corrupt_file_is_one_clear_fault(tmp_path, capfd, extension, spoil, reason):
    path = synth.save(tmp_path / f"a.{extension}", 0.3 * synth.noise(6))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Fault, match=f'^cannot read the audio file "a.{extension}": .*({reason})'):
        audio.duration(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.wav", "ffconcat version 1.0\nfile other.mp3\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1.5,\nother.mp3\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_does_not_reach_the_file_that_it_names(tmp_path, name, text):
    synth.save(tmp_path / "other.mp3", chirp(48_000))
    (tmp_path / name).write_text(text)
    with pytest.raises(Fault, match="not a sound file"):
        audio.duration(tmp_path / name)


@pytest.mark.parametrize("name", ["missing.wav", "."])
def test_what_is_no_file_is_a_fault(tmp_path, name):
    with pytest.raises(Fault, match="cannot read the audio file"):
        audio.duration(tmp_path / name)


def test_a_file_is_decoded_once_until_it_changes(tmp_path):
    path = synth.save(tmp_path / "a.wav", np.zeros(4800))
    track = open_track(whole_file(path))
    assert open_track(whole_file(path)) is track
    os.utime(synth.save(path, np.full(4800, 0.5)), (0, 0))
    assert open_track(whole_file(path)).signal.peak == 0.5


def test_a_signal_too_long_for_memory_reads_the_same(monkeypatch):
    monkeypatch.setattr(signal, "IN_MEMORY", 100)
    ramp = np.arange(1, 1001, dtype=np.float32) / 1024
    stored = signal.Signal(signal.SampleStore(np.split(ramp, 10), channels=1))
    assert stored.read(-2, 1004).tolist() == [0, 0, *ramp, 0, 0]
    assert not stored.read(10**15, 9).any()


def test_peaks(tmp_path):
    path = synth.save(tmp_path / "a.wav", synth.mix([(1.2, np.array([0.5, -0.25]) / 0.6)], 4, 48_000))
    assert audio.peaks(path, 4).tolist() == [[0, 0], [-0.25, 0.5], [0, 0], [0, 0]]
    assert audio.peaks(path, 5000).shape == (5000, 2)
