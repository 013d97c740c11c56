"""The Python functions that a host grants to a script, which calls them as `py::name(…)`."""

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.base.memo import Memo
from kinescript.runtime.values.model import Value

Functions = Mapping[str, Callable[..., Any]]

REMEMBERED_BYTES = 500_000_000
HOW_TO_GRANT = "only the host can grant one: pass `--python FILE`, or `functions=` in Python"


class PythonFunctions:
    """Some functions by name, and their remembered results, which every player of a script shares."""

    def __init__(self, functions: Functions) -> None:
        for name, function in functions.items():
            if not (isinstance(name, str) and name.isidentifier() and callable(function)):
                raise TypeError(f"`functions` must map names to functions, and {name!r}: {function!r:.60} does not")
        self._given = dict(functions)
        self.path: Path | None = None
        """The file that defines them, if one does."""
        self.results: Memo[tuple[Value]] = Memo(REMEMBERED_BYTES)

    @property
    def _functions(self) -> Functions:
        return self._given

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonFunctions, (self._given,)

    def call(self, name: str, positional: list[Any], named: dict[str, Any]) -> Any:
        if (function := self._functions.get(name)) is None:
            close = did_you_mean(f"py::{name}", (f"py::{each}" for each in self._functions))
            granted = self._functions and f"the host has granted {', '.join([*self._functions][:20])}"
            raise Fault(f"there is no Python function `py::{name}`", close or granted or HOW_TO_GRANT)
        try:
            return function(*positional, **named)
        except (Exception, SystemExit) as error:
            raise _fault(f"`py::{name}`", error) from None


class PythonFile(PythonFunctions):
    """The public functions that a file defines, or those in its `__all__`. The file is run when one is first called."""

    def __init__(self, path: Path, source: bytes) -> None:
        super().__init__({})
        self.path: Path = path
        self._source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return _python_file, (self.path, self._source)

    @cached_property
    def _functions(self) -> Functions:
        module = sys.modules[f"kinescript_user_{self.path.stem}"] = ModuleType(f"kinescript_user_{self.path.stem}")
        module.__file__ = str(self.path)
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))  # The file may import its neighbours.
        try:
            exec(compile(self._source, self.path, "exec"), vars(module))
            if hasattr(module, "__all__"):
                return {name: getattr(module, name) for name in module.__all__}
        except (Exception, SystemExit) as error:
            raise _fault(f'"{self.path.name}"', error) from None
        own = inspect.getmembers(module, lambda each: callable(each) and inspect.getmodule(each) is module)
        return {name: function for name, function in own if not name.startswith("_")}


@lru_cache(maxsize=2)
def _python_file(path: Path, source: bytes) -> PythonFile:
    return PythonFile(path, source)


def read_python_file(path: Path) -> PythonFunctions:
    """Return a file's functions. While it is unchanged they are the same object, so results survive live edits."""
    return _python_file(path.absolute(), path.read_bytes())


def _fault(culprit: str, error: BaseException) -> Fault:
    """Describe an exception, with the traceback from the user's code inwards as the hint."""
    inner = error.__traceback__ and error.__traceback__.tb_next
    lines = "".join(traceback.format_exception(type(error), error, inner, limit=-20)).rstrip()
    summary = f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")
    return Fault(f"{culprit} raised {summary[:300]}", lines[-10_000:])
