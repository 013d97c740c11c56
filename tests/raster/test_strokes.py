"""Tight turns, trims and mitre limits, against shapes whose answer is known."""

import numpy as np
import pytest

import kinescript as ks

SQUARE = "M25 25 H75 V75 H25 Z"
FINE = 4


def ink(source):
    return 1 - ks.compile(f"canvas {{ width: 100, height: 100 }}\n{source}").play().step().pixels[:, :, 0] / 255


def stroke(data, options="", width=10):
    return ink(f'draw::path("{data}", stroke: true, stroke_width: {width}, {options})')


def swept_by_arc(radius, start, sweep, half, cap):
    """A sector, the opposite sector that the pen reaches past the centre, and the caps."""
    ys, xs = (np.mgrid[: 100 * FINE, : 100 * FINE] + 0.5) / FINE - 50
    points = (xs + 1j * ys) * np.exp(-1j * np.radians(start))
    covered = (np.angle(points, deg=True) % 360 < sweep) & (abs(points) < radius + half)
    covered |= (np.angle(-points, deg=True) % 360 < sweep) & (abs(points) < half - radius)
    for from_end in (points.conj() - radius, points * np.exp(-1j * np.radians(sweep)) - radius):
        if cap == "round":
            covered |= abs(from_end) < half
        elif cap == "square":
            covered |= (abs(from_end.real) < half) & (from_end.imag > 0) & (from_end.imag < half)
    return covered.reshape(100, FINE, 100, FINE).mean((1, 3))


@pytest.mark.parametrize("cap", ["butt", "round", "square"])
@pytest.mark.parametrize(("radius", "sweep", "half"), [(5, 180, 25), (2, 70, 30), (8, 290, 24), (18, 100, 18)])
def test_an_arc_wider_than_its_turn_is_solid(radius, sweep, half, cap):
    options = f'start_deg: 25, sweep_deg: {sweep}, stroke_width: {2 * half}, line_cap: "{cap}", opacity: 0.5'
    drawn = 2 * ink(f"draw::arc(50, 50, {radius}, {options})")
    assert abs(drawn - swept_by_arc(radius, 25, sweep, half, cap)).max() < 0.35


def test_a_path_wider_than_its_turn_is_solid_whatever_its_fill_rule():
    drawn = stroke("M56 50 A6 6 0 1 1 50 44", 'fill_rule: "evenodd"', width=56)
    assert abs(drawn - swept_by_arc(6, 0, 270, 28, "butt")).max() < 0.35


def test_a_tight_turn_between_two_bevels_is_solid():
    assert stroke("M46 50 A4 4 0 0 1 54 50 Z", width=60)[52:70, 40:60].min() > 0.99


@pytest.mark.parametrize("dot", ["h0", "z", "c0 0 0 0 0 0"])
@pytest.mark.parametrize(
    ("start", "end", "shown"),
    [(0, 0, []), (0, 0.1, [10]), (0, 0.5, [10, 50]), (0.2, 0.9, [50]), (0.6, 1, [90]), (0.7, 0.3, [])],
)
def test_a_dot_shows_once_the_trim_reaches_it(dot, start, end, shown):
    data = f"M10 20 {dot} M10 60 H40 M50 20 {dot} M60 60 H90 M90 20 {dot}"
    drawn = stroke(data, f'line_cap: "round", trim_start: {start}, trim_end: {end}')
    assert [x for x in (10, 50, 90) if drawn[20, x] > 0.99] == shown


@pytest.mark.parametrize(("start", "end"), [(0.875, 1.125), (-0.125, 0.125), (-7.125, -6.875)])
def test_a_trim_crosses_the_start_of_a_closed_path_with_a_join(start, end):
    drawn = stroke(SQUARE, f'line_join: "miter", trim_start: {start}, trim_end: {end}')
    assert abs(drawn - stroke("M25 50 V25 H50", 'line_join: "miter"')).max() < 0.01


@pytest.mark.parametrize(
    ("data", "start", "end", "same_as"),
    [
        (SQUARE, 0.3, 1.3, SQUARE),
        (SQUARE, 0, -0.1, ""),
        (SQUARE, 1.1, 1, ""),
        (SQUARE, 1, 1.25, "M25 25 H75"),
        ("M10 50 H90", 0.5, 1.25, "M50 50 H90"),
        ("M10 10 H30 V30 H10 Z M60 60 H80 V80 H60 Z", 0.875, 1.125, "M60 80 V60 M10 10 H30"),
    ],
)
def test_trims_outside_0_to_1(data, start, end, same_as):
    assert abs(stroke(data, f"trim_start: {start}, trim_end: {end}") - stroke(same_as)).max() < 0.01


@pytest.mark.parametrize(("limit", "join"), [(-3, "bevel"), (1.4, "bevel"), (1.42, "miter"), (1e9, "miter")])
def test_a_right_angle_is_mitred_from_a_limit_of_root_two(limit, join):
    drawn = stroke(SQUARE, f'line_join: "miter", miter_limit: {limit}')
    assert abs(drawn - stroke(SQUARE, f'line_join: "{join}"')).max() < 0.01


def test_a_high_limit_keeps_a_long_mitre():
    spike = "M47 99 L50 60 L53 99"
    assert stroke(spike, 'line_join: "miter"', width=6)[45, 50] == 0
    assert stroke(spike, 'line_join: "miter", miter_limit: 14', width=6)[45, 50] > 0.99
