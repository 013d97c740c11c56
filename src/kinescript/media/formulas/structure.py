"""Finds subexpressions in a formula by their structure, so that `x^2` is found in `x^{2} + 1` but not in `x^{22}`.

A formula is spelt out as a sequence of symbols, with a bracket round each argument of a fraction, root or script.
Braces, spaces and changes of style leave no trace, and a script follows its base, as it does in LaTeX. A subexpression
is then a run of that sequence.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kinescript.media.formulas.setting import RULE, SCRIPT, Node

BRACKETED = {"mfrac", "msqrt", "mroot", "mtable", "mtr", "mlabeledtr", "mtd", "menclose", SCRIPT}

Range = tuple[int, int]
"""The index of the first mark of something, and that after its last."""


class Token(NamedTuple):
    text: str
    start: int
    end: int


def spell(node: Node) -> Iterator[Token]:
    if node.kind not in BRACKETED:
        if not node.children:
            yield Token(node.symbol or RULE, node.start, node.end)
        for child in node.children:
            yield from spell(child)
        return
    yield Token(f"{node.symbol or node.kind}(", node.start, node.end)
    for child in node.children:
        yield from spell(child)
        if node.kind in ("mfrac", "mroot"):
            yield Token(",", child.start, child.end)
    yield Token(")", node.start, node.end)


def occurrences(pattern: list[Token], tokens: list[Token]) -> list[Range]:
    """Return each run of tokens that is spelt as the pattern is."""
    wanted, texts = [token.text for token in pattern], [token.text for token in tokens]
    found, at = [], 0
    while wanted and at < len(texts):
        if texts[at] == wanted[0] and texts[at : at + len(wanted)] == wanted:
            found.append((tokens[at].start, tokens[at + len(wanted) - 1].end))
            at += len(wanted)
        else:
            at += 1
    return found


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from walk(child)
