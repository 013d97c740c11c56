"""Makes the promo's screen recording and its music. Run: python examples/promo/make_assets.py"""

import runpy
from pathlib import Path

import av
import numpy as np

import kinescript as ks

HERE = Path(__file__).parent


def write_music(path: Path) -> None:
    composer = runpy.run_path(str(HERE.parent / "make_track.py"))
    frame = av.AudioFrame.from_ndarray(composer["track"]().astype(np.float32)[np.newaxis], "flt", "mono")
    frame.sample_rate, frame.pts = composer["RATE"], 0
    with av.open(path, "w") as file:
        stream = file.add_stream("libopus", frame.sample_rate, layout="mono", bit_rate=32_000)
        file.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    ks.load(HERE / "screen.kine").render(HERE / "screen.mp4", quality="low")
    write_music(HERE / "music.opus")
