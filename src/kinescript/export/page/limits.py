"""What a page can import, and the refusal of a script that needs more."""

import builtins
import sys
from collections.abc import Callable
from typing import Any

from kinescript.base.diagnostics import Fault
from kinescript.browser.stand_ins import STAND_INS
from kinescript.export.page.downloads import WHEELS

PURE_LIBRARIES = {
    "webcolors": ("*.py",),
    "fontTools": ("__init__.py", "misc/__init__.py", "misc/loggingTools.py", "misc/transform.py"),
}
"""The files of libraries in plain Python that a page takes from this installation."""
DESKTOP_ONLY = (
    *("__main__", "api/", "audio", "cli/", "export/", "ide/", "notebook", "studio/"),
    *("machine/cache", "machine/kernel", "raster/kernels/"),
)
"""The starts of the paths of our own modules that a page leaves out."""
IN_A_PAGE = "cannot work in a web page"
"""Every refusal says this."""

_AVAILABLE = {*sys.stdlib_module_names, "kinescript", "webcolors", *STAND_INS, *(each.name for each in WHEELS)}
_EXEMPT = (*STAND_INS, "kinescript.raster.kernels", "kinescript.machine.cache", "kinescript.machine.llvm")


def refuse_other_libraries(is_recorded: Callable[[], bool]) -> None:
    """Make it a script's error, from now on, for our runtime to import a library that a page lacks.

    The import is allowed while `is_recorded()`, and for a module that a page has a stand-in for.
    """
    plain_import = builtins.__import__

    def checked_import(name: str, globals: Any = None, *more: Any, **named: Any) -> Any:
        library, importer = name.partition(".")[0], (globals or {}).get("__name__", "")
        is_runtime = importer.startswith("kinescript.") and not importer.startswith("kinescript.export")
        is_missing = library not in _AVAILABLE and name != "fontTools.misc.transform"
        if is_runtime and is_missing and not is_recorded() and not _is_replaced_in_page():
            raise Fault(f"this {IN_A_PAGE}, which lacks the library `{library}`", "export a video instead")
        return plain_import(name, globals, *more, **named)

    builtins.__import__ = checked_import


def _is_replaced_in_page() -> bool:
    frame: Any = sys._getframe()
    while frame and not frame.f_globals.get("__name__", "").startswith(_EXEMPT):
        frame = frame.f_back
    return frame is not None
