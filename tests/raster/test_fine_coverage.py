"""Small and thin round shapes keep their weight wherever they fall among the pixels."""

import math

import pytest

import kinescript as ks


@pytest.mark.parametrize(("x", "y"), [(60, 60), (60.5, 60.5), (60.3, 60.8)])
@pytest.mark.parametrize(
    ("call", "area"),
    [
        ("circle(X, 2, stroke: true, stroke_width: 0.5)", math.tau * 2 * 0.5),
        ("circle(X, 5, stroke: true, stroke_width: 0.2)", math.tau * 5 * 0.2),
        ("circle(X, 20, stroke: true, stroke_width: 0.1)", math.tau * 20 * 0.1),
        ("arc(X, 5, sweep_deg: 90, stroke_width: 0.3)", math.tau * 5 * 0.3 / 4),
        ("ellipse(X, 2, 2.1)", math.pi * 2 * 2.1),
    ],
)
def test_coverage_is_within_three_percent_of_the_area(call, area, x, y):
    sketch = ks.compile("draw::" + call.replace("X", f"{x}, {y}"))
    alpha = sketch.play(size=(128, 128), transparent=True).step().pixels[:, :, 3]
    assert alpha.sum() / 255 == pytest.approx(area, rel=0.03)
