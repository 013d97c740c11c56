"""The seeded functions against their definitions, written out plainly."""

import itertools
import math

import pytest

from kinescript.library.core.noise import noise, seeded_random, simplex


def hashed(n):
    n %= 2**32
    n = (n ^ n >> 16) * 0x7FEB352D % 2**32
    n = (n ^ n >> 15) * 0x846CA68B % 2**32
    return n ^ n >> 16


@pytest.mark.parametrize(("seed", "index"), [(0, 0), (7, 12345), (-3, -1), (2**40, 5)])
def test_random(seed, index):
    assert seeded_random(seed, index) == (hashed(index ^ hashed(seed)) >> 8) / 2**24


@pytest.mark.parametrize("point", [(0.0, 0.0, 0.0), (0.3, 0.0, 0.0), (-1.25, 7.5, 0.0), (2.7, -0.1, 33.9)])
def test_noise_blends_the_eight_corners(point):
    total = 0
    for corner in itertools.product((0, 1), repeat=3):
        bits, weight = 5, 1
        for coordinate, step in zip(point, corner, strict=True):
            share = coordinate % 1
            smooth = share * share * (3 - 2 * share)
            bits, weight = hashed(bits ^ (math.floor(coordinate) + step)), weight * (smooth if step else 1 - smooth)
        total += weight * (bits >> 8) / 2**24
    assert noise(*point, seed=5) == pytest.approx(total, abs=1e-12)


def test_simplex_is_continuous_and_fills_its_range():
    values = [simplex(t * 0.002, t * 0.0013, math.cos(t * 0.001), math.sin(t * 0.001)) for t in range(20_000)]
    assert max(abs(a - b) for a, b in itertools.pairwise(values)) < 0.02
    assert -1 < min(values) < -0.6
    assert 0.6 < max(values) < 1
