"""Finds code that is valid, but probably not what was meant."""

import re
from collections.abc import Iterator

from kinescript.base.diagnostics import ScriptError
from kinescript.syntax import tree

USUAL_BASE = re.compile(r"(?<![\w.])(?:2|10|\$E)\s*$")
USUAL_EXPONENT = re.compile(r"\s*-?(?:[2-9]|\d*\.\d+)(?![\w.])")


def carets_meant_as_powers(chain: tree.OperatorChain) -> Iterator[ScriptError]:
    """Yield a remark for `x^2` or `10^n`. The text is matched, since `a^2 + b` parses as `a ^ (2 + b)`."""
    for operator in chain.operators if chain.operators[0].text == "^" else ():
        source, start, end = operator.span
        if USUAL_EXPONENT.match(source.text, end) or USUAL_BASE.search(source.text, max(start - 8, 0), start):
            hint = "write a power with `**`; to keep the `^` without this remark, write its number in hex"
            yield ScriptError(operator.span, "`^` is exclusive or, not a power", hint)
