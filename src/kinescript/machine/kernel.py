"""Compiling with Numba: `@kernel` functions are compiled on first use and cached for the user.

Using `@kernel` imports Numba, so code that must start fast imports its kernels late.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parents[1]

_listeners: list[Callable[[], object]] = []


@contextmanager
def on_compile(listener: Callable[[], object]) -> Iterator[None]:
    """Within this block, `listener` is called, on any thread, before each kernel that is not cached is compiled."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce_compile() -> None:
    for listener in tuple(_listeners):
        listener()


@cache
def cache_folder(*sources: Path) -> Path | None:
    """A writable folder, if there is one, for code compiled from these files and the modules in these folders.

    It is named by their contents, because Numba misses edits to helpers in other files.
    """
    digest = hashlib.blake2b(digest_size=8)
    for source in (Path(__file__), *sources):
        for path in sorted(source.glob("*.py")) if source.is_dir() else [source]:
            digest.update(path.read_bytes())
    root = Path(os.environ.get("KINESCRIPT_CACHE") or user_cache_path("kinescript"))
    folder = root / f"{sources[0].stem}-{digest.hexdigest()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL and checks no bounds.

    It may call helpers from the modules beside its own.
    """
    import numba

    folder = cache_folder(Path(function.__code__.co_filename).parent, PACKAGE / "scene" / "commands.py")
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        dispatcher = numba.njit(nogil=True, error_model="numpy", cache=folder is not None)(function)
    finally:
        numba.config.CACHE_DIR = previous

    compile_afresh = dispatcher._compiler.compile  # Numba has no public event for a cache miss.

    def announce_and_compile(*signature: Any) -> Any:
        announce_compile()
        return compile_afresh(*signature)

    dispatcher._compiler.compile = announce_and_compile
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """Let kernels call a function, as if its body stood there. Python can still call it too."""
    from numba.extending import register_jitable

    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))
