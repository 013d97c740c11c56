"""What each command draws."""

import math
import random

import numpy as np
import pytest
from curves import reference

from kinescript import FCurve


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        pytest.param("", {-1: 0, 1: 0}, id="empty"),
        pytest.param("-7.5", {-1: -7.5, 9: -7.5}, id="bare number"),
        pytest.param("M2 m1", {0: 3}, id="no segment"),
        pytest.param("M2 L2,6 M9", {-1: 2, 1: 4, 2: 6, 5: 6}, id="trailing move"),
        pytest.param("M2 l2,6", {1: 5}, id="relative line"),
        pytest.param("L1,1 H3 L1,0", {2: 1, 3.5: 0.5}, id="hold until"),
        pytest.param("H-2 M1 L4,5", {-3: 1, 0: 3}, id="early start"),
        pytest.param("H0 M1 L4,5", {-3: 1}, id="start where the pen is"),
        pytest.param("H-2 H0 L1,1", {-1: 0, 0.5: 0.5}, id="hold from an early start"),
        pytest.param("L4,1 h50% L1,2", {5.9: 1, 6.5: 1.5}, id="percentage hold"),
        pytest.param("h1 M5 h1", {math.nextafter(1, 0): 0, 1: 5}, id="jump"),
        pytest.param("L0,3 h1 L0,8", {-1: 0, 0: 3, 1: 8}, id="no width"),
        pytest.param("h0.1 h0.2 M1 h1", {0.2999999: 0, 0.3: 1}, id="jump at a sum that rounds up"),
        pytest.param("h0.1 h0.2 H0.3 L1,1", {0.8: 0.5}, id="hold until a sum that rounds up"),
        pytest.param("Q1,4 2,0", {0.5: 1.5, 1: 2}, id="quadratic"),
        pytest.param("Q1,4 2,0 T2,0", {3: -2}, id="smooth quadratic"),
        pytest.param("Q1,4 2,0 Q2,0", {3: -2}, id="quadratic with two numbers"),
        pytest.param("C1,0 2,3 3,3 S2,0 3,0", {0.75: 0.46875, 4.5: 1.5}, id="cubics"),
        pytest.param("l4-8l.5.5l1e1+1E1", {2: -4, 4.25: -7.75, 9.5: -2.5}, id="packed numbers"),
    ],
)
def test_values(text, samples):
    curve = FCurve(text)
    assert [curve(time) for time in samples] == pytest.approx(list(samples.values()), abs=1e-11)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("M10 C25%,0% 75%,150% 4,20", "M10 C1,10 3,25 4,20"),
        ("M10 c25%,0% 75%,150% 4,10", "M10 C1,10 3,25 4,20"),
        ("M10 Q50%,3 4,20", "M10 Q2,3 4,20"),
        ("M10 s1,50% 4,10", "M10 C0,10 1,15 4,20"),
        ("L2,2 M5 S1,0 2,0", "L2,2 M5 C1,9 1,0 2,0"),
        ("Q1,4 2,0 M5 T4,5", "Q1,4 2,0 M5 Q1,1 4,5"),
        pytest.param("C4,4 0,0 4,0", "C2,2 2,0 4,0", id="fitting scales both handles"),
        pytest.param("C-1,2 5,2 4,0", "C0,2 4,2 4,0", id="fitting stands backward handles up"),
        pytest.param("C2,4 1,10 1,10", "C1,2 1,10 1,10", id="no function"),
    ],
)
def test_same_shape(text, same):
    times = np.linspace(-1, 7, 161)
    assert FCurve(text)(times) == pytest.approx(FCurve(same)(times), abs=1e-9)


def random_commands(chance):
    for letter in [*chance.choices("MmhLlQqCcTtSs", k=6), "L"]:
        width = round(chance.uniform(0.1, 4), 2)
        controls = [round(chance.uniform(-1.5, 2.5) * width, 2), round(chance.uniform(-5, 5), 2)]
        controls += [round(chance.uniform(-1.5, 2.5) * width, 2), round(chance.uniform(-5, 5), 2)]
        numbers = [*controls[: {"q": 2, "s": 2, "c": 4}.get(letter.lower(), 0)], width, round(chance.uniform(-5, 5), 2)]
        yield letter, {"m": numbers[1:], "h": numbers[:1]}.get(letter.lower(), numbers)


@pytest.mark.parametrize("seed", range(4))
def test_values_match_a_second_solver(seed):
    chance = random.Random(seed)
    for _ in range(50):
        commands = list(random_commands(chance))
        text = " ".join(letter + ",".join(map(str, numbers)) for letter, numbers in commands)
        curve, cubics = FCurve(text), reference.draw(commands)
        times = [chance.uniform(0, curve.end) for _ in range(12)]
        expected = [reference.value(cubics, time) for time in times]
        assert [curve(time) for time in times] == pytest.approx(expected, abs=1e-9), text


@pytest.mark.parametrize("width", [1e-9, 1, 1e9])
def test_vertical_tangents_at_any_width(width):
    # x = t³ and y = t, and then its mirror image. Height keeps the fitting away.
    rising = FCurve(f"C0,1e10 0,2e10 {width},3e10")
    falling = rising.reverse()
    for share in (0, 1e-12, 1e-6, 0.3, 1):
        assert rising(share * width) / 3e10 == pytest.approx(share ** (1 / 3), abs=1e-9)
    assert falling(0.999 * width) / 3e10 == pytest.approx(0.1, abs=1e-9)
    assert rising.derivative(0) == math.inf
    assert FCurve(f"C{width},0 0,1e10 {width},1e10")(width / 2) == pytest.approx(5e9)
