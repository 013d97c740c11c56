"""Kinescript: a small language and a fast runtime for 2D animation.

Names are imported on first use, so that a command pays only for the parts that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kinescript.api.curves import FCurve, MultiFCurve
    from kinescript.api.sketch import Sketch, compile, load
    from kinescript.base.diagnostics import ScriptError
    from kinescript.base.limits import Limits
    from kinescript.curves import efcurve
    from kinescript.playback.frame import Frame
    from kinescript.playback.player import Player

_HOMES = {
    "api.curves": ("FCurve", "MultiFCurve"),
    "curves": ("efcurve",),
    "base.diagnostics": ("ScriptError",),
    "base.limits": ("Limits",),
    "notebook": ("load_ipython_extension",),
    "playback.frame": ("Frame",),
    "playback.player": ("Player",),
    "api.sketch": ("Sketch", "compile", "load"),
}
__all__ = ["FCurve", "Frame", "Limits", "MultiFCurve", "Player", "ScriptError", "Sketch", "compile", "efcurve", "load"]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
