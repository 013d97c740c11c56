import cmath
import math
from itertools import product

import numpy as np
import pytest

from kinescript.paths import build, measure
from kinescript.paths.cubics import area, contours
from kinescript.paths.data import parse, unparse
from kinescript.paths.morph import morph

SQUARE = "M0 0H100V100H0Z"
SHAPES = [
    SQUARE,
    "M100 100V0H0V100Z",
    "M50 0L100 100H0Z",
    "M0 50A50 50 0 0 0 100 50A50 50 0 0 0 0 50Z",
    "M0 0H100V100H0Z M25 25V75H75V25Z",
    "M0 0H30V30H0Z M60 0H100V40H60Z M0 60L30 90",
    "M0 0C50 0 50 100 100 100",
    "M100 0H0",
    "M5 5",
    "",
]


def total_area(path):
    return sum(area(contour.cubics) for contour in contours(path) if contour.closed)


@pytest.mark.parametrize("seed", range(20))
def test_measures_agree_with_a_fine_polyline(seed):
    a, b, c, d = points = np.random.default_rng(seed).uniform(0, 500, (4, 2)) @ [1, 1j]
    path = parse("M{} {} C{} {} {} {} {} {}".format(*points.view(float)))
    t = np.linspace(0, 1, 50_001)
    fine = a * (1 - t) ** 3 + 3 * b * t * (1 - t) ** 2 + 3 * c * t * t * (1 - t) + d * t**3
    along = np.r_[0, np.cumsum(abs(np.diff(fine)))]
    assert measure.length(path) == pytest.approx(along[-1], rel=1e-4)
    for fraction in np.linspace(0, 1, 23):
        assert abs(measure.point(path, fraction) - np.interp(fraction * along[-1], along, fine)) < 0.03
    low, high = measure.bounds(path)
    box = fine.real.min(), fine.imag.min(), fine.real.max(), fine.imag.max()
    assert (low.real, low.imag, high.real, high.imag) == pytest.approx(box, abs=1e-4)


def test_a_circle():
    circle = build.arc(5 + 5j, 100, 0, math.tau, closed=True)
    assert measure.length(circle) == pytest.approx(200 * math.pi, rel=1e-5)
    assert total_area(circle) == pytest.approx(1e4 * math.pi, rel=1e-5)
    assert measure.point(circle, 0.2) == pytest.approx(5 + 5j + cmath.rect(100, 0.2 * math.tau), abs=1e-3)
    assert measure.angle(circle, 0.2) == pytest.approx(0.45 * math.tau, abs=1e-4)


def test_lines_are_measured_and_jumps_have_no_length():
    assert measure.length(parse("M0 0L30 40")) == 50
    assert measure.point(parse("M0 50H200"), 0.25) == pytest.approx(50 + 50j)
    assert measure.length(parse(SQUARE)) == 400
    assert measure.point(parse("M0 0H10 M50 50V80"), 0.5) == pytest.approx(50 + 60j)
    assert [measure.point(parse("M1 2L3 4"), fraction) for fraction in (-1, 2)] == [1 + 2j, 3 + 4j]


def test_degenerate_paths_have_answers():
    assert [measure.point(parse(data), 0.5) for data in ("", "M3 4", "M3 4L3 4Z")] == [0, 3 + 4j, 3 + 4j]
    assert measure.angle(parse("M0 0C0 0 0 10 10 10"), 0) == pytest.approx(math.pi / 2)
    assert measure.angle(parse("M0 0L0 10L0 10"), 1) == pytest.approx(math.pi / 2)


@pytest.mark.parametrize(("start", "end"), [(0.875, 1.125), (-0.125, 0.125), (3.875, 4.125)])
def test_a_trim_crosses_the_start_of_a_closed_path_in_one_contour(start, end):
    (part,) = contours(measure.trim(parse("M0 0H8V8H0Z"), start, end))
    assert part.cubics[:, [0, 3]].ravel().tolist() == pytest.approx([4j, 0, 0, 4])
    assert not part.closed


