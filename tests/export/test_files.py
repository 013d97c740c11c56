"""What is on the disk after an export, whether it ends well or not."""

import os
import subprocess
import sys
import threading
import tracemalloc

import pytest
from export.media import MOVING, beep, frames_of, names_in, write_wav

import kinescript as ks
from kinescript.export import ExportError, output

EVERY_KIND = ["a.mp4", "a.webm", "a.mov", "a.gif", "a.webp", "a%d.png"]


@pytest.mark.parametrize("name", ["100% 動画.mp4", "50%done.png", "a%04d.gif", "-é b.WEBM", "file:a.mp4"])
def test_any_name_works(tmp_path, monkeypatch, name):
    if ":" in name and sys.platform == "win32":
        pytest.skip("Windows has no colon in a file's name")
    folder = tmp_path / "%03d and more"
    folder.mkdir()
    monkeypatch.chdir(folder)
    rendered = ks.compile(MOVING).render(name, duration=0.1)
    assert names_in(folder) == [name]
    assert len(frames_of(folder / name)) == rendered.frames


@pytest.mark.parametrize("name", EVERY_KIND)
def test_a_script_error_leaves_the_old_output_and_nothing_else(tmp_path, name):
    old = tmp_path / name.replace("%d", "0")
    old.write_bytes(b"old")
    with pytest.raises(ks.ScriptError) as caught:
        ks.compile(MOVING + "show(1 / (20 - $FRAME_INDEX))").render(tmp_path / name)
    assert caught.value.frame == 20
    assert names_in(tmp_path) == [old.name] and old.read_bytes() == b"old"


@pytest.mark.parametrize("name", EVERY_KIND)
def test_progress_can_cancel(tmp_path, name):
    reports = []

    def progress(done, total):
        reports.append((done, total))
        if done == 10:
            raise TimeoutError("enough")

    with pytest.raises(TimeoutError, match="enough"):
        ks.compile(MOVING).render(tmp_path / name, progress=progress)
    assert reports == [(done, 30) for done in range(1, 11)]
    assert not names_in(tmp_path)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("kinescript-e")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
@pytest.mark.parametrize(("name", "mode"), [("a.png", 0o600), ("a.mp4", 0o664), ("a%d.png", 0o640)])
def test_a_replaced_file_keeps_its_mode(tmp_path, name, mode):
    old = tmp_path / name.replace("%d", "1")
    old.touch()
    old.chmod(mode)
    ks.compile(MOVING).render(tmp_path / name, duration=0.1)
    assert old.stat().st_size > 0 and old.stat().st_mode & 0o777 == mode


def test_the_folder_of_a_killed_export_is_cleared_and_that_of_a_live_one_is_not(tmp_path):
    waiting = "progress=lambda *_: (print(flush=True), input())"
    program = f"import kinescript as ks; ks.compile('').render('a.webp', size=(8, 8), {waiting})"
    (tmp_path / ".kine-notes").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) as other:
        other.stdout.readline()
        before = names_in(tmp_path)
        ks.compile(MOVING).render(tmp_path / "b.png")
        other.kill()
    assert len(before) == 2 and names_in(tmp_path) == [*before, "b.png"]
    ks.compile(MOVING).render(tmp_path / "b.png")
    assert names_in(tmp_path) == [".kine-notes", "b.png"]


def test_the_way_to_a_late_start_can_be_cancelled(tmp_path):
    sketch = ks.compile("prop n = 0 on_frame { n += 1 }")
    with pytest.raises(ZeroDivisionError):
        sketch.render(tmp_path / "a.png", at=1e6, progress=lambda done, total: total / done)


def test_a_missing_folder_or_a_folder_in_the_way(tmp_path):
    with pytest.raises(ExportError, match=r"cannot write .*a\.mp4: there is no folder .*gone"):
        ks.compile(MOVING).render(tmp_path / "gone" / "a.mp4")
    (tmp_path / "f7.png").mkdir()
    with pytest.raises(ExportError, match=r"f7\.png: it is a folder"):
        ks.compile(MOVING).render(tmp_path / "f%d.png")
    assert names_in(tmp_path) == ["f7.png"]


def test_corrupt_sound(tmp_path):
    (tmp_path / "a.mp3").write_bytes(b"not a sound" * 99)
    with pytest.raises(OSError, match=r'cannot read the audio file "a\.mp3"'):
        ks.compile(MOVING).render(tmp_path / "a.mp4", audio=tmp_path / "a.mp3")
    assert names_in(tmp_path) == ["a.mp3"]


