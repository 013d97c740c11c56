"""Finds the syntactic context of the cursor from tokens alone, because the parser drops a half-typed statement.

The text is tokenised up to the cursor, while a stack records the brackets that are still open. That tells whether the
cursor is in a call, a record, a block or a string, and which argument is being typed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kinescript.syntax.cursor import CLOSERS
from kinescript.syntax.lexer import END, ERROR, NAME, QUOTE, Token, tokenize
from kinescript.syntax.parser import STATEMENT_WORDS

PLACEHOLDER = "_"
"""This is inserted at the cursor, so that even `draw::`, `$` or no text at all forms a whole token."""
LOOKAHEAD = 2000
"""The rest of a call is searched for within this many characters after the cursor."""
BEFORE_RECORD = frozenset({"(", "[", ",", ":", "=", "?", "==", "!=", "return", "canvas"})
FUNCTION_WORDS = ("fn", "function", "drawable")
NOTHING = Token(END, "", 0, 0, True)


@dataclass
class Bracket:
    """An open bracket or string, and the comma-separated items that have been typed in it."""

    opener: Token
    before: Token
    is_call: bool = False
    is_parameter_list: bool = False
    names: list[str | None] = field(default_factory=lambda: [None])
    """The name of each item, or None for a positional one."""
    item: list[Token] = field(default_factory=list)
    """The tokens of the last item, without those inside nested brackets."""
    first: Token = NOTHING
    """The first token inside it."""

    @property
    def is_block(self) -> bool:
        return self.opener.kind == "{" and self.before.text not in BEFORE_RECORD

    @property
    def closer(self) -> str:
        return CLOSERS.get(self.opener.kind, QUOTE)

    @property
    def closing_text(self) -> str:
        return CLOSERS.get(self.opener.kind, self.opener.text.removeprefix("r"))

    def add(self, token: Token) -> None:
        self.first = token if self.first is NOTHING else self.first
        if token.kind == ",":
            self.names.append(None)
            self.item = []
            return
        if token.kind == ":" and len(self.item) == 1:
            self.names[-1] = self.item[0].text
        self.item.append(token)


class CursorContext:
    """The open brackets and the last tokens before an offset."""

    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset
        tokens = tokenize(text[:offset] + PLACEHOLDER)[:-1]
        last = tokens[-1] if tokens else NOTHING
        self.in_comment = last.end <= offset or (last.kind == ERROR and last.text.startswith("/*"))
        self.word = NOTHING._replace(start=offset) if self.in_comment else tokens.pop()
        """The token at the cursor, cut off there and ending in the placeholder."""
        self.brackets: list[Bracket] = []
        """The open brackets, outermost first."""
        self.previous = self.before_previous = NOTHING
        self.statement_start = 0
        """The offset of the top-level statement that the cursor is in."""
        for token in tokens:
            self._read(token)

    @property
    def typed(self) -> str:
        return self.text[self.word.start : self.offset]

    @property
    def in_string(self) -> bool:
        return bool(self.brackets) and self.brackets[-1].opener.kind == QUOTE

    @property
    def call(self) -> Bracket | None:
        """The innermost call, unless the cursor is in the body of a function that is one of its arguments."""
        found = next((bracket for bracket in reversed(self.brackets) if bracket.is_call or bracket.is_block), None)
        return found if found and found.is_call else None

    def completed_statement(self) -> str:
        """Return the top-level statement up to the cursor, at its own offset, and closed so that it may parse."""
        ending = [PLACEHOLDER]
        for bracket in reversed(self.brackets):
            ending.append(f" {{}} {bracket.closer}" if bracket.is_block else bracket.closing_text)
        # The empty blocks are for an `if` or a `for` that has none yet.
        return " " * self.statement_start + self.text[self.statement_start : self.word.start] + "".join(ending) + " {}"

    def without_open_brackets(self) -> str:
        """Return the text with a space in place of each `(` and `[` that is open at the cursor."""
        letters = list(self.text)
        for bracket in self.brackets:
            if bracket.opener.kind in ("(", "["):
                letters[bracket.opener.start] = " "
        return "".join(letters)

    def later_names(self) -> set[str]:
        """Return the names of the items that follow the cursor in the innermost bracket."""
        rest = Bracket(NOTHING, NOTHING)
        for token in _own_tokens(tokenize(self.text[self.offset : self.offset + LOOKAHEAD])):
            rest.add(token)
        return set(filter(None, rest.names[1:]))

    def _read(self, token: Token) -> None:
        brackets = self.brackets
        if token.kind == "}" or _begins_statement(token):
            while brackets and brackets[-1].opener.kind in ("(", "["):
                brackets.pop()  # It was never closed.
        if not brackets and (_begins_statement(token) or (token.starts_line and token.kind in (NAME, *FUNCTION_WORDS))):
            self.statement_start = token.start
        if brackets and token.kind == brackets[-1].closer:
            brackets.pop()
        else:
            if brackets:
                brackets[-1].add(token)
            if token.kind in CLOSERS or token.kind == QUOTE:
                brackets.append(self._open(token))
        self.before_previous, self.previous = self.previous, token

    def _open(self, opener: Token) -> Bracket:
        before = self.previous
        if opener.kind != "(" or opener.starts_line:
            return Bracket(opener, before)
        if before.kind in FUNCTION_WORDS or (before.kind == NAME and self.before_previous.text in FUNCTION_WORDS):
            return Bracket(opener, before, is_parameter_list=True)
        return Bracket(opener, before, is_call=before.kind == NAME and self.before_previous.kind != ".")


def _begins_statement(token: Token) -> bool:
    return token.starts_line and token.kind in STATEMENT_WORDS


def _own_tokens(tokens: Iterable[Token]) -> Iterable[Token]:
    """Yield the tokens up to the end of the current bracket, skipping the contents of nested ones."""
    depth = 0
    for token in tokens:
        depth += (token.kind in CLOSERS) - (token.kind in CLOSERS.values())
        if depth < 0 or (depth == 0 and _begins_statement(token)):
            return
        if depth == 0:
            yield token
