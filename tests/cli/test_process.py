"""What only a real process shows: signals, pipes, terminals, a full disk and what is imported."""

import os
import select
import signal
import subprocess
import sys
import time

import psutil
import pytest
from export.media import MOVING, names_in

KINE = [sys.executable, "-m", "kinescript"]
NOISE = "for i in 0..99 { draw::circle(x: random(0, 96), y: random(0, 48), radius: 3) }"

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and terminals")


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.kine").write_text(MOVING + NOISE)


def errors_of(text):
    return [line for line in text.splitlines() if "compiling" not in line]


@pytest.mark.parametrize("command", ["check", "trace"])
def test_light_commands_load_no_heavy_library(tmp_path, command):
    (tmp_path / "a.kine").write_text("render { for i in 0..9000 { draw::circle(x: i) } }")
    options = ["--duration", "0.2"] if command == "trace" else []
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *KINE[1:], command, "a.kine", *options], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "typer" in imported
    assert not imported & {"numba", "av", "PIL", "rich", "aiohttp"}


def test_a_warm_mp4_needs_no_numba():
    arguments = [sys.executable, "-X", "importtime", *KINE[1:], "render", "a.kine", "--no-native"]
    _, imports = (subprocess.run(arguments, capture_output=True, text=True, check=True).stderr for _ in range(2))
    assert " av\n" in imports and " numba\n" not in imports


def test_a_closed_pipe_is_quiet():
    arguments = [*KINE, "trace", "a.kine", "--duration", "9999"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 1)])
def test_being_stopped_leaves_no_file_or_process(tmp_path, stop, workers):
    (tmp_path / "a.mp4").write_bytes(b"old")
    (tmp_path / "temporary").mkdir()
    with subprocess.Popen(
        [*KINE, "render", "a.kine", "--duration", "36000", "--workers", str(workers)],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while process.poll() is None and not list(tmp_path.glob(".kine-*/0")):  # The video, not the lock.
                time.sleep(0.02)
            while len(children := psutil.Process(process.pid).children(recursive=True)) < workers > 1:
                time.sleep(0.02)  # The workers start after the file is opened.
            process.send_signal(stop)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors_of(errors)) == (128 + stop, ["kine: interrupted"])
    assert len(children) == (workers if workers > 1 else 0) and not any(child.is_running() for child in children)
    assert names_in(tmp_path) == ["a.kine", "a.mp4", "temporary"] and not names_in(tmp_path / "temporary")
    assert (tmp_path / "a.mp4").read_bytes() == b"old"


@posix
@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.gif", "a.png"])
def test_a_disk_that_fills_up(tmp_path, name):
    import resource

    arguments = [*KINE, "render", "a.kine", "-o", name]
    subprocess.run(arguments, check=True)
    before = (tmp_path / name).read_bytes()
    room = len(before) - 100
    result = subprocess.run(
        arguments,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (result.returncode, errors_of(result.stderr)) == (1, [f"kine: error: cannot write {name}: file too large"])
    assert set(names_in(tmp_path)) == {"a.kine", name} and (tmp_path / name).read_bytes() == before


@posix
def test_a_terminal_gets_a_bar_and_a_summary():
    ours, theirs = os.openpty()
    with subprocess.Popen([*KINE, "render", "a.kine"], stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        text = b""
        while b"wrote" not in text or not text.endswith(b"\n"):
            assert select.select([ours], [], [], 120)[0], text
            text += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"30/30" in text and b"wrote a.mp4: 30 frames in" in text


def test_a_narrow_encoding_of_the_output_is_no_error():
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run([*KINE, "new", "動画"], capture_output=True, env=narrow)
    assert result.returncode == 0 and rb"kine studio" in result.stdout and rb"\u52d5" in result.stdout
