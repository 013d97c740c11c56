"""A cursor over a curve's text, which the parsers of commands and of expressions share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.base.limits import MAX_NESTING

DIGITS = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
BLANK = re.compile(r"(?:\s+|#[^\n]*)*+")


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 0
        self._depth = 0

    def peek(self) -> str:
        """Skip blanks and comments, and give the next character, or "" at the end."""
        self.match(BLANK)
        return self.text[self.position : self.position + 1]

    def match(self, pattern: re.Pattern[str]) -> str:
        """Consume and return what the pattern matches at the cursor, which may be nothing."""
        found = pattern.match(self.text, self.position)
        if not found:
            return ""
        self.position = found.end()
        return found.group()

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def close(self, character: str, opened_at: int) -> None:
        if self.take(character):
            return
        if not self.peek():
            raise self.unclosed(opened_at, f"add `{character}`")
        raise self.unexpected(f"`{character}`")

    @contextmanager
    def nested(self, opened_at: int) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.error(opened_at, opened_at + 1, f"this is nested more than {MAX_NESTING} deep")
        yield
        self._depth -= 1

    def error(self, start: int, end: int, message: str, hint: str | None = None) -> ScriptError:
        return ScriptError(Span(self.source, start, end), message, hint)

    def unclosed(self, opened_at: int, hint: str) -> ScriptError:
        return self.error(opened_at, opened_at + 1, f"this `{self.text[opened_at]}` is never closed", hint)

    def unexpected(self, wanted: str, hint: str | None = None) -> ScriptError:
        character = self.peek()
        if not character:
            end = len(self.text.rstrip())
            return self.error(end, end, f"expected {wanted}, but the curve ends here", hint)
        found = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
        return self.error(self.position, self.position + 1, f"expected {wanted}, found {found}", hint)
