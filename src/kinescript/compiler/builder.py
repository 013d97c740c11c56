"""Builds the Python module, one flat statement at a time.

Every expression of the script becomes statements on temporaries, so Python's limits on nesting are never near.
Each statement is one line, with the piece of script that it came from as its site, so a traceback's line
numbers are all that an error needs. No text of the script's is ever part of a line; strings go in `support`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kinescript.diagnostics import ScriptError, Span
from kinescript.limits import MAX_COMPILED_SIZE
from kinescript.runtime.listing import ELSE, Listing
from kinescript.runtime.program import Site
from kinescript.runtime.values import Value

VARIABLE = re.compile(r"\bv(\d+)\b")
DEEPEST_EXPRESSION = 12
MOST_FACTS = 200
"""Every block copies them, so a long script forgets some."""
WORK_PER_STEP = 12
"""The unit of `Builder.spend` is a call of a built-in, or about 16 bytes."""


class Number:
    """The kind of a value that is an int or a float."""


ANY = object
NUMBERS = (int, float, Number)


def either(a: type, b: type) -> type:
    """The narrowest kind that covers both."""
    return a if a is b else Number if a in NUMBERS and b in NUMBERS else ANY


class Operand(NamedTuple):
    """Python code that cannot fail, and that no later part of the same statement can change."""

    code: str
    kind: type = ANY
    value: Value = ...
    """Known at compile time, unless it is `...`."""
    depth: int = 0
    """0 for a name or a literal, which may be used more than once."""


NOWHERE = Site(None)


@dataclass(eq=False, slots=True)
class Line:
    text: str
    site: Site
    body: list["Line"] = field(default_factory=list)
    otherwise: list["Line"] = field(default_factory=list)


class Builder:
    def __init__(self) -> None:
        self.line_count = 0
        self.support: dict[str, Any] = {}
        self.module: list[Line] = []
        self.block = self.module
        self.facts: dict[str, type] = {}
        """Kinds that checks earlier in this block have established."""
        self.unpaid = 0
        """Work since the last step of this pass or call, along the dearest branches."""
        self.variables = 0
        self.temporaries = 0
        self._size = 0
        self._support_names: dict[int, str] = {}

    def emit(self, code: str, where: Site | Span | None) -> Line:
        line = Line(code, NOWHERE if where is None else where if isinstance(where, Site) else Site(where))
        self.line_count += 1
        self._size += len(code)
        if self._size > MAX_COMPILED_SIZE and (span := line.site.span):
            hint = "use loops and functions for what repeats, and keep data in a JSON file"
            raise ScriptError(span, "the script is too large to compile: it reaches the limit here", hint)
        self.block.append(line)
        return line

    @contextmanager
    def aside(self, block: list[Line]) -> Iterator[None]:
        """For lines that are sure to run. Unlike a branch, they pass on what they establish and what they owe."""
        outer, self.block = self.block, block
        yield
        self.block = outer

    @contextmanager
    def into(self, block: list[Line]) -> Iterator[None]:
        outer, unpaid = (self.block, self.facts), self.unpaid
        self.block, self.facts = block, self.facts.copy() if len(self.facts) < MOST_FACTS else {}
        yield
        self.block, self.facts = outer
        self.unpaid = max(self.unpaid, unpaid)  # What a branch pays is not paid when it is skipped.

    def spend(self, work: int) -> None:
        """Pay for what a pass or call does beyond its own step. The next pass or call checks the balance."""
        steps, self.unpaid = divmod(self.unpaid + work, WORK_PER_STEP)
        if steps:
            self.emit(f"run.steps -= {steps}", None)

    @contextmanager
    def compound(self, header: str, where: Site | Span | None) -> Iterator[Line]:
        line = self.emit(f"{header}:", where)
        with self.into(line.body):
            yield line

    def texts(self, lines: list[Line]) -> Iterator[str]:
        """The code of some lines and of all that they enclose, in no set order."""
        waiting = list(lines)
        while waiting:
            line = waiting.pop()
            yield line.text
            waiting += line.body + line.otherwise

    def variable(self) -> str:
        self.variables += 1
        return f"v{self.variables}"

    def temporary(self) -> str:
        """A name that holds until the script's next statement."""
        self.temporaries += 1
        return f"t{self.temporaries}"

    def compute(self, code: str, kind: type, where: Site | Span | None) -> Operand:
        name = self.temporary()
        self.emit(f"{name} = {code}", where)
        return Operand(name, kind)

    def combine(self, code: str, kind: type, *parts: Operand) -> Operand:
        """Put off computing something that cannot fail."""
        depth = 1 + max((part.depth for part in parts), default=0)
        return Operand(f"({code})", kind, depth=depth) if depth < DEEPEST_EXPRESSION else self.compute(code, kind, None)

    def atom(self, operand: Operand) -> Operand:
        return self.compute(operand.code, operand.kind, None) if operand.depth else operand

    def name_of(self, thing: Any) -> str:
        """A global that holds a Python object."""
        if id(thing) not in self._support_names:
            readable = getattr(thing, "__name__", "") if callable(thing) else ""
            name = f"k{len(self.support)}_{readable if readable.isidentifier() else ''}"
            self._support_names[id(thing)], self.support[name] = name, thing
        return self._support_names[id(thing)]

    def constant(self, value: Value) -> Operand:
        if value is None or type(value) in (int, float, bool):
            code = repr(value)
            return Operand(f"({code})" if code[0] == "-" else code, type(value), value)
        return Operand(self.name_of(value), type(value), value)

    def apply(self, function: Any, *arguments: str | Operand) -> str:
        """Code that calls a function of ours."""
        return f"{self.name_of(function)}({listed(*arguments)})"

    def listing(self) -> tuple[Listing, list[Site], dict[Line, int]]:
        """The lines in the order in which they stand, their sites by line number, and the number of each."""
        lines, sites, numbers = list[tuple[int, str]](), [NOWHERE], dict[Line, int]()

        def add(block: list[Line], depth: int) -> None:
            for line in block:
                lines.append((depth, line.text))
                sites.append(line.site)
                numbers[line] = len(lines)
                if line.text[-1] == ":":
                    add(line.body or [Line("pass", NOWHERE)], depth + 1)
                if line.otherwise:
                    add([Line(ELSE, NOWHERE, line.otherwise)], depth)

        add(self.module, 0)
        return Listing(lines), sites, numbers


def listed(*arguments: str | Operand) -> str:
    return ", ".join(argument if isinstance(argument, str) else argument.code for argument in arguments)


def as_tuple(*items: str | Operand) -> str:
    return f"({listed(*items)},)" if items else "()"
