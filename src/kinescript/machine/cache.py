"""The user's cache of machine code, which any number of processes and installations may share.

An entry is a folder, named by a hash of all that went into its code: our sources, and the versions of Numba and
llvmlite. So an entry is never out of date, only unused. Each process marks the entries that it uses, and making a new
entry removes those that nobody has used for a month.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import get_ident

from platformdirs import user_cache_path

from kinescript.machine import llvm

MAX_UNUSED_SECONDS = 30 * 24 * 3600
HASH_SIZE, CHECKSUM_SIZE = 8, 32

_listeners: list[Callable[[], object]] = []


@contextmanager
def on_compile(listener: Callable[[], object]) -> Iterator[None]:
    """Within this block, call `listener` on each cache miss, before the compile. It may be called on any thread."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def announce_compile() -> None:
    for listener in tuple(_listeners):
        listener()


def cache_root() -> Path:
    return Path(os.environ.get("KINESCRIPT_CACHE") or user_cache_path("kinescript"))


def source_digest(*sources: Path) -> str:
    """Hash some files and folders of modules, together with the compilers that they go through."""
    digest = hashlib.blake2b(digest_size=HASH_SIZE)
    for source in (Path(__file__).parent, *_compiler_versions(), *sources):
        for path in sorted(source.glob("*.py")) if source.is_dir() else [source]:
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def cache_folder(name: str, *sources: Path) -> Path | None:
    """Return the entry for code compiled from these files and folders of modules, or None if it cannot be written."""
    root = cache_root()
    folder = root / f"{name}-{source_digest(*sources)}"
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _prune(root, name)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    with suppress(OSError):  # The entry may be another user's.
        os.utime(folder)
    return folder


def object_code(folder: Path | None, name: str, build: Callable[[], bytes]) -> bytes:
    """Return the object file `name` for this processor, as `cached` does."""
    platform = repr((llvm.binding().get_process_triple(), llvm.processor())).encode()
    return cached(folder, f"{name}-{hashlib.blake2b(platform, digest_size=HASH_SIZE).hexdigest()}.o", build)


def cached(folder: Path | None, name: str, build: Callable[[], bytes]) -> bytes:
    """Return the file `name` from an entry, calling `build` if it is missing or damaged."""
    path = folder and folder / name
    with suppress(OSError):
        stored = path.read_bytes() if path else b""
        checksum, code = stored[:CHECKSUM_SIZE], stored[CHECKSUM_SIZE:]
        if checksum == hashlib.sha256(code).digest():  # LLVM would abort the process on a damaged file.
            return code
    announce_compile()
    code = build()
    if path:
        with suppress(OSError):  # A failure costs only the time of the next start.
            draft = path.with_suffix(f".{os.getpid()}-{get_ident()}")
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(path)
    return code


def _compiler_versions() -> list[Path]:
    """Return the files that state Numba's and llvmlite's versions. Importing Numba to ask would take too long."""
    specs = map(find_spec, ("numba", "llvmlite"))
    return [Path(spec.origin).with_name("_version.py") for spec in specs if spec and spec.origin]


def _prune(root: Path, name: str) -> None:
    """Remove unused entries. A process that has outlived its entry just compiles what it cannot read."""
    for entry in root.glob(f"{name}-" + "[0-9a-f]" * 2 * HASH_SIZE):
        with suppress(OSError):  # Another process may be pruning too.
            if time.time() - entry.stat().st_mtime > MAX_UNUSED_SECONDS:
                shutil.rmtree(entry)
