"""The process's worker threads."""

import pytest

from kinescript.machine.threads import in_parallel


def test_every_share_runs_once_even_when_calls_nest():
    done = []
    in_parallel(5, lambda outer: in_parallel(3, lambda inner: done.append((outer, inner))))
    assert sorted(done) == [(outer, inner) for outer in range(5) for inner in range(3)]


@pytest.mark.parametrize("guilty", [0, 2])
def test_a_share_s_error_reaches_the_caller(guilty):
    with pytest.raises(ZeroDivisionError):
        in_parallel(3, lambda share: 1 / (share - guilty))
