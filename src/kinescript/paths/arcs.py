"""SVG's elliptical arcs as cubics. The ellipse is turned and squeezed into a unit circle, and solved there."""

import math

WIDEST_CUBIC = math.pi / 2 + 0.001
"""In radians. The slack keeps a quarter turn in one piece, however it was rounded."""


def arc_points(
    start: complex, end: complex, radius_x: float, radius_y: float, degrees: float, is_large: bool, is_clockwise: bool
) -> list[complex]:
    """Three for each cubic. The radii are above 0, and the ends differ."""
    cos, sin = (
        (_snapped(math.cos(math.radians(degrees))), _snapped(math.sin(math.radians(degrees)))) if degrees else (1, 0)
    )
    half = (start - end) * 0.5
    along, across = cos * half.real + sin * half.imag, cos * half.imag - sin * half.real
    if (excess := along * along / (radius_x * radius_x) + across * across / (radius_y * radius_y)) > 1:
        radius_x, radius_y = radius_x * math.sqrt(excess), radius_y * math.sqrt(excess)  # So that it just reaches.

    # Where a step to the right, and one down, lead in the circle's plane.
    right, down = (
        complex(cos * (1 / radius_x), -sin * (1 / radius_y)),
        complex(sin * (1 / radius_x), cos * (1 / radius_y)),
    )
    first, last = right * start.real + down * start.imag + 0j, right * end.real + down * end.imag + 0j
    chord = last - first
    aside = math.sqrt(max(1 / (chord.real * chord.real + chord.imag * chord.imag) - 0.25, 0.0))
    center = (first + last) * 0.5 + chord * (1j * aside if is_large != is_clockwise else -1j * aside)
    opening = math.atan2(first.imag - center.imag, first.real - center.real)
    sweep = math.atan2(last.imag - center.imag, last.real - center.real) - opening
    if sweep < 0 if is_clockwise else sweep > 0:
        sweep += math.tau if is_clockwise else -math.tau

    right, down = complex(radius_x * cos, radius_x * sin), complex(-radius_y * sin, radius_y * cos)
    count, points = math.ceil(abs(sweep / WIDEST_CUBIC)), []
    angle, spoke = opening, complex(math.cos(opening), math.sin(opening))
    for piece in range(1, count + 1):
        before, angle = angle, opening + piece * sweep / count
        lean = 1j * (4 / 3 * math.tan((angle - before) / 4))
        leaving, spoke = spoke + spoke * lean + center, complex(math.cos(angle), math.sin(angle))
        for point in (leaving, spoke + center - spoke * lean, spoke + center):
            points.append(right * point.real + down * point.imag + 0j)
    return points


def _snapped(number: float) -> float:
    """So that an ellipse at a right angle is exactly that."""
    return round(number) if abs(number) < 1e-15 or abs(number) > 1 - 1e-15 else number
