"""A compiled script: the compiler's contract with the runtime and the JIT."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType
from typing import Any, Literal, NamedTuple

from kinescript.base.diagnostics import Source, Span
from kinescript.runtime.listing import Listing


@dataclass(frozen=True, slots=True)
class Relocation:
    """Maps the spans in a piece of an earlier text to the same piece of a later one."""

    source: Source
    shift: int

    def __call__(self, span: Span) -> Span:
        _, start, end = span
        return tuple.__new__(Span, (self.source, start + self.shift, end + self.shift))  # This skips a Python call.


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    """A place in the script. The line number of each emitted statement is an index into the table of sites."""

    span: Span | None
    """The span is None in a function's prologue, whose errors belong to the caller."""
    builtin: str | None = None
    arguments: dict[str, Span] = field(default_factory=dict)
    key: int = 0
    """If the site declares a state, this is what it adds to identities."""

    def moved(self, relocate: Callable[[Span], Span]) -> "Site":
        arguments = {name: relocate(span) for name, span in self.arguments.items()}
        return Site(relocate(self.span), self.builtin, arguments, self.key) if self.span else self


class SiteTable(dict[int, Site]):
    """The site of each emitted line, by its number. A site is relocated only when it is first asked for."""

    def __init__(self) -> None:
        self._sites = [Site(None)]
        self._starts = [0]
        self._relocations: list[Relocation | None] = [None]

    def extend(self, sites: Sequence[Site], relocate: Relocation | None) -> None:
        self._starts.append(len(self._sites))
        self._relocations.append(relocate)
        self._sites += sites

    def __missing__(self, line: int) -> Site:
        site, relocate = self._sites[line], self._relocations[bisect_right(self._starts, line) - 1]
        return self.setdefault(line, site.moved(relocate) if relocate else site)

    def onwards(self, line: int = 0) -> Iterator[Site]:
        return (self[number] for number in range(line, len(self._sites)))


class Definition(NamedTuple):
    """A top-level value that is evaluated once, before the first frame."""

    kind: str
    """The kind is "param", "constant", "prop" or "canvas"."""
    name: str
    variable: str
    """Its name in the program's namespace, or among the props."""
    initialiser: str
    """The emitted function that returns its value or, for a param, its default and bounds."""
    span: Span


class EventBlock(NamedTuple):
    """An `on_*` block, with the name of its emitted function."""

    event: str
    function: str
    identity: int
    span: Span


RegionKind = Literal["loop", "recursion", "drawing", "script"]


@dataclass(frozen=True, eq=False)
class Region:
    """A piece of script that the JIT may compile, given as the very statements that the baseline tier runs."""

    listing: Listing
    lines: list[int]
    """The line on which each of its top-level statements begins."""
    inputs: tuple[str, ...]
    """The variables from outside that it reads or writes, in the order in which its JIT entry is passed them."""
    outputs: tuple[str, ...]
    """The inputs that it writes."""
    span: Span | None
    kind: RegionKind = "loop"


class BaselineEntry:
    """The JIT entry of a region that is never compiled."""

    is_hot = False

    def __init__(self, region: Region, namespace: dict[str, Any]) -> None:
        pass

    def record(self, steps: int) -> None:
        """Note an execution in the baseline tier that took more than HOT_STEPS."""


class KeyedSite(NamedTuple):
    """A site that has an identity, described so that a live edit can recognise it."""

    label: str
    span: Span
    key: int


class Closure(NamedTuple):
    """A function or drawable of the script's, described so that a live edit can find its new code."""

    interface: tuple[object, ...]
    """Its place, name, parameters and captures. New code can replace it only if these are equal."""
    span: Span
    """Its text, which may lie in an earlier version of the script."""
    signature: str | None
    """The global that holds its signature."""
    captures_state: bool
    """If so, its last capture is the `Run.commits` of when it was made."""


class PictureFacts(NamedTuple):
    """What the compiler knows of the picture of one scene, or of that outside all scenes."""

    keeps_history: bool = False
    """Whether a frame may depend on the frames before it, as with `tick`, besides the time and the timelines."""
    writes_outside: bool = False
    """Whether it writes a prop or a top-level state, so that later scenes depend on its frames too."""
    additions_start_slots: bool = False
    """Whether a block that a timeline adds has a clock, or a state whose first value depends on the moment."""
    names: frozenset[str] = frozenset()
    name_patterns: tuple[str, ...] = ()
    """The names that it gives to `named` as they are written, and regular expressions for those that it makes up."""

    def may_name(self, name: str) -> bool:
        return name in self.names or any(re.fullmatch(pattern, name, re.DOTALL) for pattern in self.name_patterns)


class FilmFacts(NamedTuple):
    top: PictureFacts
    scenes: dict[Span, PictureFacts]
    """By the call of `scene`. If its block is not known there, the block counts as a part of `top`."""


class LinkedUnit(NamedTuple):
    """A compilation unit in a program: an outermost function with those inside it, or the wrapper of a built-in."""

    code: object
    """Two programs have the same object here only if they run the same code."""
    span: Span | None
    imports: set[str]
    """The globals of other units that it uses."""


@dataclass(frozen=True, eq=False)
class Program:
    source: Source
    imports: dict[str, Path]
    """Every imported file, by its path from the script's folder."""
    code: tuple[CodeType, ...]
    support: dict[str, Any]
    """The constants, built-ins and tables that the code names as globals."""
    definitions: tuple[Definition, ...]
    event_blocks: tuple[EventBlock, ...]
    regions: dict[str, Region]
    units: dict[str, LinkedUnit]
    """The unit of each function, by its emitted name."""
    keyed_sites: tuple[KeyedSite, ...]
    traits: frozenset[str]
    """The effects of the reachable code; see `compiler.analysis.effects`."""
    builtins: frozenset[str]
    """The built-ins that it calls, by the names that it uses."""
    film: FilmFacts | None = None
    """This is None unless the script has a scene or a timeline."""

    @property
    def sites(self) -> Iterator[Site]:
        table: SiteTable = self.support[SITES]
        return table.onwards()

    @property
    def states(self) -> dict[int, Span]:
        """The name in each state's declaration, by the key of its site."""
        sites = (each for each in self.support.values() if type(each) is Site)
        return {site.key: site.span for site in sites if site.key and site.span}

    def bind(self, run: Any, make_entry: Callable[[Region, dict[str, Any]], object]) -> dict[str, Any]:
        """Execute the module for one run, with a JIT entry for each region, and return its globals."""
        namespace = self.support | {"run": run, "budget": run.budget}
        namespace |= {name: make_entry(region, namespace) for name, region in self.regions.items()}
        for code in self.code:
            exec(code, namespace)
        return namespace


HOT_STEPS = 12
"""A loop that takes fewer steps than this is not worth the cost of entering native code."""

MAIN = "main"
SITES = "__sites__"
LISTING = "__listing__"
FUNCTION_NAMES = "__names__"
CLOSURES = "__closures__"
