import os
import subprocess
import sys
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction

import av
import numpy as np
import psutil
import pytest
from export.media import MOVING, beep, first_sound, frames_of, names_in, played, write_wav
from PIL import Image

import kinescript as ks
from kinescript.export import ExportError
from kinescript.export.workers import dispatcher, worker

BUSY = """
import "parts/dot.kine" as parts
canvas { width: 96, height: 48, fps: 30, keep: true, background: black }
state right = false
prop drift = 0.0
on_frame { drift += random() / 4 }
every(0.7, fn () { animate(spring(), fn () { next right = !right }) })
draw clickHandler(fn () { drift = 0.0 })
draw::background(color: color::rgb(a: 0.1))
parts::dot(right ? 80 : 10, 10 + drift, 3 + 20 * audio::detect::get_level())
draw::rect(x: $TIME_MINUTE, y: 44, width: 2, height: 2)
if $TIME_SEC > 2.5 { draw at(0, 30, 8, 8, image("late.png")) }
"""


@pytest.fixture
def busy(tmp_path):
    """A sketch with state, springs, trails, input, audio, an import and a late asset; and its options."""
    folder = tmp_path / "sketch"
    (folder / "parts").mkdir(parents=True)
    (folder / "a.kine").write_text(BUSY)
    (folder / "parts" / "dot.kine").write_text("fn dot(x, y, r) { draw::circle(x: x, y: y, radius: r, color: red) }")
    Image.new("RGB", (4, 4), "teal").save(folder / "late.png")
    audio = write_wav(tmp_path / "a.wav", beep(1, 4, 8000), 8000)
    clock = ks.load(folder / "a.kine").play().settings.clock
    events = [{"t": 1.2, "type": "click", "x": 5, "y": 5}]
    return ks.load(folder / "a.kine"), {"audio": audio, "events": events, "clock": clock}


@pytest.fixture
def threads():
    with ThreadPoolExecutor(2) as executor:
        yield {"executor": executor, "workers": 2}


def test_chunks_cover_every_frame_once():
    for count in (1, 29, 31, 61, 1000, 100_001):
        for workers in (1, 2, 7, 64):
            parts = dispatcher.split(range(5, 5 + count), workers, 240)
            assert [frame for part in parts for frame in part] == list(range(5, 5 + count))
            assert all(min(count, 10) <= len(part) <= 240 for part in parts)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.mov"])
def test_workers_make_the_same_frames(tmp_path, busy, threads, name):
    sketch, options = busy
    alone = frames_of(sketch.render(tmp_path / name, start=0.5, **options).path)
    shared = frames_of(sketch.render(tmp_path / name, start=0.5, **options, **threads).path)
    assert len(alone) == 105 and (alone == shared).all()


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
def test_joined_chunks_keep_rate_order_colour_and_alpha(tmp_path, threads, name):
    sketch = ks.compile(MOVING)
    options = {"fps": 29.97, "duration": 4, "transparent": name != "a.mp4"}
    path = sketch.render(tmp_path / name, **options, **threads).path
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        assert stream.average_rate == Fraction(30000, 1001)
        assert (stream.codec_context.colorspace, stream.codec_context.color_primaries) == (1, 1)
        times = [frame.time for frame in file.decode(stream)]
    assert times == pytest.approx([k * 1.001 / 30 for k in range(120)], abs=6e-4)
    frames, expected = frames_of(path), played(sketch, range(120), **options)
    channel = 1 if name == "a.mp4" else 3
    assert (abs(frames - expected)[:, 16, :, channel] < 60).all()
    if name == "a.webm":
        assert b"\x53\xc0\x81\x01" in path.read_bytes()[:1000], "browsers need the AlphaMode element"


def test_sound_and_picture_agree_at_the_end_of_many_chunks(tmp_path, threads):
    audio = write_wav(tmp_path / "a.wav", beep(59.5, 60, 8000), 8000)
    sketch = ks.compile("canvas { width: 16, height: 16 } if $TIME_SEC >= 59.5 { draw fill(black) }")
    path = sketch.render(tmp_path / "a.mp4", fps="30000/1001", audio=audio, **threads).path
    with av.open(str(path)) as file:
        flash = next(frame.time for frame in file.decode(video=0) if frame.to_ndarray()[0, 0] < 128)
    assert flash == pytest.approx(1784 * 1.001 / 30)
    assert first_sound(path) == pytest.approx(59.5, abs=0.002)


