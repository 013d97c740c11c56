import math

import numpy as np
import pytest
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path.arc import EllipticalArc
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.paths import measure
from kinescript.paths.data import parse, unparse


@pytest.mark.parametrize(
    ("data", "plain"),
    [
        ("", ""),
        ("m1 2 3 4-1-1", "M1 2 L4 6 L3 5"),
        ("\r\n M05,1.\tH1e1v.5.5z l1 1", "M5 1 L10 1 L10 1.5 L10 2 Z M5 1 L6 2"),
        ("M0 0 Q3 3 6 0 T12 0", "M0 0 C2 2 4 2 6 0 C8 -2 10 -2 12 0"),
        ("M0 0 c1 1 2 1 3 0 s2 -1 3 0", "M0 0 C1 1 2 1 3 0 C4 -1 5 -1 6 0"),
        ("M0 0 L3 0 S5 1 6 0", "M0 0 L3 0 C3 0 5 1 6 0"),
        ("M10 0a10 10 0 01-10 10", "M10 0 C10 5.523 5.523 10 0 10"),
        ("M0 0 A0 5 0 0 0 4 4 A5 5 0 0 0 4 4", "M0 0 L4 4"),
    ],
)
def test_every_command_becomes_lines_and_cubics(data, plain):
    assert unparse(parse(data)) == plain


@pytest.mark.parametrize(
    ("data", "guilty", "message"),
    [
        (" L1 1", "L", "must begin with `M`"),
        ("M0 0 L10 Z", "L10", "`L` takes 2 numbers, but has 1"),
        ("M0 0 L1 1 22", "22", "`L` takes 2 numbers, but has 1"),
        ("M0 0 X5 5", "X", "unexpected 'X'"),
        ("M0 0 L5 ; 5", ";", "unexpected ';'"),
        ("M0 0 Z 4", "4", "takes no numbers"),
        ("M0 0 A5 5 0 25 0 1 1", "25", "0 or 1"),
        ("M0 0 H1e999", "1e999", "too large"),
    ],
)
def test_errors_point_inside_the_string(data, guilty, message):
    with pytest.raises(Fault, match=message) as caught:
        parse(data)
    assert data[slice(*caught.value.inside)] == guilty


WORDS = [*"MmLHvCsQtAAaz0011", "-7.5", "1e15", "1e-14", "1e-300", "0 0 0", "1 1 1", "ß", "."]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=16))
def test_any_text_gives_a_finite_path_or_a_fault(words):
    try:
        path = parse("M1 1 " + " ".join(words))
    except Fault:
        return
    assert math.isfinite(measure.length(path) + abs(measure.point(path, 0.3)) + measure.angle(path, 1))


def test_a_memo_forgets_what_was_used_longest_ago():
    memo = Memo(budget=10)
    memo.put("a", 1, 4)
    memo.put("b", 2, 4)
    memo.get("a")
    memo.put("c", 3, 4)
    assert [memo.get(key) for key in "abc"] == [1, None, 3]
    assert memo.put("huge", 4, 11) == 4
    assert memo.get("huge") is None


@pytest.mark.parametrize("degrees", [0, 30, 90, -200])
@pytest.mark.parametrize("flags", [(0, 0), (0, 1), (1, 0), (1, 1)])
@pytest.mark.parametrize("radii", [(50, 50), (80, 33.3), (2, 7)])
def test_arcs_are_those_of_fonttools(degrees, flags, radii):
    pen = RecordingPen()
    EllipticalArc(10 + 5j, *radii, degrees, *map(bool, flags), 70.5 - 20j).draw(pen)
    path = parse(f"M10 5 A{radii[0]} {radii[1]} {degrees} {flags[0]} {flags[1]} 70.5 -20")
    assert path.points[1:] == pytest.approx(np.array([point for _, three in pen.value for point in three]), abs=1e-12)
