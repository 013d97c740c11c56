"""Decorators for Numba functions over NumPy arrays, which are compiled on first use and kept in the user's cache.

Applying one imports Numba, so code that must start fast imports its kernels late. The rasteriser, which cannot afford
that import, has a compiler of its own in `raster/kernels/dsl`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from kinescript.machine.cache import announce_compile, cache_folder

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL and checks no bounds.

    It may call helpers from the modules beside its own.
    """
    import numba

    package = Path(function.__code__.co_filename).parent
    folder = cache_folder(package.name, package)  # Numba's own key would miss edits to helpers in other files.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        dispatcher = numba.njit(nogil=True, error_model="numpy", cache=folder is not None)(function)
    finally:
        numba.config.CACHE_DIR = previous

    compile_uncached = dispatcher._compiler.compile  # Numba has no public event for a cache miss.

    def announce_and_compile(*signature: Any) -> Any:
        announce_compile()
        return compile_uncached(*signature)

    dispatcher._compiler.compile = announce_and_compile
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """Let kernels call a function, and inline it into them. Python can still call it too."""
    from numba.extending import register_jitable

    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))
