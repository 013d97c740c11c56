"""What holds of every curve, and of every text."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescript import FCurve, ScriptError, efcurve
from kinescript.api.curve_plot import SIZE, layout

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


@st.composite
def curves(draw, widths, heights):
    commands = []
    for letter in draw(st.lists(st.sampled_from("MmhLlQqCcTtSs"), max_size=6)):
        width = draw(widths)
        reaches = st.sampled_from([0, 1]) | st.floats(-2, 3)
        controls = range({"q": 1, "s": 1, "c": 2}.get(letter.lower(), 0))
        numbers = [*(n for _ in controls for n in (draw(reaches) * width, draw(heights))), width, draw(heights)]
        commands.append(letter + ",".join(map(str, {"m": numbers[1:], "h": numbers[:1]}.get(letter.lower(), numbers))))
    return FCurve(" ".join(commands))


ordinary = curves(st.floats(0.01, 10), st.floats(-10, 10))
extreme = curves(st.sampled_from([0, 5e-324, 1e-9, 1, 1e9, 1e99]), st.floats(-10, 10) | st.floats(-1e100, 1e100))
SHARES = (np.arange(40) + math.sqrt(0.5)) / 40
"""Away from the keys, where a jump may fall on either side."""


@seeded
@given(ordinary | extreme)
def test_samples_are_finite_and_within_the_bounds(curve):
    keys = np.cumsum([0, *(segment.width for segment in curve.segments())])
    times = np.concatenate([SHARES * curve.end, keys, np.nextafter(keys, -1), np.nextafter(keys, math.inf)])
    values = curve(times)
    assert values.tolist() == [curve(time) for time in times]
    assert -math.inf < curve.min <= values.min() <= values.max() <= curve.max < math.inf
    assert not np.isnan(curve.derivative(times)).any()


@seeded
@given(ordinary | extreme)
def test_reversing_twice_changes_nothing(curve):
    assert curve.reverse().reverse() == curve


@seeded
@given(ordinary)
def test_reverse_mirrors_time(curve):
    assert curve.reverse()(1 - SHARES, normalized=True) == pytest.approx(curve(SHARES, normalized=True), abs=1e-7)


@seeded
@given(ordinary, st.floats(-2, 2), st.floats(-2, 2))
def test_text_gives_the_same_values(curve, factor, seconds):
    for original in (curve, curve.scale(factor).shift(seconds)):
        times = original.start + SHARES * original.duration
        assert FCurve(str(original))(times) == pytest.approx(original(times), abs=1e-7)


@seeded
@given(ordinary)
def test_the_derivative_is_the_limit_of_differences(curve):
    times = SHARES * curve.end
    differences = (curve(times + 1e-8) - curve(times - 1e-8)) / 2e-8
    assert curve.derivative(times) == pytest.approx(differences, rel=1e-2, abs=1e-2)


@seeded
@given(ordinary | extreme)
def test_any_curve_has_a_plot_that_fits_its_box(curve):
    params = layout(curve, None, SIZE)
    assert 1 <= len(params["times"]) < 20 and 1 <= len(params["values"]) < 20
    assert all(0 <= x <= SIZE[0] and 0 <= y <= SIZE[1] for x, y in params["keys"])


PIECES = [
    *"MhHLQcTS()|[]{}_,;%#+-*/ \n.e",
    "1",
    "2.5",
    "0",
    "1e308",
    "it",
    "index",
    "sqrt(",
    "random()",
    ")[2]",
    "|{1 2}",
]


@settings(seeded, max_examples=1500)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_raises_anything_but_a_script_error(text):
    with contextlib.suppress(ScriptError):
        expansion = efcurve(text)
        assert FCurve(text) == FCurve(expansion)