def test_an_error_on_a_worker_is_the_error_without_workers(tmp_path, threads):
    sketch = ks.compile(MOVING + "if $FRAME_INDEX >= 70 { show([1][$FRAME_INDEX]) }", name="a.kine")
    errors = []
    for options in ({}, threads):
        with pytest.raises(ks.ScriptError) as caught:
            sketch.render(tmp_path / "a.mp4", duration=5, **options)
        errors.append(str(caught.value))
    assert errors[0] == errors[1] and not names_in(tmp_path)


def test_workers_warnings_are_reported_once(tmp_path, threads):
    sketch = ks.compile(MOVING + 'if $TIME_SEC > 1 { draw::text("a", font: "No Such Face") }')
    assert len(sketch.render(tmp_path / "a.gif", duration=4, **threads).warnings) == 1


def test_large_files_are_sent_only_to_workers_that_lack_them(tmp_path, monkeypatch):
    sent = []

    def spy(job, frames, assets):
        sent.append(assets is not None)
        return worker.render_chunk(job, frames, assets)

    monkeypatch.setattr(dispatcher, "render_chunk", spy)
    audio = write_wav(tmp_path / "a.wav", np.zeros(600_000), 48000)
    with ThreadPoolExecutor(1) as executor:
        ks.compile(MOVING).render(tmp_path / "a.gif", audio=audio, duration=3, executor=executor, workers=1)
    assert sent == [True, False, False]


def test_a_chunk_that_is_always_lost_ends_the_export(tmp_path, monkeypatch, threads):
    def lose(job, frames, assets):
        raise BrokenExecutor("it is gone")

    monkeypatch.setattr(dispatcher, "render_chunk", lose)
    with pytest.raises(ExportError, match="a worker failed 3 times on frames 0 to 29: it is gone"):
        ks.compile(MOVING).render(tmp_path / "a.mp4", **threads)
    assert not names_in(tmp_path)


def test_a_killed_local_worker_is_replaced_and_none_is_left(tmp_path, busy):
    sketch, options = busy
    before = set(psutil.Process().children())
    killed = []

    def kill_one(done, total):
        if done and not killed:
            killed.append((set(psutil.Process().children()) - before).pop())
            killed[0].kill()

    alone = sketch.render(tmp_path / "alone.webp", duration=16, **options).path
    shared = sketch.render(tmp_path / "shared.webp", duration=16, **options, workers=2, progress=kill_one).path
    assert killed and alone.read_bytes() == shared.read_bytes()
    assert set(psutil.Process().children()) == before


@pytest.fixture
def small_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path / "dask")}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **local) as dask:
        yield dask


def test_a_lost_scheduler_ends_the_export(tmp_path, small_cluster):
    def close(done, total):
        if done:
            small_cluster.close()

    address = small_cluster.scheduler_address
    with pytest.raises(ExportError, match="the scheduler is gone"):
        ks.compile(MOVING).render(tmp_path / "a.gif", duration=99, cluster=address, progress=close)


def test_the_loss_of_the_last_worker_ends_the_export(tmp_path, small_cluster, monkeypatch):
    def leave(done, total):
        if done:
            monkeypatch.setattr("kinescript.export.workers.cluster.TIMEOUT_SECONDS", 0)
            small_cluster.scale(0)

    address = small_cluster.scheduler_address
    with pytest.raises(ExportError, match="lost its last worker"):
        ks.compile(MOVING).render(tmp_path / "a.webp", duration=999, cluster=address, progress=leave)


def test_another_version_of_dask_is_named(tmp_path, small_cluster):
    small_cluster.scheduler.handlers["versions"] = lambda packages: {"packages": {"distributed": "2025.1.0"}}
    with pytest.raises(ExportError, match=r"^the scheduler has Dask 2025\.1\.0, but this is"):
        ks.compile(MOVING).render(tmp_path / "a.webp", cluster=small_cluster.scheduler_address)


def test_a_dask_cluster_that_loses_a_worker(tmp_path, busy):
    distributed = pytest.importorskip("distributed")
    sketch, options = busy
    alone = sketch.render(tmp_path / "alone.webp", duration=16, **options).path
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        address = scheduler.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny"]
        command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path}"]
        workers = []
        for _ in range(2):
            environment = os.environ | {"TMPDIR": str(tmp_path)}
            workers.append(stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment)))
            stack.callback(workers[-1].kill)
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)

        def kill_one(done, total):
            if 0 < done < total / 2:
                workers[0].kill()

        shared = sketch.render(tmp_path / "shared.webp", duration=16, **options, cluster=address, progress=kill_one)
        assert workers[0].poll() is not None and workers[1].poll() is None
    assert alone.read_bytes() == shared.path.read_bytes()
