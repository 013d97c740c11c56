"""Sound lies where its timestamps say."""

from fractions import Fraction

import av
import numpy as np
import pytest

from kinescript.base.diagnostics import Fault
from kinescript.media.audio.decode import decode

RATE = 48_000
FRAME = RATE // 50


def record(path, codec, stretches, video_start=None):
    """Each stretch is the timestamp and the length of some silence with a short tone 0.1 s before its end."""
    with av.open(str(path), "w") as file:
        sound = file.add_stream(codec, RATE, layout="mono")
        sound.codec_context.bit_rate = 96_000
        if video_start is not None:
            video = file.add_stream("mpeg4", 10, width=16, height=16)
            for index in range(30):
                picture = av.VideoFrame(16, 16, "yuv420p")
                picture.pts = round(10 * video_start) + index
                file.mux(video.encode(picture))
            file.mux(video.encode(None))
        for start, seconds in stretches:
            samples = np.zeros((1, round(seconds * RATE)), np.float32)
            samples[0, -RATE // 10 : -RATE // 20] = 0.5 * np.sin(np.arange(RATE // 20) / 8)
            for first in range(0, samples.size, FRAME):
                frame = av.AudioFrame.from_ndarray(samples[:, first : first + FRAME], "flt", "mono")
                frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(start * RATE) + first
                file.mux(sound.encode(frame))
        file.mux(sound.encode(None))
    return path


def tones(path):
    """When each tone begins."""
    loud = np.flatnonzero(abs(np.hstack(list(decode(path)))[0]) > 0.2) / RATE
    return loud[np.diff(loud, prepend=-1) > 0.2].tolist()


@pytest.mark.parametrize(
    ("name", "codec"), [("a.webm", "libopus"), ("a.m4a", "aac"), ("a.mka", "pcm_s16le"), ("a.ts", "mp2")]
)
@pytest.mark.parametrize("gap", [0.04, 0.7])
def test_a_gap_is_silence(tmp_path, name, codec, gap):
    path = record(tmp_path / name, codec, [(0, 0.48), (0.48 + gap, 0.6)])
    assert tones(path) == pytest.approx([0.38, 0.98 + gap], abs=0.015)


def test_a_gap_in_an_ogg_file_is_no_damage(tmp_path):
    path = record(tmp_path / "a.ogg", "libopus", [(0, 1.5), (2.2, 2.5)])
    assert tones(path)[-1] == pytest.approx(4.6, abs=0.015)


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "pcm_s16le"), ("a.mp4", "aac"), ("a.ts", "mp2")])
@pytest.mark.parametrize(("sound_start", "video_start"), [(0.5, 0), (0, 0.3), (7.2, 7)])
def test_time_zero_is_the_first_picture(tmp_path, name, codec, sound_start, video_start):
    path = record(tmp_path / name, codec, [(sound_start, 1)], video_start)
    assert tones(path) == pytest.approx([0.9 + sound_start - video_start], abs=0.015)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.avi", "pcm_s16le"), ("a.wma", "wmav2"), ("a.ac3", "ac3"), ("a.au", "pcm_s16be"), ("a.wv", "wavpack")],
)
def test_any_container_is_read(tmp_path, name, codec):
    path = record(tmp_path / name, codec, [(0, 0.5), (0.5, 0.5)])
    assert tones(path) == pytest.approx([0.4, 0.9], abs=0.05)  # WMA does not record its codec's delay.


@pytest.mark.parametrize("second_start", [0, 1000])
def test_joined_streams_play_one_after_the_other(tmp_path, second_start):
    parts = [record(tmp_path / "a.ts", "mp2", [(start, 0.96)]).read_bytes() for start in (0, second_start)]
    (tmp_path / "both.ts").write_bytes(b"".join(parts))
    assert tones(tmp_path / "both.ts") == pytest.approx([0.86, 1.82], abs=0.015)


def test_a_gap_of_days_is_refused(tmp_path):
    with pytest.raises(Fault, match="more than 4 hours of gaps"):
        tones(record(tmp_path / "a.mka", "pcm_s16le", [(0, 0.2), (200_000, 0.2)]))
