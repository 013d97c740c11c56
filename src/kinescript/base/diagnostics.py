"""Errors as data: one record serves the terminal, the studio, notebooks and the tests.

A `Span` is a range of characters in a `Source`. Code that knows the span of a mistake raises `ScriptError`. Code that
sees only values, such as a built-in, raises `Fault`, which the runtime turns into a `ScriptError` at the expression
that was running.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import combining, east_asian_width

EXCERPT_WIDTH = 120
STACK_LINES = 8


class Source:
    """A named text. Offsets count characters, after the BOM is dropped and line ends are made `\\n`."""

    def __init__(self, text: str, name: str = "<script>", is_kit: bool = False) -> None:
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.name = name
        self.is_kit = is_kit
        """Whether it is a module of the standard kit, whose errors are blamed on the script that called it."""

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of an offset, counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]


class Span(NamedTuple):
    """The characters of a source from `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{self.source.name}:{line}:{column}"


@dataclass(frozen=True)
class Call:
    """One level of a script's call stack: the function that was running, and where it was called."""

    name: str
    span: Span


class ScriptError(Exception):
    """An error in a script, a curve's text or a file that one of them names. `str()` of it is the full report."""

    def __init__(
        self, span: Span, message: str, hint: str | None = None, stack: Sequence[Call] = (), frame: int | None = None
    ) -> None:
        super().__init__(span, message, hint, stack, frame)
        self.span = span
        self.message = message
        self.hint = hint
        self.stack = tuple(stack)
        self.frame = frame
        self.file = span.source.name
        self.line, self.column = span.source.position(span.start)
        self.end_line, self.end_column = span.source.position(span.end)

    def __str__(self) -> str:
        return self.report("error")

    def report(self, severity: str) -> str:
        when = "" if self.frame is None else f" (in frame {self.frame})"
        lines = [f"{self.span}: {severity}: {self.message}{when}", *self._excerpt()]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        lines += [f"  in {call.name}, called at {call.span}" for call in self.stack[:STACK_LINES]]
        if len(self.stack) > STACK_LINES:
            lines.append(f"  and {len(self.stack) - STACK_LINES} more calls")
        return "\n".join(lines)

    def _excerpt(self) -> list[str]:
        text = self.span.source.line(self.line)
        start = self.column - 1
        end = self.end_column - 1 if self.end_line == self.line else len(text)
        left = max(0, start - EXCERPT_WIDTH // 2) if len(text) > EXCERPT_WIDTH else 0
        # Control characters would move the caret, or talk to the terminal.
        shown = "".join(c if c.isprintable() else " " for c in text[left : left + EXCERPT_WIDTH])
        caret = " " * _cells(shown[: start - left]) + "^" * max(1, _cells(shown[start - left : end - left]))
        return [f"  {self.line} | {shown}", f"  {' ' * len(str(self.line))} | {caret}"]

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython prints in place of a Python traceback."""
        return str(self).split("\n")

    def as_json(self) -> dict[str, Any]:
        names = ("file", "line", "column", "end_line", "end_column", "message", "hint", "frame")
        stack = [{"name": call.name, "at": str(call.span)} for call in self.stack]
        return {name: getattr(self, name) for name in names} | {"stack": stack}


@dataclass(frozen=True)
class ScriptWarning:
    """A problem that does not stop a script. Each message is reported once, so equality ignores the place."""

    message: str
    span: Span | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.span}: {self.message}" if self.span else self.message


class Fault(Exception):
    """An error in a script whose location is not known yet.

    A built-in may name the `argument` that is at fault and, if that is a string, a range of characters `inside` it.
    """

    def __init__(
        self, message: str, hint: str | None = None, argument: str | None = None, inside: tuple[int, int] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.argument = argument
        self.inside = inside
        self.span: Span | None = None
        """The runtime sets this if the expression at fault is not the one that was running."""


class Undefined(Fault):
    """Arithmetic has no finite result."""


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    """Return a hint that names the closest candidate, or None if none is close."""
    from difflib import get_close_matches

    close = get_close_matches(name[:80], list(candidates), n=1, cutoff=0.7)
    return f"did you mean `{close[0]}`?" if close else None


def _cells(text: str) -> int:
    """Return the width of a text in a terminal's cells."""
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
