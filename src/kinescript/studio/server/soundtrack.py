"""Serves the piece's sound, mixed as for an export, so that the two agree whatever the browser can read."""

import io

from kinescript.base.memo import Memo
from kinescript.media.audio.clips import Clip, Mix
from kinescript.studio.channel import Message
from kinescript.studio.server.watcher import stamp_of

PEAKS = 4000
"""The waveform has more peaks than a timeline has pixels."""
STARTED_SOUNDS = 1000


class Soundtrack:
    """The mix, and the sounds that handlers and timers start. The page asks for those by names that are given here."""

    def __init__(self) -> None:
        self._mix = Mix()
        self._started: Memo[Mix] = Memo(STARTED_SOUNDS)

    def replace_mix(self, message: Message) -> None:
        self._mix = Mix(tuple(map(Clip.from_json, message["clips"])), tuple(map(tuple, message["speech"])))

    def name_sound(self, message: Message) -> str:
        """Returns a name that is the same for the same samples, so that the page fetches them once."""
        clip = Clip.from_json(message["clip"])._replace(start=0.0)
        name = f"{hash((clip, stamp_of(clip.file))):x}"
        self._started.put(name, Mix((clip,)), 1)
        return name

    def waveform(self) -> Message:
        from kinescript.media.audio.track import open_track

        track = open_track(self._mix)
        peaks = abs(track.signal.peaks(PEAKS)).max(axis=1)
        loudest = float(peaks.max()) or 1.0
        return {"seconds": track.duration, "peaks": [round(float(peak) / loudest, 3) for peak in peaks]}

    def wave(self, name: str | None) -> bytes | None:
        """Returns the named sound or else the mix as a WAV file, or None if there is no such sound."""
        from kinescript.media.audio.mixer import Mixer, write_wav

        mix = self._mix if name is None else self._started.get(name)
        if not (mix and mix.clips):
            return None
        content, mixer = io.BytesIO(), Mixer(mix)
        write_wav(content, mixer.blocks(0, mixer.length))
        return content.getvalue()
