"""The curves that Python users get. They add plotting, which takes the whole renderer, to those of `curves`."""

from os import PathLike

from kinescript import curves


class FCurve(curves.FCurve):
    __doc__ = curves.FCurve.__doc__
    __slots__ = ()

    def plot(self, path: str | PathLike[str], title: str | None = None) -> None:
        """Write a labelled plot, with the keys and their handles, as PNG or SVG."""
        from kinescript.api import curve_plot

        curve_plot.save(self, path, title)

    def _repr_png_(self) -> bytes:
        from kinescript.api import curve_plot

        return curve_plot.as_png(self)


class MultiFCurve(curves.MultiFCurve):
    __doc__ = curves.MultiFCurve.__doc__
    _curve_type = FCurve
