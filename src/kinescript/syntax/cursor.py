"""The base of the parser: its position in the tokens, and the errors that it can raise there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.base.limits import MAX_NESTING
from kinescript.syntax import hints, tree
from kinescript.syntax.lexer import END, ERROR, NAME, RESERVED, Token

T = TypeVar("T")

CLOSERS = {"(": ")", "[": "]", "{": "}", "\\(": ")"}


class Cursor:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        self.tokens = tokens
        self.position = 0
        self.token = self.tokens[0]
        self.nesting = 0
        self.arrow_heads = (
            _arrow_heads(self.tokens) if source.text.find("=>", tokens[0].start, tokens[-1].end) >= 0 else set()
        )
        """The positions of the tokens with which arrow functions begin."""

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        self.move_to(self.position + (token.kind != END))
        return token

    def move_to(self, position: int) -> None:
        self.position = position
        self.token = self.tokens[position]

    def accept(self, kind: str) -> Token | None:
        return self.advance() if self.token.kind == kind else None

    def accept_word(self, word: str) -> Token | None:
        return self.advance() if self.token.kind == NAME and self.token.text == word else None

    def expect(self, kind: str, hint: str | None = None) -> Token:
        if self.token.kind != kind:
            raise self.unexpected(f"`{kind}`", hint)
        return self.advance()

    def span_of(self, token: Token) -> Span:
        return Span(self.source, token.start, token.end)

    def span_from(self, start: int) -> Span:
        return Span(self.source, start, max(start, self.tokens[self.position - 1].end))

    def word(self) -> tree.Word:
        token = self.advance()
        return tree.Word(self.span_of(token), token.text)

    def at_plain_word(self) -> bool:
        return self.token.kind in RESERVED or (self.token.kind == NAME and self.token.text.isidentifier())

    def separated(self, opener: Token, item: Callable[[], T]) -> list[T]:
        """Parse comma-separated items, up to and including the bracket that closes `opener`."""
        items = []
        while self.token.kind not in (CLOSERS[opener.kind], END):
            items.append(item())
            if not self.accept(","):
                break
        self.close(opener, f"`,` or `{CLOSERS[opener.kind]}`")
        return items

    def close(self, opener: Token, wanted: str | None = None) -> None:
        closer = CLOSERS[opener.kind]
        if self.accept(closer):
            return
        if self.token.kind == END or (self.token.starts_line and self.token.kind != ERROR and not self._closes(closer)):
            raise self.unclosed(opener)
        raise self.unexpected(wanted or f"`{closer}`")

    def _closes(self, closer: str) -> bool:
        """Whether the open bracket is closed further on, so that the mistake is more likely a missing comma."""
        depth = 0
        for position in range(self.position, min(self.position + 2000, len(self.tokens))):
            kind = self.tokens[position].kind
            depth += (kind in CLOSERS) - (kind in CLOSERS.values())
            if depth < 0:
                return kind == closer
        return False

    def unclosed(self, opener: Token) -> ScriptError:
        closer = CLOSERS.get(opener.kind, opener.text.removeprefix("r"))
        return ScriptError(self.span_of(opener), f"this `{opener.text}` is never closed", f"add the `{closer}`")

    def unexpected(self, wanted: str, hint: str | None = None) -> ScriptError:
        token = self.token
        if token.kind == ERROR:
            return self._stray(token)
        if token.kind == END:
            last = self.tokens[self.position - 1]
            return ScriptError(self.span_of(last), f"expected {wanted} after this, but the script ends", hint)
        return ScriptError(self.span_of(token), f"expected {wanted}, found `{token.text[:40]}`", self._hint() or hint)

    def _hint(self) -> str | None:
        token, before = self.token, self.tokens[self.position - 1]
        around = self.source.text[max(before.start, token.start - 2) : token.end + 1]
        marks = (hint for mark, hint in hints.FOR_MARKS.items() if mark in around)
        return next(marks, None) or hints.FOR_WORDS.get(token.text) or hints.FOR_WORDS.get(before.text)

    def _stray(self, token: Token) -> ScriptError:
        if token.text.startswith("/*"):
            span = Span(self.source, token.start, token.start + 2)
            return ScriptError(span, "this comment is never closed", "add the `*/`")
        word = token.text
        offset = next((i for i, c in enumerate(word) if not f"_{c}".isidentifier() and not c.isascii()), 0)
        character = word[offset]
        hint = None
        if character in "'`“”‘’":
            hint = 'strings take straight double quotes: "text"'
        elif character == "#":
            hint = 'a colour is a string, as in "#ff8800", and a comment starts with `//`'
        shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
        span = Span(self.source, token.start + offset, token.start + offset + 1)
        return ScriptError(span, f"unexpected character {shown}", hint)

    def deepen(self) -> None:
        """Count one more level of nesting. The limit keeps every recursive pass over the tree within Python's stack."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise TooDeep(
                self.span_of(self.token),
                f"this is nested more than {MAX_NESTING} deep",
                "give the inner parts names of their own",
            )

    @contextmanager
    def nested(self) -> Iterator[None]:
        before = self.nesting
        try:
            self.deepen()
            yield
        finally:
            self.nesting = before


def _arrow_heads(tokens: list[Token]) -> set[int]:
    heads, opened = set(), []
    for position, (token, following) in enumerate(pairwise(tokens)):
        if token.kind in ("(", "\\("):
            opened.append(position)
        start = opened.pop() if token.kind == ")" and opened else position
        if following.kind == "=>" and tokens[start].kind in (NAME, "("):
            heads.add(start)
    return heads


class TooDeep(ScriptError):
    """An error that ends parsing, since the errors after it would not be worth reporting."""
