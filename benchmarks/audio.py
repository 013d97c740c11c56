"""Measures the speed and memory of decoding and analysing sound. Run: python benchmarks/audio.py [MINUTES]"""

import runpy
import sys
import tempfile
import time
import tracemalloc
from itertools import cycle, islice
from pathlib import Path

import av
from measuring import fastest

from kinescript.media.audio.analyser import Analyser
from kinescript.media.audio.clips import whole_file
from kinescript.media.audio.decode import decode
from kinescript.media.audio.track import open_track

FORMATS = {"wav": "pcm_s16le", "flac": "flac", "mp3": "libmp3lame", "ogg": "libopus", "m4a": "aac"}
LOOP_SECONDS = 16


def encode(blocks, path):
    """Encode in stereo, at 44.1 kHz if the codec supports it, since most music is."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream(FORMATS[path.suffix[1:]], 48_000 if path.suffix == ".ogg" else 44_100)
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block.copy(), "fltp", "stereo")
            frame.sample_rate = 48_000
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def analyse(path):
    """Return the track, the seconds taken to decode it, and the seconds taken in all."""
    path.touch()  # Otherwise the track of an earlier call would be found in the cache.
    start = time.perf_counter()
    track = open_track(whole_file(path))
    decoded = time.perf_counter()
    _ = track.levels, track.beats
    return track, decoded - start, time.perf_counter() - start


def main(folder, minutes):
    runpy.run_path(Path(__file__).parents[1] / "examples" / "make_track.py")["main"](str(folder / "loop.wav"))
    loop = list(decode(folder / "loop.wav"))

    def music(seconds):
        return islice(cycle(loop), round(len(loop) * seconds / LOOP_SECONDS))

    print(f"{'× real time':<12}{'decoding':>9}{'in all':>8}")
    for extension in FORMATS:
        track, decoding, total = analyse(encode(music(96), folder / f"music.{extension}"))
        print(f"{extension:<12}{96 / decoding:>9.0f}{96 / total:>8.0f}")

    print(f"\n{'each frame':<18}{'µs':>5}")
    for name, *arguments in [("waveform",), ("spectrum",), ("frequency_bytes",), ("bands", 64), ("level",), ("beat",)]:
        taken = fastest(lambda n=name, a=arguments: getattr(Analyser(track, 30, 1 / 60), n)(*a), repeat=99)
        print(f"{name:<18}{taken * 1e6:>5.0f}")

    mix = encode(music(60 * minutes), folder / "mix.wav")
    speed = 60 * minutes / analyse(mix)[2]
    tracemalloc.start()
    analyse(mix)
    print(
        f"\n{minutes:g} minutes: {speed:.0f}× real time, and {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if len(sys.argv) > 1 else 60)
