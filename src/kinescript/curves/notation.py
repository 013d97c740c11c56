"""Parses a curve's text, in either of orx's spellings, into a tree of words (letters and numbers) and repeats."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from kinescript.base.diagnostics import ScriptError, Source
from kinescript.curves.expressions import Expression, ExpressionReader
from kinescript.curves.scanner import DIGITS, Scanner

GAP = re.compile(r"(?:[\s,]+|#[^\n]*)*+")
BLANKS = re.compile(r"(?:\s+|#[^\n]*)++")
WORD = re.compile(rf"(?P<letter>[MmHhLlQqCcTtSs])|(?P<number>[-+]?{DIGITS})(?P<percent>%?)")
SIGNED_EXPRESSION = re.compile(r"[-+]?(?=[{_])")
PERCENT = re.compile("%")
REPEAT_END = re.compile(r"\)|[|\]](?=[\[{])")
ITEM_SEPARATORS = re.compile(r"(?:[\s,;]+|#[^\n]*)*+")


class Word(NamedTuple):
    """A command's letter, or a number."""

    letter: str
    value: float
    """A literal number, or the sign before an expression."""
    expression: Expression | None
    percent: bool
    start: int
    end: int
    gap: str
    """The separator before the word, with each run of blanks and comments reduced to one space."""


class Repeat(NamedTuple):
    """A body that is repeated `times` times, as in `(h1 m1)[3]`, or else once for each item: `(m{it}){2, 5}`."""

    body: "list[Word | Repeat]"
    times: Expression | None
    items: list[Expression]
    start: int
    end: int


Node = Word | Repeat


def read(source: Source, constants: Mapping[str, float], seed: int) -> list[Node]:
    scanner = Scanner(source)
    reader = _Reader(scanner, ExpressionReader(scanner, constants, seed))
    nodes = reader.sequence()
    if scanner.peek():
        raise scanner.error(scanner.position, scanner.position + 1, f"this `{scanner.peek()}` closes no repeat")
    return nodes


class _Reader:
    def __init__(self, scanner: Scanner, expressions: ExpressionReader) -> None:
        self._scanner = scanner
        self._expressions = expressions

    def sequence(self) -> list[Node]:
        """Parse up to the end of the text, or of the enclosing repeat."""
        scanner, text = self._scanner, self._scanner.text
        nodes: list[Node] = []
        while True:
            gap = scanner.match(GAP)
            if gap not in ("", " ", ","):
                gap = BLANKS.sub(" ", gap)
            start = scanner.position
            if word := WORD.match(text, start):
                letter, number, percent = word.groups("")
                scanner.position = end = word.end()
                nodes.append(Word(letter, float(number or 0), None, bool(percent), start, end, gap))
            elif start == len(text) or REPEAT_END.match(text, start):
                return nodes
            elif text[start] in "(|":
                nodes.append(self._repeat())
            elif SIGNED_EXPRESSION.match(text, start):
                sign = -1.0 if scanner.match(SIGNED_EXPRESSION) == "-" else 1.0
                expression = self._expressions.bracketed()
                percent = scanner.match(PERCENT)
                nodes.append(Word("", sign, expression, bool(percent), start, scanner.position, gap))
            else:
                raise self._stray()

    def _stray(self) -> ScriptError:
        character = self._scanner.peek()
        hint = None
        if character == "[":
            hint = "a count follows its repeat with no space between: `|h1 m1|[3]`"
        elif character.isalpha():
            hint = "the commands are M, H, L, Q, C, T and S; a constant goes in braces"
        return self._scanner.unexpected("a command or a number", hint)

    def _repeat(self) -> Repeat:
        scanner, expressions = self._scanner, self._expressions
        start = scanner.position
        is_round = scanner.text[start] == "("
        example = "`(h1 m1)[3]`" if is_round else "`|h1 m1|[3]`"
        scanner.position += 1
        # Whether this repeat defines `index` shows only after its body, so uses of it are checked then.
        with scanner.nested(start), expressions.repeat_body() as uses_of_index:
            body = self.sequence()
        if not scanner.peek():
            raise scanner.unclosed(start, f"a repeat is written {example}")
        if (scanner.peek() == ")") != is_round:
            raise scanner.unexpected("`)`" if is_round else "`|`", f"a repeat is written {example}")
        scanner.position += 1
        opening, opened_at = scanner.peek(), scanner.position
        if scanner.take("{"):
            return Repeat(body, None, self._items(opened_at), start, scanner.position)
        if opening != "[":
            raise scanner.unexpected("a count or a list after the repeat", "as in `(h1 m1)[3]` or `(h1 m{it}){2, 5}`")
        scanner.position += 1
        expressions.pass_outwards(uses_of_index)
        count = expressions.bare()
        scanner.close("]", opened_at)
        return Repeat(body, count, [], start, scanner.position)

    def _items(self, opened_at: int) -> list[Expression]:
        scanner = self._scanner
        items = []
        scanner.match(ITEM_SEPARATORS)
        while scanner.peek() not in ("}", ""):
            items.append(self._expressions.bare(in_list=True))
            scanner.match(ITEM_SEPARATORS)
        scanner.close("}", opened_at)
        return items
