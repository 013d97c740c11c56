"""Functions of time: FCurves, their two spellings, and the progress curves that drive `animate`.

Usable alone. NumPy and Numba are imported only when an array is sampled.
"""

from kinescript.curves.curve import Curve
from kinescript.curves.fcurve import FCurve, MultiFCurve, efcurve

__all__ = ["Curve", "FCurve", "MultiFCurve", "efcurve"]