def test_fractions_go_round_a_closed_path_and_stop_at_the_ends_of_an_open_one():
    assert measure.point(parse("M0 0H8V8H0Z"), 1.125) == pytest.approx(4)
    assert measure.point(parse("M0 0H8V8H0Z"), -0.125) == pytest.approx(4j)
    assert measure.point(parse("M0 0H8V8H0Z M0 20H8"), 1.125) == pytest.approx(8 + 20j)
    assert measure.length(measure.trim(parse("M0 0H8"), 0.75, 1.5)) == pytest.approx(2)


def test_bounds_include_dots():
    assert measure.bounds(parse("M5 0h0 M5 4V9 M50 50")) == (5, 5 + 9j)


def test_trim_runs_across_contours():
    part = measure.trim(parse(f"M0 0H100 {SQUARE} M0 0V100"), 1 / 12, 11 / 12)
    assert [contour.closed for contour in contours(part)] == [False, True, False]
    assert measure.length(part) == pytest.approx(500)
    assert unparse(measure.trim(parse(SQUARE), 0.6, 0.4)) == ""


@pytest.mark.parametrize("closed", [False, True])
def test_a_spline_passes_smoothly_through_its_points(closed):
    points = np.array([0, 100, 100, 110 + 5j, 50 + 80j])
    ((cubics, _),) = contours(build.spline(points, closed))
    assert cubics[:, 3].tolist() == [100, 110 + 5j, 50 + 80j] + [0] * closed
    assert np.angle(cubics[1:, 1] - cubics[1:, 0]) == pytest.approx(np.angle(cubics[:-1, 3] - cubics[:-1, 2]))


@pytest.mark.parametrize(("first", "second"), list(product(SHAPES, SHAPES)))
def test_a_morph_begins_and_ends_on_its_shapes(first, second):
    a, b = parse(first), parse(second)
    for amount, path in [(1e-9, a), (1 - 1e-9, b)]:
        near = morph(a, b, amount)
        assert measure.length(near) == pytest.approx(measure.length(path), abs=0.01)
        enclosed = [abs(sum(area(contour.cubics) for contour in contours(each))) for each in (near, path)]
        assert enclosed[0] == pytest.approx(enclosed[1], abs=0.01)
    assert np.isfinite(morph(a, b, 1.3).points).all()


@pytest.mark.parametrize("other", ["M100 100V0H0V100Z", "M100 100H0V0H100Z", "M50 100H0V0H100V100Z"])
def test_a_morph_does_not_twist_whatever_the_start_and_direction(other):
    assert total_area(morph(parse(SQUARE), parse(other), 0.5)) == pytest.approx(10_000, rel=0.005)


def test_alike_paths_morph_point_by_point_and_overshoot():
    a, b = parse("M0 0L10 0L100 0"), parse("M0 0L90 40L100 0")
    assert contours(morph(a, b, 0.5))[0].cubics[:, 3].tolist() == [50 + 20j, 100]
    assert contours(morph(a, b, 1.5))[0].cubics[:, 3].tolist() == [130 + 60j, 100]


def test_a_hole_closes_inside_its_shape_and_stays_closed():
    ring, far = parse(SHAPES[4]), parse("M500 0H600V100H500Z")
    assert total_area(morph(ring, far, 0.5)) == pytest.approx(10_000 - 25**2)
    assert measure.bounds(morph(ring, far, 0.5)) == pytest.approx((250, 350 + 100j))
    assert total_area(morph(ring, far, 1.2)) == pytest.approx(10_000)


def test_a_morph_moves_a_dot_to_its_partner():
    halfway = morph(parse("M10 10h0 M10 40h60"), parse("M50 20h0 M10 80h60"), 0.5)
    dot, line = contours(halfway, with_dots=True)
    assert (dot.cubics == 30 + 15j).all()
    assert line.cubics.imag == pytest.approx(60)


@pytest.mark.parametrize("other", [*SHAPES, "M9 9Z", "M9 9h0h0"])
def test_a_dot_morphs_to_and_from_any_shape(other):
    for start, end in ("M20 30h0", other), (other, "M20 30h0"):
        halfway = morph(parse(start), parse(end), 0.5)
        assert len(halfway.points)
        assert np.isfinite(halfway.points).all()
