"""Measures 1080p video under a title, played and exported. Run: python benchmarks/video.py

If MoviePy is installed, it makes the same picture, with its default encoder settings, for comparison.
"""

import resource
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import av
from measuring import at_least, figure, print_header, print_row

import kinescript as ks
from kinescript.media.text import fonts

FPS, SECONDS, SIZE = 60, 3, (1920, 1080)
TITLE = "On location"
SCRIPT = f'draw video("in.mp4")\ndraw centered(text("{TITLE}", size: 140, color: "white"))'


def make_clip(path):
    graph = av.filter.Graph()
    graph.link_nodes(graph.add("testsrc2", f"size=1920x1080:rate={FPS}"), graph.add("buffersink")).configure()
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FPS, {"preset": "superfast", "g": str(FPS)})
        stream.width, stream.height = SIZE
        for _ in range(FPS * SECONDS):
            frame = graph.pull()
            frame.pict_type = av.video.frame.PictureType.NONE
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def play(folder, frames=FPS * SECONDS):
    player = ks.compile(SCRIPT, folder).play(fps=FPS, size=SIZE)
    for _ in range(frames):
        _ = player.step().pixels


def export(folder, duration=SECONDS):
    ks.compile(SCRIPT, folder).render(folder / "ours.mp4", fps=FPS, size=SIZE, duration=duration)


def export_with_moviepy(folder):
    from moviepy import CompositeVideoClip, TextClip, VideoFileClip

    with VideoFileClip(folder / "in.mp4") as clip:
        font = Path(fonts.__file__).with_name("data") / "Inter.ttf"
        title = TextClip(font, TITLE, font_size=140, color="white", duration=SECONDS).with_position("center")
        CompositeVideoClip([clip, title], use_bgclip=True).with_duration(SECONDS).write_videofile(
            folder / "theirs.mp4", logger=None
        )


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(name, work, folder):
    """Print and return the frames a second."""
    start, cpu = time.perf_counter(), cpu_seconds()
    work(folder)
    rate = FPS * SECONDS / (time.perf_counter() - start)
    print_row(name, figure(rate), figure(1000 * (cpu_seconds() - cpu) / (FPS * SECONDS)))
    return rate


def main(folder):
    make_clip(folder / "in.mp4")
    play(folder, 2)  # These two load the kernels.
    export(folder, 2 / FPS)
    print_header("1080p under a title", "frames a second", "CPU ms a frame")
    played, exported = measure("played", play, folder), measure("exported", export, folder)
    theirs = measure("MoviePy", export_with_moviepy, folder) if find_spec("moviepy") else None
    print("\nplayback:", at_least(played, FPS, " frames a second"))
    print("export against MoviePy:", at_least(exported / theirs, 2) if theirs else "run `pip install moviepy`")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
