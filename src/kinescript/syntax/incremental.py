"""Parses a script in segments, and reuses the tree of each segment whose text an earlier parse has seen.

A *segment* runs from one statement that starts in the first column, outside all brackets, to the next. Its tree is
moved to its new place by rewriting its spans, so only one parse can have it at a time: a `Lease` takes segments out of
the cache and puts them back. Where a segment might parse differently alone, the whole script is parsed at once.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.base.generations import Generations
from kinescript.base.limits import MAX_SOURCE_SIZE, make_stack_room
from kinescript.syntax import tree
from kinescript.syntax.cursor import CLOSERS
from kinescript.syntax.lexer import BOUNDS, END, FLOAT, INT, NAME, QUOTE, SOFT_KEYWORDS, TAG, TEXT, Token, scan
from kinescript.syntax.parser import MAX_ERRORS, STATEMENT_WORDS, Parser, parse

FIRST_TOKENS = STATEMENT_WORDS | {NAME, "fn", "function"}
LAST_TOKENS = {*CLOSERS.values(), NAME, INT, FLOAT, QUOTE, TAG, BOUNDS, "true", "false", ";"}
LIKELY_END = re.compile(r"\n[A-Za-z]|\Z")


@dataclass(eq=False)
class Segment:
    text: str
    start: int
    statements: list[tree.Statement]
    block_statements: set[int]
    """The offsets, from its start, of the blocks that were parsed as statements."""
    is_last: bool
    has_long_string: bool
    """Whether a string in it runs over a line break."""

    @cached_property
    def _nodes(self) -> tuple[list[tree.Node], list[int], list[int]]:
        """Every node, and where each starts and ends within the segment."""
        nodes = [node for statement in self.statements for node in tree.walk(statement)]
        return nodes, [node.span.start - self.start for node in nodes], [node.span.end - self.start for node in nodes]

    def move_to(self, source: Source, start: int) -> None:
        nodes, starts, ends = self._nodes
        # This is a third of the time that calling `Span` would take.
        fields = zip(repeat(source), map(start.__add__, starts), map(start.__add__, ends), strict=False)
        for node, span in zip(nodes, map(tuple.__new__, repeat(Span), fields), strict=True):
            node.span = span
        self.start = start


RECENT_SEGMENTS = Generations[str, Segment](8)
"""The segments that no parse is using, each by its text as far as `LIKELY_END`."""


class Lease:
    """Parses the files of one program. Their trees must not be used after `release`."""

    def __init__(self) -> None:
        self._segments: dict[str, Segment] = {}

    def release(self) -> None:
        segments, self._segments = self._segments, {}
        RECENT_SEGMENTS.add(segments)

    def parse(self, source: Source, block_statements: Collection[int]) -> tree.Script:
        """Return what `parser.parse` would."""
        make_stack_room()
        is_short = len(source.text) <= MAX_SOURCE_SIZE
        return (is_short and self._in_segments(source, block_statements)) or parse(source, block_statements)

    def _in_segments(self, source: Source, block_statements: Collection[int]) -> tree.Script | None:
        text, start, has_long_string = source.text, 0, False
        script = tree.Script(source, tree.Block(Span(source, 0, len(text)), []), [])
        while start < len(text):
            likely_end = LIKELY_END.search(text, start)
            key, errors = text[start : likely_end.start() if likely_end else None], list[ScriptError]()
            segment: Segment | None = RECENT_SEGMENTS.take(key)
            if segment and _stands_at(segment, text, start, block_statements):
                segment.move_to(source, start)
            elif not (segment := _parsed(source, start, block_statements, errors)):
                return None
            if not errors and "py::" not in segment.text:  # The resolver replaces the arguments of a Python call.
                self._segments[key] = segment
            script.body.statements += segment.statements
            script.errors += errors
            has_long_string |= segment.has_long_string
            start += len(segment.text)
        may_lack_quote = script.errors and has_long_string
        return None if may_lack_quote or len(script.errors) >= MAX_ERRORS else script


def _stands_at(segment: Segment, text: str, start: int, block_statements: Collection[int]) -> bool:
    end = start + len(segment.text)
    if not text.startswith(segment.text, start) or segment.block_statements != _within(block_statements, start, end):
        return False
    following = next(scan(text, end))
    return following.start == end and (
        following.kind == END or (following.kind in FIRST_TOKENS and not segment.is_last)
    )


def _parsed(source: Source, start: int, block_statements: Collection[int], errors: list[ScriptError]) -> Segment | None:
    """Parse the segment at an offset and add its `errors`, or return None if it cannot be parsed alone."""
    tokens = _tokens_of_segment(source.text, start)
    parser, end = Parser(source, block_statements, tokens), tokens[-1].start
    statements = parser.script()
    if not parser.is_self_contained:
        return None
    errors += parser.errors
    has_long_string = any(token.kind == TEXT and "\n" in token.text for token in tokens)
    blocks = _within(block_statements, start, end)
    return Segment(source.text[start:end], start, statements, blocks, end == len(source.text), has_long_string)


def _tokens_of_segment(text: str, start: int) -> list[Token]:
    tokens, awaited = list[Token](), list[str]()
    for token in scan(text, start):
        kind = token.kind
        if kind in CLOSERS:
            awaited.append(CLOSERS[kind])
        elif kind == "}":  # Brackets are matched as the parser's recovery matches them.
            while awaited and awaited.pop() != "}":
                pass
        elif awaited:
            if kind == awaited[-1]:
                awaited.pop()
        elif kind in FIRST_TOKENS and tokens and text[token.start - 1] == "\n" and _may_end_statement(tokens[-1]):
            return [*tokens, Token(END, "", token.start, token.start, True)]
        tokens.append(token)
    return tokens


def _may_end_statement(token: Token) -> bool:
    return token.kind in LAST_TOKENS and token.text not in SOFT_KEYWORDS


def _within(offsets: Collection[int], start: int, end: int) -> set[int]:
    return {offset - start for offset in offsets if start <= offset < end}
