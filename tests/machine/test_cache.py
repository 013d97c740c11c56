"""The cache of machine code."""

import os
import subprocess
import sys
import time

import pytest

from kinescript.machine import cache
from kinescript.raster import object_files

SMALL_ROUTINE = "shapes.discs.cover_disc"
DAY = 24 * 3600

cache_folder = cache.cache_folder.__wrapped__


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("KINESCRIPT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(object_files, "cache_folder", cache_folder)
    return tmp_path / "cache"


def compiles_in_loading(times):
    announced = []
    with cache.on_compile(lambda: announced.append(None)):
        assert len({object_files._object_code(SMALL_ROUTINE) for _ in range(times)}) == 1
    return len(announced)


def aged(folder, days):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "code.o").touch()
    os.utime(folder, (time.time() - days * DAY,) * 2)
    return folder


def test_a_routine_is_compiled_once_unless_its_file_is_damaged(root):
    assert compiles_in_loading(2) == 1
    (stored,) = root.glob("*/*")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert compiles_in_loading(2) == 1


def test_a_cache_that_cannot_be_written_is_done_without(root):
    root.touch()
    assert compiles_in_loading(2) == 2


def test_another_version_of_numba_has_another_entry(root, tmp_path, monkeypatch):
    import numba

    assert numba.__version__ in cache._compiler_versions()[0].read_text()
    usual = cache_folder("kernels")
    (tmp_path / "_version.py").write_text("0.1")
    monkeypatch.setattr(cache, "_compiler_versions", lambda: [tmp_path / "_version.py"])
    assert cache_folder("kernels") != usual


def test_finding_an_entry_does_not_import_numba(root):
    code = "import sys, kinescript.machine.cache as c; assert c.cache_folder('a') and 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_new_entry_prunes_only_our_own_that_are_long_unused(root, tmp_path):
    (source := tmp_path / "source.py").touch()
    reused = aged(cache_folder("kernels"), 90)
    recent, foreign = aged(root / f"kernels-{'1' * 16}", 29), aged(root / f"photos-{'2' * 16}", 90)
    aged(root / f"kernels-{'3' * 16}", 31)
    assert cache_folder("kernels") == reused
    source.write_text("edited")
    new = cache_folder("kernels", source)
    assert set(root.iterdir()) == {reused, recent, foreign, new}


def test_a_process_outlives_its_pruned_entry(tmp_path):
    assert cache.object_code(tmp_path / "gone", "routine", lambda: b"code") == b"code"
