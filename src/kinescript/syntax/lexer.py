"""Splits text into tokens. A mistake becomes an ERROR token, so tokenising never fails.

A string is several tokens, because code may be interpolated in it: `"a\\(n)"` is QUOTE, TEXT, `\\(`, NAME, `)`, QUOTE.
The opening QUOTE of a raw string includes its `r`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

RESERVED = frozenset(
    {"if", "else", "for", "in", "while", "break", "continue", "return", "var", "let", "fn", "function", "draw"}
    | {"true", "false"}
)
SOFT_KEYWORDS = frozenset(
    {"state", "next", "prop", "param", "dynamic", "drawable", "measurement", "switch", "case", "default", "step", "key"}
    | {"canvas", "context", "import", "as", "render"}
)
"""These are keywords only where their construct can stand, and ordinary names elsewhere."""
EVENT_BLOCKS = (
    "on_init",
    "on_frame",
    "on_resize",
    *(f"on_input_pointer_{what}" for what in ("move", "down", "up", "cancel", "click", "enter", "leave")),
    "on_input_key_down",
    "on_input_key_up",
    "on_input_scroll",
)
NAMED_BLOCKS = ("render", "canvas", *EVENT_BLOCKS)

# The kind of a reserved word or a punctuation mark is its own text.
NAME, INT, FLOAT, TAG, BOUNDS = "name", "int", "float", "tag", "bounds"
QUOTE, TEXT, ESCAPE, INTERPOLATION = '"', "text", "escape", "\\("
ERROR, UNCLOSED, END = "error", "unclosed", "end"
RAW_QUOTE, LONG_RAW_QUOTE = 'r"', 'r"""'

MAX_SUSPECTS = 12
"""`missing_quotes` tries at most this many strings, since each costs a pass over the script."""

# Python's `\w` leaves out combining marks, so take any non-ASCII character and let `isidentifier` judge.
_WORD = r"(?:[A-Za-z_]|[^\x00-\x7f\s])(?:\w|[^\x00-\x7f\s])*"
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_CODE = re.compile(
    rf"""(?P<space>(?:\s+|//[^\n]*|/\*.*?\*/)+)
    |(?P<quote>r"{{3}}|r?")
    |(?P<name>\$?{_WORD}(?:::{_WORD})*)
    |(?P<float>(?:{_DIGITS})?\.[0-9]+(?:[eE][+-]?[0-9]+)?|{_DIGITS}[eE][+-]?[0-9]+)
    |(?P<int>0x[0-9a-fA-F]+|{_DIGITS})
    |(?P<tag>\#{_WORD})
    |(?P<bounds>@(?:{_WORD})?)
    |(?P<mark>\.\.=?|\+\+|--|&&|\|\||\*\*=?|=>|[-+*/%=!<>]=|/(?!\*)|[-+*%\\=!<>&|^?:;,.(){{}}\[\]])
    |(?P<error>/\*.*|.)""",
    re.VERBOSE | re.DOTALL,
)
_STRINGS = {
    QUOTE: re.compile(r'(?P<text>[^"\\]+)|(?P<quote>")|(?P<mark>\\\()|(?P<escape>\\(?:u\{[0-9a-fA-F]*\}|.)?)', re.S),
    RAW_QUOTE: re.compile(r'(?P<text>[^"]+)|(?P<quote>")'),
    LONG_RAW_QUOTE: re.compile(r'(?P<text>(?:[^"]++|"(?!""(?!")))++)|(?P<quote>""")'),
}
"""The pattern for the inside of a string, by its opening quote. A long one ends at the last three quotes of a run."""


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int
    starts_line: bool


def tokenize(text: str, cut: int = -1) -> list[Token]:
    """Return the tokens, ending with END. A string that runs over the line break at `cut` ends there as UNCLOSED."""
    return list(scan(text, 0, cut))


def scan(text: str, position: int, cut: int = -1) -> Iterator[Token]:
    """Yield the tokens from an offset at which a line of code starts."""
    open_parentheses: list[int] = []  # This has a count for each enclosing interpolation.
    pattern, starts_line = _CODE, True
    while match := pattern.match(text, position):
        kind, word, position = match.lastgroup or ERROR, match.group(), match.end()
        if kind == "space":
            starts_line = starts_line or "\n" in word
            continue
        if kind == TEXT and match.start() <= cut < position:
            kind, word, position, pattern = UNCLOSED, text[match.start() : cut], cut, _CODE
        if kind == "mark" or (kind == NAME and word in RESERVED):
            kind = word
        elif not word.isascii() and kind in (NAME, TAG) and not word.lstrip("$#").replace("::", "_").isidentifier():
            kind = ERROR
        if kind == "quote":
            kind, pattern = QUOTE, _STRINGS[word] if pattern is _CODE else _CODE
        elif kind == INTERPOLATION:
            pattern = _CODE
            open_parentheses.append(1)
        elif open_parentheses and kind in ("(", ")"):
            open_parentheses[-1] += 1 if kind == "(" else -1
            if open_parentheses[-1] == 0:
                open_parentheses.pop()
                pattern = _STRINGS[QUOTE]
        yield Token(kind, word, match.start(), position, starts_line)
        starts_line = False
    yield Token(END, "", len(text), len(text), True)


def missing_quotes(text: str, first_error: int) -> list[int]:
    """Return the line breaks before which a closing quote is most likely missing, to explain a syntax error.

    Strings may span lines, so a missing quote turns all later code into text and all later text into code, and the
    parser fails far from the cause. The best cuts are those that leave the fewest strings running over line breaks.
    """
    tokens = tokenize(text)
    breaks = _line_breaks_in_strings(tokens)
    suspects = sorted(breaks, key=lambda cut: abs(cut - first_error))[:MAX_SUSPECTS]
    counts = {cut: len(_line_breaks_in_strings(tokenize(text, cut))) + 1 for cut in suspects}
    uncut = len(breaks) + sum(token.kind == QUOTE for token in tokens) % 2
    return [cut for cut in suspects if counts[cut] == min(counts.values()) <= uncut]


def _line_breaks_in_strings(tokens: list[Token]) -> list[int]:
    """Return the first line break in each TEXT token. The end of the script counts as a line break."""
    return [
        token.start + (token.text + "\n").index("\n")
        for token, following in pairwise(tokens)
        if token.kind == TEXT and ("\n" in token.text or following.kind == END)
    ]
