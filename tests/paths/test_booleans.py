import numpy as np
import pytest

import kinescript as ks
from kinescript.paths import booleans, build, cubics, data

A, B = "M0 0 H4 V4 H0 Z", "M2 2 V6 H6 V2"


def area(path):
    return abs(sum(cubics.area(contour.cubics) for contour in cubics.contours(path)))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-5, 0), (3, 1e9)])
@pytest.mark.parametrize(("operation", "size"), [("UNION", 28), ("INTERSECTION", 4), ("DIFFERENCE", 12), ("XOR", 24)])
def test_areas_at_any_size_and_place(operation, size, scale, shift):
    one, other = (build.transformed(data.parse(each), scale, shift) for each in (A, B))
    assert area(booleans.combine(operation, one, other)) == pytest.approx(size * scale**2, rel=1e-5)


def test_a_hole_runs_the_other_way():
    outer, inner = (build.arc(0j, radius, 0, 2 * np.pi, closed=True) for radius in (2, 1))
    assert area(booleans.combine("DIFFERENCE", outer, inner)) == pytest.approx(3 * np.pi, rel=1e-4)


def test_in_a_script():
    source = f'show(path::bounds(path::intersect("{A}", "{B}"))) show(path::data(path::subtract("{A}", "{A}")))'
    assert ks.compile(source).play(pixels=False).step().shown == ["{x: 2, y: 2, width: 2, height: 2}", ""]


def test_a_tangle_is_refused_before_it_is_combined():
    tangle = data.unparse(build.polyline(np.random.default_rng(1).random(4000).view(complex) * 100, closed=True))
    with pytest.raises(ks.ScriptError, match="steps"):
        ks.compile(f'draw::path(path::union("{tangle}", "{A}"))').play(pixels=False).step()
