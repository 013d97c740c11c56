"""The standard library's executors, whose workers share this process or start as copies of it."""

import gc
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from export.media import MOVING, names_in, video_frames
from PIL import Image

import kinescript as ks
from kinescript.jit.policy import queue

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def forked():
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_workers_leave_no_temporary_folder(tmp_path, monkeypatch, pool):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    with pool(2) as executor:
        rendered = ks.compile(MOVING).render(tmp_path / "a.mp4", fps=30, duration=3, executor=executor)
    assert rendered.frames == 90
    assert [name for name in names_in(temporary) if name.startswith("kine-")] == []


@forks
def test_a_forked_worker_leaves_its_parents_garbage_alone(tmp_path):
    class Codec:
        """Like one of FFmpeg's, which in a child would wait for threads that are not there."""

        def __del__(self):
            (tmp_path / f"closed by {os.getpid()}").touch()

    ks.compile(MOVING).render(tmp_path / "a.png")
    codec = Codec()
    codec.stream = codec
    gc.collect()  # It is now old, so that no chance collection takes it before the fork.
    del codec
    with forked() as executor:
        executor.submit(gc.collect).result()
    gc.collect()
    assert names_in(tmp_path) == ["a.png", f"closed by {os.getpid()}"]


@forks
def test_a_fork_waits_for_the_jit():
    compiling = queue._compiler().submit(time.sleep, 0.3)
    with forked() as executor:
        executor.submit(int)
        assert compiling.done()


def test_what_is_no_executor_is_refused(tmp_path):
    with pytest.raises(TypeError, match="executor"):
        ks.compile(MOVING).render(tmp_path / "a.mp4", executor=4)


@pytest.mark.parametrize(
    "late",
    [
        'video("shot_%d.png", fps: 5)',
        'svg("links.svg")',
        'text([span("\\(py::twice($FRAME_INDEX))", underline: true), formula("x^2")], size: 9)',
    ],
)
def test_workers_draw_what_only_later_frames_ask_for(tmp_path, late):
    for number, color in enumerate(["red", "green", "blue"]):
        Image.new("RGB", (4, 4), color).save(tmp_path / f"shot_{number}.png")
    links = "".join(f'<image href="{name}" width="9" height="9"/>' for name in ("shot_2.png", "gone.png"))
    (tmp_path / "links.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{links}</svg>')
    source = f'draw $TIME_SEC < 0.3 ? image("shot_0.png") : {late}'
    sketch = ks.compile(source, tmp_path, functions={"twice": lambda n: 2 * n})
    options = {"size": (32, 16), "fps": 10, "duration": 1, "cache": False}
    alone = sketch.render(tmp_path / "a.mov", **options)
    with ThreadPoolExecutor(1) as executor:
        shared = sketch.render(tmp_path / "b.mov", executor=executor, **options)
    assert np.array_equal(video_frames(alone.path), video_frames(shared.path))
    assert alone.warnings == shared.warnings
