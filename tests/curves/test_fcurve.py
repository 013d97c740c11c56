"""The Python interface."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

from kinescript import FCurve, MultiFCurve, ScriptError
from kinescript.base.diagnostics import Fault

RAMP = FCurve("H-1 M2 L4,10")


def test_bounds_include_overshoots_but_not_values_that_are_jumped_over():
    assert FCurve("H-1 Q1,4 2,0 M99 L0,-1 h1").fields == {"start": -1, "end": 2, "duration": 3, "min": -1, "max": 2}


def test_transformations():
    assert RAMP.reverse() == FCurve("H-1 M10 L4,2")
    assert RAMP.shift(0.5) == FCurve("H-0.5 M2 L4,10")
    assert RAMP.offset(-2) == FCurve("H-1 L4,8")
    assert RAMP.scale(-1) == FCurve("H-1 M-2 L4,-10")
    assert RAMP.change_speed(2) == FCurve("H-0.5 M2 L2,10")
    assert FCurve("3").scale(2).offset(1).reverse()(0) == 7


def test_a_transformed_curve_is_not_fitted_again_even_through_its_text():
    tall = FCurve("C0.9,0 0.2,100 1,100").shift(2)
    flat, times = tall.scale(0.001), np.linspace(1, 4, 99)
    assert flat(times) == pytest.approx(tall(times) / 1000)
    assert FCurve(str(flat))(times) == pytest.approx(flat(times))


@pytest.mark.parametrize(
    "attempt",
    [lambda: RAMP.change_speed(0), lambda: RAMP.shift(math.inf), lambda: RAMP.scale(1e308), lambda: RAMP.plot("a.mp4")],
)
def test_bad_values(attempt):
    with pytest.raises(ValueError):
        attempt()


@pytest.mark.parametrize("attempt", [lambda: RAMP("1"), lambda: RAMP(None), lambda: RAMP.scale("2"), lambda: FCurve(1)])
def test_bad_types(attempt):
    with pytest.raises(TypeError):
        attempt()


@pytest.mark.parametrize(
    ("options", "times", "values"),
    [
        ({"loop": True}, [-2, 0, 3, 4], [8, 4, 2, 4]),
        ({"mirror": True}, [-2, 0, 3, 4, 7], [4, 4, 10, 8, 2]),
        ({"normalized": True}, [-1, 0, 0.25, 1], [2, 2, 4, 10]),
        ({"normalized": True, "loop": True}, [1.25], [4]),
    ],
)
def test_sampling_options(options, times, values):
    assert [RAMP(time, **options) for time in times] == list(RAMP(times, **options)) == values
    assert FCurve("5")(1, **options) == 5


def test_arrays_keep_their_shape_whatever_their_type_and_layout():
    grid = np.arange(6).reshape(2, 3)
    assert RAMP(grid.T).tolist() == RAMP(grid.T.astype(">f4")).tolist() == [[4, 10], [6, 10], [8, 10]]
    assert RAMP(np.empty((0, 2))).shape == (0, 2)
    assert type(RAMP(np.float32(1))) is type(RAMP(np.array(1))) is type(RAMP(1)) is float


def test_times_that_are_not_finite():
    times = [-math.inf, math.inf, math.nan]
    np.testing.assert_equal(RAMP(times), [2, 10, math.nan])
    np.testing.assert_equal([RAMP(time) for time in times], [2, 10, math.nan])


def test_a_large_array_gives_the_same_bits_in_any_order():
    curve = FCurve("(C{random()},{random()} {random()},{random()} 1,{random()} m1 h0.3 T0.01,1)[20]")
    times = np.linspace(-1, curve.end + 1, 300_001)
    order = np.random.default_rng(0).permutation(len(times))
    values = curve(times)
    assert np.array_equal(curve(times[order]), values[order])
    assert values[::97].tolist() == [curve(time) for time in times[::97]]


@pytest.mark.parametrize(
    ("text", "slopes"),
    [
        ("L2,6 h1", {-1: 0, 0: 3, 1: 3, 2: 0, 9: 0}),
        ("Q1,4 2,0", {0: 4, 0.5: 2, 1: 0}),
        pytest.param("C0,0 1,3 2,3", {0: 3}, id="a handle of no length"),
        pytest.param("C0,0 0,0 2,3", {0: 1.5, 1: 1.5}, id="both controls on the start"),
        ("C0,-1 1,3 2,3", {0: -math.inf}),
    ],
)
def test_derivative(text, slopes):
    curve = FCurve(text)
    assert [curve.derivative(time) for time in slopes] == pytest.approx(list(slopes.values()))
    assert curve.derivative(list(slopes)) == pytest.approx(list(slopes.values()))


def test_text_is_plain_and_short():
    assert repr(FCurve("H-1 m1 |h1 m1|[1] l2,1 c.2,0 .2,1 1,1")) == "FCurve('M1 H-1 h1 M2 L2,3 C0.2,3,0.2,4,1,4')"


def test_equality_is_structural():
    assert len({FCurve("M1 l1,1"), FCurve("M1 L1,2"), pickle.loads(pickle.dumps(FCurve("m1 L1 2")))}) == 1
    assert FCurve("1") != FCurve("2") != 2


def test_only_a_curve_that_ends_at_1_settles():
    assert FCurve("(l0.5,0.1)[10]").settle_time(1e-3) == 5
    with pytest.raises(Fault, match="ends at 10"):
        RAMP.settle_time(1e-3)


def test_named_curves_share_one_clock():
    curves = MultiFCurve({"x": RAMP, "y": "L{long},7", "z": "3"}, {"long": 7})
    assert (curves.start, curves.end, curves.duration, curves["x"]) == (-1, 7, 8, RAMP)
    assert curves(1) == curves(9, loop=True) == curves(0.25, normalized=True) == {"x": 6, "y": 1, "z": 3}
    assert curves([1, 2])["y"].tolist() == [1, 2]
    with pytest.raises(ScriptError, match="<curve y>:1:1"):
        MultiFCurve({"x": "h1", "y": "L1"})


def test_one_value_needs_no_numba_or_numpy():
    code = "import sys, kinescript as ks; ks.FCurve('Q1,1 2,0')(1); print({'numba', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
