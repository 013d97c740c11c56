"""Converts SVG's elliptical arcs to cubics, by mapping the ellipse to the unit circle and finding the centre there."""

import math

MAX_SWEEP = math.pi / 2 + 0.001
"""One cubic spans at most this many radians. The slack keeps a quarter turn in one piece in spite of rounding."""


def arc_points(
    start: complex, end: complex, radius_x: float, radius_y: float, degrees: float, is_large: bool, is_clockwise: bool
) -> list[complex]:
    """Return three points for each cubic of an arc. The radii must be above 0, and the ends must differ."""
    cos, sin = (
        (_snapped(math.cos(math.radians(degrees))), _snapped(math.sin(math.radians(degrees)))) if degrees else (1, 0)
    )
    half = (start - end) * 0.5
    along, across = cos * half.real + sin * half.imag, cos * half.imag - sin * half.real
    if (excess := along * along / (radius_x * radius_x) + across * across / (radius_y * radius_y)) > 1:
        radius_x, radius_y = radius_x * math.sqrt(excess), radius_y * math.sqrt(excess)  # The arc now just reaches.

    # These are the images of the x and y unit vectors in the circle's plane.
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
    count, points = math.ceil(abs(sweep / MAX_SWEEP)), []
    angle, spoke = opening, complex(math.cos(opening), math.sin(opening))
    for piece in range(1, count + 1):
        before, angle = angle, opening + piece * sweep / count
        lean = 1j * (4 / 3 * math.tan((angle - before) / 4))
        leaving, spoke = spoke + spoke * lean + center, complex(math.cos(angle), math.sin(angle))
        for point in (leaving, spoke + center - spoke * lean, spoke + center):
            points.append(right * point.real + down * point.imag + 0j)
    return points


def _snapped(number: float) -> float:
    """Round a sine or cosine that is almost whole, so that rotations by right angles are exact."""
    return round(number) if abs(number) < 1e-15 or abs(number) > 1 - 1e-15 else number