def test_an_input_is_never_overwritten(tmp_path):
    video = ks.compile(MOVING).render(tmp_path / "a.mp4", audio=write_wav(tmp_path / "a.wav", beep(0, 1, 8000), 8000))
    before = video.path.read_bytes()
    with pytest.raises(ExportError, match="is made from it"):
        ks.compile("").render(video.path, size=(16, 16), audio=video.path)
    assert video.path.read_bytes() == before


@pytest.mark.parametrize("name", ["script.svg", "part.svg"])
def test_a_script_is_never_overwritten(tmp_path, name):
    texts = {"script.svg": 'import "part.svg" as part', "part.svg": "let a = 1"}
    for file, text in texts.items():
        (tmp_path / file).write_text(text)
    with pytest.raises(ExportError, match="is made from it"):
        ks.load(tmp_path / "script.svg").render(tmp_path / name)
    assert (tmp_path / name).read_text() == texts[name]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_is_written_through_with_ordinary_permissions(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "link.png").symlink_to(tmp_path / "real.png")
    ks.compile(MOVING).render(tmp_path / "link.png")
    assert (tmp_path / "link.png").is_symlink()
    assert (tmp_path / "real.png").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.avi", {}, "end it in .mp4, .webm"),
        ("a.mp4", {"at": 1}, "picks the moment of a still"),
        ("a.png", {"start": 1}, "a still has no `start`"),
        ("a.png", {"at": -1}, "0 seconds or more"),
        ("a.png", {"at": 1e300}, "cannot reach past"),
        ("a.mp4", {"start": float("nan")}, "0 seconds or more"),
        ("a.mp4", {"start": 1}, "the piece ends at 1 s"),
        ("a.mp4", {"duration": 0.001}, "less than one frame"),
        ("a.mp4", {"quality": "best"}, "low, medium or high"),
        ("a.mp4", {"sheet": True}, "is a PNG"),
        ("a.svg", {"motion_blur": 4}, "one moment"),
        ("a.mp4", {"workers": 0}, "above 0"),
        ("a.mp4", {"workers": 2, "cluster": "tcp://127.0.0.1:8786"}, "its own workers"),
    ],
)
def test_options_that_do_not_fit(tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        ks.compile(MOVING).render(tmp_path / name, **options)
    assert not names_in(tmp_path)


def test_a_missing_font_is_reported_once_or_is_an_error(tmp_path):
    sketch = ks.compile(MOVING + 'draw::text("a", font: "No Such Face")')
    (warning,) = sketch.render(tmp_path / "a.gif").warnings
    assert "No Such Face" in warning
    with pytest.raises(ks.ScriptError, match="No Such Face"):
        sketch.render(tmp_path / "b.gif", strict=True)
    assert names_in(tmp_path) == ["a.gif"]


@pytest.mark.parametrize("name", EVERY_KIND)
def test_frames_are_not_held(tmp_path, name):
    sketch = ks.compile(MOVING)
    sketch.render(tmp_path / name, duration=0.1)
    held = {}
    tracemalloc.start()
    try:
        sketch.render(
            tmp_path / name,
            size=(320, 180),
            duration=5,
            threads=1,
            progress=lambda done, _: held.setdefault(done, tracemalloc.get_traced_memory()[0]),
        )
    finally:
        tracemalloc.stop()
    early, late = (min(held[done] for done in range(first, first + 30)) for first in (20, 120))
    assert late - early < 15 * 320 * 180 * 4


@pytest.mark.parametrize("refusals", [2, 3])
def test_a_rename_is_retried_while_the_target_is_open(tmp_path, monkeypatch, refusals):
    target, replace, refused = tmp_path / "a.svg", os.replace, []
    target.write_text("old")

    def refuse_at_first(source, destination):
        if destination == target and len(refused) < refusals:
            refused.append(source)
            raise PermissionError(13, "Access is denied")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refuse_at_first)
    monkeypatch.setattr(output, "RETRY_DELAYS", (0, 0))
    if refusals == 2:
        ks.compile("").render(target)
        assert "<svg" in target.read_text()
    else:
        with pytest.raises(ExportError, match="permission denied"):
            ks.compile("").render(target)
        assert target.read_text() == "old"
    assert names_in(tmp_path) == ["a.svg"]
