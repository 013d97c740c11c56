"""Record and replay for conversions that need a library which a web page lacks.

While a page is exported, each such call is recorded under a digest of its arguments. In the page the recording answers,
and the library is never imported. At any other time a call goes straight through.
"""

import pickle
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import partial, wraps
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

from kinescript.base.diagnostics import Fault

P = ParamSpec("P")
T = TypeVar("T")


class Call(NamedTuple):
    what: str
    key: bytes
    convert: Callable[[], Any]
    otherwise: Callable[[], Any] | None


class Tape:
    """Pickled results, by the key of each call."""

    def __init__(self, results: dict[bytes, bytes] | None = None, digests: dict[str, bytes] | None = None) -> None:
        self.results = results or {}
        self._digests = digests or {}
        """The digests of files by their paths. With these, a page need not hold a file that only conversions read."""

    def digest_of(self, file: Path) -> bytes:
        if str(file) not in self._digests:
            with file.open("rb") as content:
                self._digests[str(file)] = file_digest(content, blake2b).digest()
        return self._digests[str(file)]

    def answer(self, call: Call) -> Any:
        if call.key in self.results:
            return pickle.loads(self.results[call.key])
        if call.otherwise:
            return call.otherwise()
        raise Fault(
            f"{call.what} cannot be made in a web page, and this one did not come up when the page was exported",
            "export with an `--input` recording that reaches it",
        )


tape: Tape | None = None
"""This is set in a page, and in the process that plays a piece through for one."""


def replayed(what: str, arguments: object, convert: Callable[[], T], otherwise: Callable[[], T] | None = None) -> T:
    """Return `convert()`, or its recorded result. `what` names the result in errors, as in "a formula".

    `arguments` must determine the result. They may be numbers, strings, bytes, arrays, and lists, tuples, dicts and
    dataclasses of those; a `Path` stands for its file's content. The result must be picklable, and unpickling it must
    not import the library. A page calls `otherwise` for a result that was not recorded. Without one, the export of a
    script whose arguments keep changing is refused.
    """
    if tape is None:
        return convert()
    digest = blake2b(digest_size=16)
    _feed(digest.update, (what, arguments))
    result: T = tape.answer(Call(what, digest.digest(), convert, otherwise))
    return result


def replayable(what: str, otherwise: Callable[..., Any] | None = None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Make every call of a pure function `replayed`. The function must import its library inside its own body."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def call(*positional: P.args, **named: P.kwargs) -> T:
            convert = partial(function, *positional, **named)
            fallback = partial(otherwise, *positional, **named) if otherwise else None
            return replayed(what, (function.__name__, positional, named), convert, fallback)

        return call

    return decorate


def _feed(update: Callable[[bytes], object], value: Any) -> None:
    """Serialise a value in a way that, unlike a pickle, is the same in every version of Python."""
    if isinstance(value, Path) and tape:
        value = tape.digest_of(value)
    elif isinstance(value, dict):
        value = ("dict", *value.items())
    elif isinstance(value, set | frozenset):
        value = sorted(value)
    elif is_dataclass(value):
        value = (type(value).__name__, *(getattr(value, field.name) for field in fields(value)))
    elif hasattr(value, "tolist"):
        value = value.tolist()

    if isinstance(value, list | tuple):
        update(b"[%d:" % len(value))
        for item in value:
            _feed(update, item)
    elif isinstance(value, bytes):
        update(b"b%d:" % len(value) + value)
    elif isinstance(value, float):
        update(b"f%.12g;" % value)  # A page's `sin` may differ from the exporter's in its last bit.
    elif value is None or isinstance(value, str | int):
        update(b"%a;" % value)
    else:
        raise TypeError(f"a replayed call cannot take {type(value).__name__}")
