"""Times exports. Run: python benchmarks/export.py [formats] [overhead] [chunks] [memory]"""

import argparse
import inspect
import tempfile
import wave
from collections.abc import Callable
from concurrent.futures import Executor, Future
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import Any

import av
import numpy as np
from measuring import KINE, PIECES, peak_memory, seconds

import kinescript as ks
from kinescript.export.formats import FORMATS


def dots(count: int) -> str:
    return (PIECES / "dots.kine").read_text("utf-8").replace("param count = 1000", f"param count = {count}")


SCENES = {
    "square and title": (PIECES / "square.kine").read_text("utf-8"),
    "1,000 dots": dots(1000),
    "10,000 dots": dots(10_000),
}
PICTURE_FORMATS = {suffix: format for suffix, format in FORMATS.items() if format.pictures and not format.keyframed}


def output_name(suffix: str) -> str:
    return f"out_%05d{suffix}" if FORMATS[suffix].still else f"out{suffix}"


def formats(folder: Path) -> None:
    """Frames a second at 1920x1080, for each format: the median of three exports of 100 frames."""
    print(f"| format | {' | '.join(SCENES)} |\n|---|{'---|' * len(SCENES)}")
    for suffix, format in PICTURE_FORMATS.items():
        rates = []
        for source in SCENES.values():
            sketch, path = ks.compile(source), folder / output_name(suffix)
            sketch.render(path, fps=50, duration=0.1)
            rates.append(100 / median(seconds(sketch.render, path, fps=50, duration=2) for _ in range(3)))
        print(f"| {format.name} | {' | '.join(f'{rate:.0f}' for rate in rates)} |", flush=True)


def overhead(folder: Path) -> None:
    """An MP4 export against x264 (veryfast, CRF 18) alone, given the same frames already in YUV."""
    print("| scene | export, s | x264 alone, s | ratio |\n|---|---|---|---|")
    for name, source in SCENES.items():
        sketch = ks.compile(source)
        player = sketch.play()
        frames = [
            av.VideoFrame.from_ndarray(np.array(player.step().pixels), "rgba").reformat(
                format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
            )
            for _ in range(300)
        ]
        rounds = [
            (seconds(sketch.render, folder / "out.mp4", duration=5), seconds(encode, frames, folder / "alone.mp4"))
            for _ in range(4)
        ]
        ours, alone = map(min, zip(*rounds, strict=True))
        print(f"| {name} | {ours:.2f} | {alone:.2f} | {ours / alone:.2f} |", flush=True)


def encode(frames: list[av.VideoFrame], path: Path) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 60, {"preset": "veryfast", "crf": "18"})
        stream.width, stream.height, stream.thread_type = frames[0].width, frames[0].height, "FRAME"
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, Fraction(1, 60)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


class Replay(Executor):
    """An executor that caches each chunk's result, so that a second export times only the sender's own work."""

    def __init__(self) -> None:
        self.results: dict[range, Any] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if args[1] not in self.results:
            self.results[args[1]] = fn(*args)
        future: Future[Any] = Future()
        future.set_result(self.results[args[1]])
        return future


def chunks(folder: Path) -> None:
    """The serial share of a chunked 30 s MP4 with sound, and the speed-up that Amdahl's law gives for it.

    The serial parts are sending, joining, the sound, and the runs of a script with state, which every worker repeats.
    """
    with wave.open(str(folder / "sound.wav"), "wb") as sound:
        sound.setparams((2, 2, 48000, 0, "NONE", ""))
        sound.writeframes(np.random.default_rng(0).integers(-3000, 3000, 2 * 48000 * 30, "<i2").tobytes())
    print("| scene | one worker, s | joining, s | script, s | serial | 16 workers | 64 workers |\n|" + "---|" * 7)
    for name, source in SCENES.items():
        sketch = ks.compile(source)
        options = {"audio": folder / "sound.wav", "executor": Replay(), "workers": 16}
        whole, joining = (seconds(sketch.render, folder / "out.mp4", **options) for _ in range(2))
        script = seconds(sketch.play().seek, 30 * 60)
        serial = (joining + script) / whole
        gains = " | ".join(f"{1 / (serial + (1 - serial) / workers):.1f}x" for workers in (16, 64))
        print(f"| {name} | {whole:.1f} | {joining:.2f} | {script:.2f} | {serial:.1%} | {gains} |", flush=True)


def memory(folder: Path) -> None:
    """Peak memory of the whole command, in MB, at 480x270."""
    script = folder / "a.kine"
    script.write_text(dots(30))
    print("| format | 1,000 frames | 10,000 frames | growth |\n|---|---|---|---|")
    for suffix, format in PICTURE_FORMATS.items():
        command = [*KINE, "render", str(script), "--no-cache", "-o", str(folder / output_name(suffix))]
        command += ["--scale=0.25", "--fps=50", "--no-native"]
        _, short, long = (peak_memory([*command, f"--duration={count / 50}"]) for count in (5, 1000, 10000))
        print(f"| {format.name} | {short / 1e6:.0f} | {long / 1e6:.0f} | {long / short - 1:+.1%} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (formats, overhead, chunks, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    for name in parser.parse_args().parts or parts:
        print(f"\n{inspect.getdoc(parts[name])}\n")
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
