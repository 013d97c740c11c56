"""Estimates when each word of a recording is spoken, from its silences alone.

The longest pause is matched with the gap between words that best fits the speech on either side of it, favouring
punctuation. Each side is then divided in the same way, and words share a stretch that has no pause by their lengths.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from kinescript.media.audio import RATE
from kinescript.media.audio.signal import SampleStore
from kinescript.media.speech.words import Word, pause_after, seconds_to_say, spread

WINDOW = RATE // 100
WINDOWS_PER_READ = 1000
SHORTEST_PAUSE = 0.12
"""A shorter silence, in seconds, is more likely to be the closure of a consonant."""
SHORTEST_SOUND = 0.05
"""A shorter sound between two pauses is a click."""
SILENCE_DB, ABOVE_NOISE_DB, BELOW_SPEECH_DB = 32.0, 6.0, 15.0
"""Silence is this far below the speech. In a noisy room it is just above the noise, but still well below the speech."""
PUNCTUATION_PULL, PUNCTUATION_SLACK = 0.12, 0.25
"""A pause prefers punctuation that is off by up to this fraction of the speech around it, plus these seconds."""


def between_pauses(words: Sequence[str], source: SampleStore, start: float, length: float) -> list[Word]:
    """Time the words of the part of a recording that begins at `start`. Their times count from there."""
    sounds = _sounds(source, round(start * RATE), round(length * RATE)) or [(0.0, length)]
    timed: list[Word] = []
    waiting = [(words, sounds)]
    while waiting:
        words, sounds = waiting.pop()
        if len(words) == 1 or len(sounds) == 1:
            timed += spread(words, sounds[0][0], sounds[-1][1])
            continue
        pause = 1 + int(np.argmax([after[0] - before[1] for before, after in pairwise(sounds)]))
        gap = _likeliest_gap(words, *(sum(b - a for a, b in side) for side in (sounds[:pause], sounds[pause:])))
        waiting += [part for part in ((words[gap:], sounds[pause:]), (words[:gap], sounds[:pause])) if part[0]]
    return timed


def _likeliest_gap(words: Sequence[str], before: float, after: float) -> int:
    """Return how many words precede a pause that has these seconds of sound on each side. A breath may hold none."""
    elapsed = list(accumulate(map(seconds_to_say, words), initial=0.0))
    total = before + after

    def misfit(gap: int) -> float:
        error = abs(elapsed[gap] / elapsed[-1] * total - before)
        is_marked = 0 < gap < len(words) and pause_after(words[gap - 1]) > 0
        return error - is_marked * (PUNCTUATION_PULL * total + PUNCTUATION_SLACK)

    return min(range(len(elapsed)), key=misfit)


def _sounds(source: SampleStore, first: int, count: int) -> list[tuple[float, float]]:
    """Return the start and end of each stretch between pauses, in seconds."""
    windows = count // WINDOW
    if not windows:
        return []
    reads = ((done, min(WINDOWS_PER_READ, windows - done)) for done in range(0, windows, WINDOWS_PER_READ))
    blocks = (source.read_channels(first + done * WINDOW, size * WINDOW) for done, size in reads)
    power = np.concatenate([np.square(block).reshape(2, -1, WINDOW).mean(axis=(0, 2)) for block in blocks])
    levels = 10 * np.log10(power + 1e-12)
    noise, speech = np.percentile(levels, [3, 95])
    is_loud = levels > max(speech - SILENCE_DB, min(noise + ABOVE_NOISE_DB, speech - BELOW_SPEECH_DB))
    edges = np.flatnonzero(np.diff(is_loud, prepend=False, append=False)) * WINDOW / RATE
    sounds: list[tuple[float, float]] = []
    for start, end in edges.reshape(-1, 2).tolist():
        if sounds and start - sounds[-1][1] < SHORTEST_PAUSE:
            start = sounds.pop()[0]
        sounds.append((start, end))
    return [(start, end) for start, end in sounds if end - start >= SHORTEST_SOUND]
