"""Synthesises sixteen seconds of music for visualiser.kine. Run: python examples/make_track.py track.wav"""

import sys
import wave

import numpy as np

RATE = 48_000
BEAT = 0.5
CHORDS = [(57, 60, 64), (53, 57, 60), (48, 55, 64), (55, 59, 62)] * 2  # MIDI notes: Am, F, C, G.


def clock(seconds):
    return np.arange(round(seconds * RATE)) / RATE


def fading(sound, seconds):
    t = np.arange(len(sound)) / RATE
    return sound * np.exp(-t / seconds) * np.minimum(1, (t[-1] - t) / 0.05)


def note(pitch, seconds, harmonics):
    phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * clock(4 * seconds)
    return fading(sum(np.sin(k * phase) / k**1.3 for k in range(1, harmonics + 1)), seconds)


def compose():
    """Pairs of a beat and the sound that starts on it."""
    t = clock(0.4)
    noise = np.random.default_rng(0).uniform(-1, 1, len(t))
    kick = fading(np.sin(2 * np.pi * (48 * t + 3.5 * (1 - np.exp(-t / 0.03)))), 0.11)
    clap, hat = 0.4 * fading(noise, 0.05), 0.1 * fading(np.diff(noise), 0.025)
    for bar, chord in enumerate(CHORDS):
        for beat in range(4 * bar, 4 * bar + 4):
            yield beat, kick + clap * (bar > 1 and beat % 2)
            yield beat + 0.5, hat
            yield beat + 0.5, 0.3 * note(chord[0] - 12, 0.09, 8)
        for step in range(16):
            yield 4 * bar + step / 4, 0.14 * note(chord[step % 3] + 12 * (step // 3 % 3), 0.12, 2 + bar // 2)


def track():
    """The samples, which peak a decibel below full scale."""
    length = round(4 * len(CHORDS) * BEAT * RATE)
    samples = np.zeros(length + RATE)
    for beat, sound in compose():
        samples[round(beat * BEAT * RATE) :][: len(sound)] += sound
    return samples[:length] * 0.885 / np.abs(samples).max()


def main(path):
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((track() * 32_768).astype("<i2").tobytes())


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "track.wav")
