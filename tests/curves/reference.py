"""A second solver, as plain as can be: absolute control points, and bisection."""

import math

import numpy as np


def draw(commands):
    """Cubics as 4×2 arrays, from (letter, numbers) pairs."""
    pen, cubics = np.zeros(2), []
    before = None  # The last segment's end, its control for T, and its control for S.
    for letter, numbers in commands:
        base = np.array([pen[0], pen[1] if letter.islower() else 0.0])
        kind = letter.upper()
        if kind == "M":
            pen = base + np.array([0, numbers[0]])
            continue
        *controls, end = [pen + np.array([numbers[0], 0])] if kind == "H" else base + np.reshape(numbers, (-1, 2))
        if kind == "T":
            controls = [pen + before[0] - before[1] if before else pen]
        if kind == "S":
            controls = [2 * pen - before[2] if before else pen, *controls]
        if kind in "HL":
            handles, before = [(end - pen) / 3, (pen - end) / 3], (end, end, (pen + end) / 2)
        else:
            share = 2 / 3 if kind in "QT" else 1
            handles = [share * (controls[0] - pen), share * (controls[-1] - end)]
            if kind != "Q":
                reach, distance = abs(handles[0][0]) + abs(handles[1][0]), math.dist(pen, end)
                handles = forwards([handle * (distance / reach if reach > distance else 1) for handle in handles])
            stored = controls[0] if kind == "Q" else end + handles[1]
            before = (end, stored, stored)
        width = end[0] - pen[0]
        if runs_backwards(handles[0][0], width + handles[1][0], width):
            reaches = handles[0][0], -handles[1][0]
            handles = forwards([h * width / max(reach, width) for h, reach in zip(handles, reaches, strict=True)])
        cubics.append(np.array([pen, pen + handles[0], end + handles[1], end]))
        pen = end
    return cubics


def forwards(handles):
    return [np.array([max(handles[0][0], 0), handles[0][1]]), np.array([min(handles[1][0], 0), handles[1][1]])]


def runs_backwards(x1, x2, x3):
    t = np.linspace(0, 1, 4001)
    return np.min(x1 * (1 - t) ** 2 + 2 * (x2 - x1) * t * (1 - t) + (x3 - x2) * t**2) < -1e-12


def point(cubic, t):
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3]) @ cubic


def value(cubics, time):
    cubic = next((cubic for cubic in cubics if time < cubic[3, 0]), cubics[-1])
    low, high = 0.0, 1.0
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if point(cubic, middle)[0] <= time else (low, middle)
    return point(cubic, low)[1]
