"""Sounds whose every onset and beat is known, and files of them."""

import av
import numpy as np

from kinescript.media.audio.signal import SampleStore, Signal
from kinescript.media.audio.track import Track

CODECS = {"wav": "pcm_s16le", "flac": "flac", "mp3": "libmp3lame", "ogg": "libopus", "m4a": "aac"}


def save(path, samples, rate=48_000, codec=None):
    """`samples` is one channel, or (channels, n)."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
    with av.open(f"file:{path}", "w") as file:
        stream = file.add_stream(codec or CODECS[path.suffix[1:]], rate, layout=layout)
        for start in range(0, samples.shape[1], rate):
            frame = av.AudioFrame.from_ndarray(samples[:, start : start + rate].copy(), "fltp", layout)
            frame.sample_rate, frame.pts = rate, start
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def track(samples):
    """Of samples at 48 kHz, with no file between."""
    return Track(Signal(SampleStore([np.clip(samples, -1, 1).astype(np.float32)], channels=1)))


def clock(seconds, rate=48_000):
    return np.arange(round(seconds * rate)) / rate


def tone(hertz, seconds, rate=48_000):
    return np.sin(2 * np.pi * hertz * clock(seconds, rate))


def noise(seconds, rate=48_000):
    return np.random.default_rng(1).uniform(-1, 1, round(seconds * rate))


def dying(sound, seconds, rate):
    t = np.arange(len(sound)) / rate
    return sound * np.exp(-t / seconds) * np.minimum(1, (t[-1] - t) / (t[-1] / 4))


def click(rate):
    return dying(noise(0.02, rate), 0.003, rate)


def kick(rate):
    t = clock(0.3, rate)
    return dying(np.sin(2 * np.pi * (50 * t + 3 * (1 - np.exp(-t / 0.03)))), 0.09, rate)


def snare(rate):
    return dying(0.5 * noise(0.2, rate) + 0.4 * tone(190, 0.2, rate), 0.05, rate)


def hat(rate):
    return dying(0.1 * np.diff(noise(0.08, rate)), 0.015, rate)


def pluck(hertz, rate):
    return dying(sum(tone(hertz * k, 0.8, rate) / k**2 for k in (1, 2, 3, 4)) * 0.3, 0.25, rate)


def mix(hits, seconds, rate):
    """`hits` is pairs of a time and a sound."""
    track = np.zeros(round(seconds * rate))
    for time, sound in hits:
        part = track[round(time * rate) :][: len(sound)]
        part += sound[: len(part)]
    return 0.6 * track


def drums(beats, rate):
    """Kick and snare by turns, with a hat on and between the beats."""
    sounds, tick = (kick(rate), snare(rate)), hat(rate)
    halves = np.concatenate([beats, (beats[:-1] + beats[1:]) / 2])
    return [(time, sounds[k % 2]) for k, time in enumerate(beats)] + [(time, tick) for time in halves]
