"""A page's sound, as Opus in WebM, which every browser plays. The page never mixes, so it holds no original file."""

from base64 import b64encode
from dataclasses import replace
from io import BytesIO
from math import ceil
from pathlib import Path

from kinescript.export.spec import OutputSpec
from kinescript.media.audio.clips import whole_file


def soundtrack(spec: OutputSpec) -> str:
    """Return the mix of a spec, in base64."""
    import av

    from kinescript.export.formats.soundtrack import Soundtrack

    content = BytesIO()
    with av.open(content, "w", "webm") as file:
        track = Soundtrack(file, "libopus", spec)
        track.write_until(len(spec.frames))
        track.finish()
    return b64encode(content.getvalue()).decode()


def sample(file: Path, spec: OutputSpec) -> str:
    """Return the whole of a file that a handler or a timer may start, as `soundtrack` does."""
    mix = whole_file(file)
    return soundtrack(replace(spec, mix=mix, frames=range(ceil(mix.end * spec.fps))))
