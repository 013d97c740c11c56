import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from kinescript import FCurve
from kinescript.curves.progress import Delayed, Ease, Smooth, Spring

SPRINGS = [(0.5, 0.15, 0), (2, 0, 0), (0.3, 1e-12, -9), (1, 0.9, 40), (0.8, 0, 30)]
CURVES = [
    *(Spring.tuned(*tuning) for tuning in SPRINGS),
    Smooth.keeping(0.985),
    Ease.bezier(0.3, -0.5, 0.6, 1.6, 2),
    Delayed.by(0.25, Delayed.by(0.5, FCurve("Q1,3 2,1"))),
]


@pytest.mark.parametrize(("duration", "bounce", "velocity"), SPRINGS)
def test_a_spring_obeys_its_equation_of_motion(duration, bounce, velocity):
    omega, times = 2 * np.pi / duration, np.linspace(0, 2, 21)

    def forces(_, state):
        return state[1], omega**2 * (1 - state[0]) - 2 * (1 - bounce) * omega * state[1]

    expected = solve_ivp(forces, (0, 2), (0, velocity), "DOP853", times, rtol=1e-11, atol=1e-12).y[0]
    assert [Spring.tuned(duration, bounce, velocity).at(time) for time in times] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("controls", [(0.42, 0, 1, 1), (0, 0, 0.58, 1), (0.9, -1, 0.1, 2), (0.2, 0.2, 0.7, 0.7)])
def test_an_ease_is_the_bezier_of_css(controls):
    def bezier(t, first, second, less=0):
        return 3 * t * (1 - t) ** 2 * first + 3 * t * t * (1 - t) * second + t**3 - less

    for share in np.linspace(0.01, 0.99, 15):
        t = brentq(bezier, 0, 1, (*controls[::2], share), xtol=1e-14)
        assert Ease.bezier(*controls, 4).at(4 * share) == pytest.approx(bezier(t, *controls[1::2]), abs=1e-10)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("tolerance", [1e-9, 1e-3])
def test_it_has_settled_when_it_says_and_not_long_before(curve, tolerance):
    settled = curve.settle_time(tolerance)
    assert max(abs(1 - curve.at(time)) for time in np.linspace(settled, 3 * settled, 999)) <= tolerance * 1.001
    assert max(abs(1 - curve.at(time)) for time in np.linspace(0.7 * settled, settled, 999)) > tolerance


@pytest.mark.parametrize("curve", CURVES)
def test_it_goes_from_0_to_1_at_the_slope_that_it_reports(curve):
    assert [curve.at(time) for time in (-1, 0, 1e308)] == [0, 0, 1]
    for time in (-1, 0.1, 0.9, 1.7):
        assert curve.slope_at(time) == pytest.approx((curve.at(time + 1e-6) - curve.at(time - 1e-6)) / 2e-6, abs=1e-4)


def test_curves_of_no_duration_are_jumps():
    assert Ease.bezier(0, 0, 1, 1, 0).at(1e-9) == Spring.tuned(5e-324, 0.5, 0).at(1e-6) == 1
