"""The analysis of a mix. Each part is computed on first use, and once per process."""

from functools import cached_property

import numpy as np

from kinescript.base.memo import Memo
from kinescript.media.audio import RATE
from kinescript.media.audio.beats import Beats
from kinescript.media.audio.clips import Mix
from kinescript.media.audio.features import SpectralFeatures, levels, spectral_features
from kinescript.media.audio.mixer import Mixer
from kinescript.media.audio.onsets import Onsets, find_onsets
from kinescript.media.audio.signal import Floats, Signal
from kinescript.media.audio.sources import version_of


class Track:
    def __init__(self, signal: Signal) -> None:
        self.signal = signal
        self.duration = signal.length / RATE

    @cached_property
    def levels(self) -> Floats:
        return levels(self.signal)

    @cached_property
    def features(self) -> SpectralFeatures:
        return spectral_features(self.signal)

    @cached_property
    def onsets(self) -> Onsets:
        return find_onsets(self.signal, self.features.novelty, self.features.accent)

    @cached_property
    def beats(self) -> Beats:
        return Beats(self.features.accent, self.onsets.positions)


_tracks: Memo[Track] = Memo(3)


def open_track(mix: Mix) -> Track:
    """Return a mix's track, which is made again only if one of its files has changed. A bad file is a `Fault`."""
    key = mix, *map(version_of, mix.files)
    if (track := _tracks.get(key)) is None:
        mixer = Mixer(mix)
        mono = ((left + right) * np.float32(0.5) for left, right in mixer.blocks(0, mixer.length))
        track = _tracks.put(key, Track(Signal(mono)), 1)
    return track
