"""A compilation unit, and the names by which units refer to each other."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.model import Body, Symbol
from kinescript.library.registry import Builtin
from kinescript.runtime.identity import hash_text
from kinescript.runtime.listing import Listing
from kinescript.runtime.program import Closure, Region, Site
from kinescript.runtime.values.model import Signature


class SharedNames:
    """Names what units share. A name is a hash of where its thing stands, so that most edits leave it the same."""

    def __init__(self) -> None:
        self._suffixes: dict[object, str] = {}
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()

    def suffix_of(self, thing: Symbol | Builtin | Body) -> str:
        while thing not in self._suffixes:
            place = thing.path if isinstance(thing, Body) else thing.body.path if isinstance(thing, Symbol) else ""
            label = f"{type(thing).__name__} {place} {thing.name}"
            self._counts[label] += 1
            if (suffix := f"_{hash_text(f'{label}#{self._counts[label]}') >> 41:05x}") not in self._taken:
                self._taken.add(suffix)
                self._suffixes[thing] = suffix
        return self._suffixes[thing]


@dataclass(eq=False)
class Unit:
    """The Python for one outermost function and those inside it, or for all that lies outside functions.

    Its lines are numbered from 1, and its spans are in the text that it was first emitted from.
    """

    span: Span
    listing: Listing
    sites: list[Site]
    support: dict[str, Any]
    regions: dict[str, Region]
    function_names: dict[str, str]
    closures: dict[str, Closure]
    builtin_values: dict[Builtin, Span]
    imports: set[str]
    size: int
    line_count: int
    unpaid_work: int
    _numbered: tuple[int, CodeType] | None = None
    """The latest argument and result of `code_after`."""

    @cached_property
    def placed_support(self) -> list[str]:
        """The names of the objects in `support` that hold spans."""
        return [name for name, thing in self.support.items() if type(thing) in (Site, Signature, Span)]

    @cached_property
    def builtins(self) -> set[str]:
        return {site.builtin for site in self.sites if site.builtin}

    @cached_property
    def _code(self) -> CodeType:
        return self.listing.compiled()

    def code_after(self, lines: int) -> CodeType:
        """Return the bytecode, with its functions numbered as if so many lines came before it."""
        if (latest := self._numbered) and latest[0] == lines:
            return latest[1]
        constants = [
            each.replace(co_firstlineno=each.co_firstlineno + lines) if type(each) is CodeType else each
            for each in self._code.co_consts
        ]
        self._numbered = latest = lines, self._code.replace(co_consts=tuple(constants))
        return latest[1]
