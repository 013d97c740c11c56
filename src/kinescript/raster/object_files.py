"""Compiles the rasteriser's routines for this processor, keeps them in the user's cache, and loads them."""

from functools import cache
from pathlib import Path

from kinescript.machine import llvm
from kinescript.machine.cache import cache_folder, object_code

_HERE = Path(__file__).parent
SOURCES = (
    *sorted(package.parent for package in (_HERE / "kernels").rglob("__init__.py")),
    _HERE / "abi",
    *(_HERE.parent / "scene" / f"{name}.py" for name in ("commands", "fields", "resources")),
    _HERE.parent / "paths" / "path.py",
)


def load(name: str) -> int:
    """Load a function in `kernels`, and return its address."""
    return _loader().load_object(_object_code(name), _symbol(name))


def _symbol(name: str) -> str:
    return "kinescript_" + name.replace(".", "_")


def _object_code(name: str) -> bytes:
    def build() -> bytes:
        from kinescript.raster.kernels.dsl.compiler import compile_routine

        return compile_routine(name, _symbol(name), llvm.target_machine(2))

    return object_code(cache_folder("kernels", *SOURCES), name, build)


@cache
def _loader() -> llvm.Loader:
    return llvm.Loader(llvm.target_machine(2))
