"""Threads, and the cache of machine code."""

import pytest

from kinescript.machine import kernel
from kinescript.machine.threads import in_parallel
from kinescript.raster import routines

SMALL_ROUTINE = "shapes.discs.cover_disc"


def test_every_share_runs_once_even_when_calls_nest():
    done = []
    in_parallel(5, lambda outer: in_parallel(3, lambda inner: done.append((outer, inner))))
    assert sorted(done) == [(outer, inner) for outer in range(5) for inner in range(3)]


@pytest.mark.parametrize("guilty", [0, 2])
def test_a_share_s_error_reaches_the_caller(guilty):
    with pytest.raises(ZeroDivisionError):
        in_parallel(3, lambda share: 1 / (share - guilty))


def compiles_in_loading(times):
    announced = []
    with kernel.on_compile(lambda: announced.append(None)):
        assert len({routines._object_code(SMALL_ROUTINE) for _ in range(times)}) == 1
    return len(announced)


def test_a_routine_is_compiled_once_unless_its_file_is_damaged(monkeypatch, tmp_path):
    monkeypatch.setattr(kernel, "cache_folder", lambda *_: tmp_path)
    assert compiles_in_loading(2) == 1
    (stored,) = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert compiles_in_loading(2) == 1


def test_a_cache_that_cannot_be_written_is_done_without(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KINESCRIPT_CACHE", str(tmp_path / "file"))
    monkeypatch.setattr(kernel, "cache_folder", kernel.cache_folder.__wrapped__)
    assert compiles_in_loading(2) == 2
