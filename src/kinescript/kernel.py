"""The one way into Numba: `@kernel` functions are compiled on first use and cached for the user.

Importing this module imports Numba, so code that must start fast imports its kernels late.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent


@cache
def _cache_folder(subpackage: str) -> str | None:
    """Named by the sources that a kernel can reach, because Numba misses edits to helpers in other files."""
    digest = hashlib.blake2b(digest_size=8)
    for path in (Path(__file__), PACKAGE / "scene" / "rows.py", *sorted((PACKAGE / subpackage).rglob("*.py"))):
        digest.update(path.read_bytes())
    root = Path(os.environ.get("KINESCRIPT_CACHE") or user_cache_path("kinescript"))
    folder = root / f"{subpackage}-{digest.hexdigest()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL and checks no bounds."""
    folder = _cache_folder(function.__module__.split(".")[1])
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        return cast(F, numba.njit(nogil=True, error_model="numpy", cache=folder is not None)(function))
    finally:
        numba.config.CACHE_DIR = previous
