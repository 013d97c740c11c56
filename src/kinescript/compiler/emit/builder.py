"""Builds the Python module, one flat statement at a time.

Every expression of the script becomes statements on temporaries, so Python's limits on nesting are never near. Each
statement is one line, and its *site* is the piece of script that it came from, so a traceback's line numbers are all
that an error needs. No text from the script is ever part of a line: strings and other objects go in `support`.

    v1  a variable     t1  a temporary     k1_name  an object in `support`
    f1  a function     g1  a global        jit1     a JIT entry
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kinescript.base.diagnostics import ScriptError, Span
from kinescript.base.limits import MAX_COMPILED_SIZE
from kinescript.runtime.listing import ELSE, Listing
from kinescript.runtime.program import Site
from kinescript.runtime.values.model import Value

MAX_EXPRESSION_DEPTH = 12
MAX_REFINEMENTS = 200
"""Every branch copies the refinements, so past this many they are dropped."""
WORK_PER_STEP = 12
"""How many units of `PythonBuilder.spend` make a step. A unit is a call of a built-in, or about 16 bytes."""


class AnyNumber:
    """The kind of a value that is an int or a float."""


ANY = object
"""The kind of a value about which nothing is known. Every other kind is a Python class too."""
NUMBERS = (int, float, AnyNumber)


def join_kinds(a: type, b: type) -> type:
    """Return the narrowest kind that covers both."""
    return a if a is b else AnyNumber if a in NUMBERS and b in NUMBERS else ANY


class Operand(NamedTuple):
    """A Python expression that cannot fail, and that no later part of the same statement can change."""

    code: str
    kind: type = ANY
    value: Value = ...
    """The value if it is known at compile time, and otherwise `...`."""
    depth: int = 0
    """How deeply the expression nests. A name or a literal has depth 0, and is an *atom*: it may be repeated."""


NOWHERE = Site(None)


@dataclass(eq=False, slots=True)
class EmittedLine:
    """One Python statement. A compound statement holds its block, and that of its `else`."""

    text: str
    site: Site
    body: list["EmittedLine"] = field(default_factory=list)
    otherwise: list["EmittedLine"] = field(default_factory=list)
    is_return: bool = False


def walk(lines: list[EmittedLine]) -> Iterator[EmittedLine]:
    """Yield `lines` and all the lines nested in them, in no particular order."""
    waiting = list(lines)
    while waiting:
        line = waiting.pop()
        yield line
        waiting += line.body + line.otherwise


class PythonBuilder:
    def __init__(self, suffix: str = "", size: int = 0) -> None:
        self.suffix = suffix
        """This ends its global names, and so keeps them apart from those of the program's other units."""
        self.size = size
        """The characters that the program has so far."""
        self.line_count = 0
        self.support: dict[str, Any] = {}
        """The objects that the emitted code refers to, by their global names."""
        self.module: list[EmittedLine] = []
        self.block = self.module
        self.refinements: dict[str, type] = {}
        """The kinds of variables that earlier checks on this path have established."""
        self.unpaid_work = 0
        """The work since the last step was charged, along the most expensive branches."""
        self.variables: dict[str, int] = {}
        """Every variable so far, with its place in the order of creation."""
        self.temporaries: set[str] = set()
        """Every name that has served as a temporary."""
        self.live_temporaries = 0
        self._support_names: dict[int, str] = {}

    def emit(self, code: str, where: Site | Span | None = None) -> EmittedLine:
        """Append a statement. `where` is the place of its errors, which one that cannot fail does not need."""
        line = EmittedLine(code, NOWHERE if where is None else where if isinstance(where, Site) else Site(where))
        self.line_count += 1
        self.size += len(code)
        if self.size > MAX_COMPILED_SIZE and (span := line.site.span):
            hint = "use loops and functions for what repeats, and keep data in a JSON file"
            raise ScriptError(span, "the script is too large to compile: it reaches the limit here", hint)
        self.block.append(line)
        return line

    def assign(self, target: str, value: Operand) -> None:
        self.emit(f"{target} = {value.code}")

    @contextmanager
    def straight_line(self, block: list[EmittedLine]) -> Iterator[None]:
        """Emit into a block that is sure to run, so its refinements and its work carry on after it."""
        outer, self.block = self.block, block
        yield
        self.block = outer

    @contextmanager
    def into(self, block: list[EmittedLine]) -> Iterator[None]:
        """Emit into a block that may be skipped."""
        outer, unpaid_work = (self.block, self.refinements), self.unpaid_work
        self.block, self.refinements = block, self.refinements.copy() if len(self.refinements) < MAX_REFINEMENTS else {}
        yield
        self.block, self.refinements = outer
        self.unpaid_work = max(self.unpaid_work, unpaid_work)  # A branch that is skipped pays nothing off.

    def spend(self, work: int) -> None:
        """Count work towards the step limit. The next iteration or call checks the balance."""
        steps, self.unpaid_work = divmod(self.unpaid_work + work, WORK_PER_STEP)
        if steps:
            self.emit(f"budget.steps -= {steps}")

    @contextmanager
    def compound(self, header: str, where: Site | Span | None = None) -> Iterator[EmittedLine]:
        """Emit a compound statement, whose block is what the `with` block emits."""
        line = self.emit(f"{header}:", where)
        with self.into(line.body):
            yield line

    def variable(self) -> str:
        """Return a name that nothing else in the module has."""
        name = f"v{len(self.variables) + 1}"
        self.variables[name] = len(self.variables)
        return name

    def temporary(self) -> str:
        """Return a name that is free until the script's next statement."""
        self.live_temporaries += 1
        self.temporaries.add(name := f"t{self.live_temporaries}")
        return name

    def compute(self, code: str, kind: type, where: Site | Span | None = None) -> Operand:
        """Evaluate an expression now, into a temporary."""
        name = self.temporary()
        self.emit(f"{name} = {code}", where)
        return Operand(name, kind)

    def inline(self, code: str, kind: type, *parts: Operand) -> Operand:
        """Make an operand of an expression that cannot fail, to be evaluated where it is used."""
        depth = 1 + max((part.depth for part in parts), default=0)
        return Operand(f"({code})", kind, depth=depth) if depth < MAX_EXPRESSION_DEPTH else self.compute(code, kind)

    def atom(self, operand: Operand) -> Operand:
        return self.compute(operand.code, operand.kind) if operand.depth else operand

    def name_of(self, thing: Any) -> str:
        """Return the name of a global that holds a Python object."""
        if id(thing) not in self._support_names:
            readable = getattr(thing, "__name__", "") if callable(thing) else ""
            name = f"k{len(self.support)}_{readable if readable.isidentifier() else ''}{self.suffix}"
            self._support_names[id(thing)], self.support[name] = name, thing
        return self._support_names[id(thing)]

    def constant(self, value: Value) -> Operand:
        if value is None or type(value) in (int, float, bool):
            code = repr(value)
            return Operand(f"({code})" if code[0] == "-" else code, type(value), value)
        return Operand(self.name_of(value), type(value), value)

    def apply(self, function: Any, *arguments: str | Operand) -> str:
        """Return the code for a call of one of the runtime's functions."""
        return f"{self.name_of(function)}({listed(*arguments)})"

    def listing(self) -> tuple[Listing, list[Site], dict[EmittedLine, int]]:
        """Flatten the module. Return it, the site of each line, and the number of each line."""
        lines, sites, numbers = list[tuple[int, str]](), list[Site](), dict[EmittedLine, int]()

        def add(block: list[EmittedLine], depth: int) -> None:
            for line in block:
                lines.append((depth, line.text))
                sites.append(line.site)
                numbers[line] = len(lines)
                if line.text[-1] == ":":
                    add(line.body or [EmittedLine("pass", NOWHERE)], depth + 1)
                if line.otherwise:
                    add([EmittedLine(ELSE, NOWHERE, line.otherwise)], depth)

        add(self.module, 0)
        return Listing(lines, frozenset(self.temporaries)), sites, numbers


def listed(*arguments: str | Operand) -> str:
    return ", ".join(argument if isinstance(argument, str) else argument.code for argument in arguments)


def as_tuple(*items: str | Operand) -> str:
    return f"({listed(*items)},)" if items else "()"
