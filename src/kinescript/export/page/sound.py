"""A page's sound: a compressed track for the speakers, and exact samples if the script listens to it."""

from io import BytesIO
from pathlib import Path

import numpy as np

from kinescript.export.spec import OutputSpec

SOUNDTRACK = "/soundtrack"


def for_analysis(path: Path, is_heard: bool) -> bytes:
    """Return a file's mono samples as `browser.stand_ins.audio` reads them; or as much silence, which packs to nothing.

    Each is stored as its difference from the last, with the low bytes apart from the high, which gzip does best with.
    """
    from kinescript.media.audio.signal import FULL_SCALE
    from kinescript.media.audio.track import open_track

    signal = open_track(path).signal
    samples = (signal.read(0, signal.length) * (FULL_SCALE * is_heard)).astype("<i2")
    return np.diff(samples, prepend=np.int16(0)).view(np.uint8).reshape(-1, 2).T.tobytes()


def soundtrack(spec: OutputSpec) -> bytes:
    """Return the piece's sound as Opus in WebM, which every browser plays."""
    import av

    from kinescript.export.formats.soundtrack import Soundtrack

    content = BytesIO()
    with av.open(content, "w", "webm") as file:
        track = Soundtrack(file, "libopus", spec)
        track.write_until(len(spec.frames))
        track.finish()
    return content.getvalue()
