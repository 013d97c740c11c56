import os
import stat

import pytest

from kinescript.studio.server.files import ScriptFile


@pytest.fixture
def path(tmp_path):
    return tmp_path / "café noir.kine"


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_save_keeps_the_bom_and_the_line_ends(path, bom, end):
    path.write_bytes(bom + b"a" + end + b"b" + end)
    script = ScriptFile(path)
    assert script.read() == "a\nb\n"
    assert script.save("a\né\nb\n", base="a\nb\n")
    assert path.read_bytes() == bom + end.join([b"a", "é".encode(), b"b", b""])
    assert list(path.parent.iterdir()) == [path]


def test_a_save_does_not_overwrite_what_it_has_not_seen(path):
    path.write_text("theirs")
    assert not ScriptFile(path).save("mine", base="old")
    assert path.read_text() == "theirs"


def test_a_save_brings_back_a_deleted_file(path):
    assert ScriptFile(path).save("mine", base="old")
    assert path.read_text() == "mine"


def test_a_save_keeps_links_and_permissions(path, tmp_path):
    real = tmp_path / "real.kine"
    real.write_text("old")
    real.chmod(0o640)
    path.symlink_to(real)
    ScriptFile(path).save("new", base="old")
    assert path.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_a_save_that_fails_leaves_the_file_whole(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space left"):
        ScriptFile(path).save("new", base="old")
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "name", ["../a.mp4", "sub/a.mp4", "..\\a.mp4", "C:a.mp4", ".a.mp4", "", "a\0.mp4", "a.py", "a_%04d.mp4", "me.mp4"]
)
def test_other_files_are_plain_neighbours(tmp_path, name):
    (tmp_path / "me.mp4").write_text("a script may have any extension")
    script = ScriptFile(tmp_path / "me.mp4")
    assert script.neighbour("50% größer.MP4", [".mp4"]) == tmp_path / "50% größer.MP4"
    with pytest.raises(ValueError, match=r"name|sequences|script itself"):
        script.neighbour(name, [".mp4"])
