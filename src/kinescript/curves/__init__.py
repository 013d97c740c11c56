"""Functions of time: keyframe curves (FCurves), and the progress curves that drive `animate`.

An FCurve is written as text, much like an SVG path, and passes through four stages:

1. `notation` and `expressions` parse the text into words and repeats.
2. `expansion` checks the size of the repeats, and unrolls them.
3. `builder` turns the commands into cubic Bézier `segments`.
4. `table` lays the segments out as polynomial coefficients, which `solver` and `arrays` sample.

The package can be used on its own. It imports NumPy and Numba only when an array is sampled.
"""

from kinescript.curves.curve import Curve
from kinescript.curves.fcurve import FCurve, MultiFCurve, efcurve

__all__ = ["Curve", "FCurve", "MultiFCurve", "efcurve"]
