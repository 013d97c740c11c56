"""Times FCurves beside SciPy's CubicSpline through the same keys. Run: python benchmarks/curves.py"""

import subprocess
import sys

import numpy as np
from measuring import fastest
from scipy.interpolate import CubicSpline

from kinescript.curves import FCurve

SAMPLES = 1_000_000
random = np.random.default_rng(0)


def keyframes(count):
    """Return times, values and a curve's text through them, with random handles so that no segment is easy to solve."""
    widths, values = random.uniform(0.2, 2, count), random.uniform(-5, 5, count + 1)
    commands = [f"M{values[0]}"]
    for width, value in zip(widths, values[1:], strict=True):
        (x0, x1), (y0, y1) = random.uniform(0, width, 2), random.uniform(-5, 5, 2)
        commands.append(f"C{x0:.3f},{y0:.3f},{x1:.3f},{y1:.3f},{width},{value}")
    return np.concatenate([[0], np.cumsum(widths)]), values, " ".join(commands)


def compare_sampling():
    times, values, text = keyframes(100)
    curve, spline = FCurve(text), CubicSpline(times, values)
    shuffled = random.uniform(0, times[-1], SAMPLES)
    in_order, singles = np.sort(shuffled), shuffled[:5000].tolist()
    jobs = {
        "a million, sorted (ms)": (lambda f: f(in_order), 1e3),
        "a million, shuffled (ms)": (lambda f: f(shuffled), 1e3),
        "one call (µs)": (lambda f: list(map(f, singles)), 1e6 / len(singles)),
    }
    print(f"{'100 segments':<26}{'FCurve':>9}{'SciPy':>9}{'ratio':>8}")
    for name, (job, unit) in jobs.items():
        ours, theirs = (fastest(lambda job=job, f=f: job(f)) * unit for f in (curve, spline))
        print(f"{name:<26}{ours:>9.2f}{theirs:>9.2f}{theirs / ours:>7.1f}×")


def time_parsing():
    print(f"\n{'segments':>8}{'parse (ms)':>12}{'µs each':>9}")
    for count in (100, 1000, 10_000, 100_000):
        text = keyframes(count)[2]
        taken = fastest(lambda text=text: FCurve(text), repeat=3)
        print(f"{count:>8,}{taken * 1e3:>12.1f}{taken * 1e6 / count:>9.1f}")


def time_first_value():
    code = "import sys, kinescript as ks; ks.FCurve('M0 C1,0,1,1,2,1')(0.5); assert 'numba' not in sys.modules"
    taken = fastest(lambda: subprocess.run([sys.executable, "-c", code], check=True), repeat=3)
    print(f"\nstarting Python, parsing and one value, with no Numba: {taken * 1e3:.0f} ms")


if __name__ == "__main__":
    compare_sampling()
    time_parsing()
    time_first_value()
