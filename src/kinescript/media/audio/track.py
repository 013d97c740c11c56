"""The analysis of a mix. Each part is computed on first use, and once per process."""

from functools import cached_property

import numpy as np

from kinescript.base.memo import Memo
from kinescript.base.replay import replayable
from kinescript.media.audio import RATE
from kinescript.media.audio.beats import Beats
from kinescript.media.audio.clips import Mix, whole_file
from kinescript.media.audio.features import SpectralFeatures, levels, spectral_features
from kinescript.media.audio.onsets import Onsets, find_onsets
from kinescript.media.audio.signal import Floats, SampleStore, Signal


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

    def __getstate__(self) -> dict[str, object]:
        """Finish the analysis before it is pickled, so that a web page need not stall for it."""
        return vars(self) | {name: getattr(self, name) for name in ("levels", "features", "onsets", "beats")}


_tracks: Memo[Track] = Memo(3)


@replayable("the analysis of sound")
def open_track(mix: Mix) -> Track:
    """Return a mix's track, which is made again only if one of its files has changed. A bad file is a `Fault`."""
    from kinescript.media.audio.sources import version_of

    key = mix, *map(version_of, mix.files)
    return _tracks.get(key) or _tracks.put(key, Track(Signal(_samples_of(mix))), 1)


def _samples_of(mix: Mix) -> SampleStore:
    from kinescript.media.audio.mixer import Mixer
    from kinescript.media.audio.sources import open_source

    if len(mix.clips) == 1 and mix == whole_file(mix.clips[0].file):
        return open_source(mix.clips[0].file)  # Mixing would only copy it, in a third of the time that decoding takes.
    mixer = Mixer(mix)
    return SampleStore(((left + right) * np.float32(0.5) for left, right in mixer.blocks(0, mixer.length)), channels=1)
