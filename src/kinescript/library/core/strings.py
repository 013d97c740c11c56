"""Strings.

A character is what a reader sees as one (a grapheme cluster): a letter with its accents, a flag or any other emoji.
Positions and lengths count those, and a search never matches a part of one. To put a value in a string, write
`"\\(value)"`.
"""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import pairwise
from typing import Annotated, Literal

from kinescript.base.diagnostics import Fault
from kinescript.library.core.arrays import SliceEnd, SliceStart
from kinescript.library.registry import Range, builtin, memoised
from kinescript.runtime.run import Run
from kinescript.runtime.values.graphemes import boundaries, split_whole, steps_to_segment
from kinescript.runtime.values.model import Array, Value
from kinescript.runtime.values.printing import to_text

AString = Annotated[str, "A string."]
Part = Annotated[str, "The text to look for."]
DecimalMark = Literal[".", ","]

MOST_DECIMALS = 20
_EXACT = Context(prec=400)
"""This holds every digit of the largest float."""
_SIGNED_NUMBER = re.compile(r"[-+−]\.?\d")


@builtin("format", constant=True, steps=1)
def format_number(
    run: Run,
    number: Annotated[int | float, "A number."],
    decimals: Annotated[int, "The number of digits after the decimal point.", Range(least=0, most=MOST_DECIMALS)] = 0,
    separator: Annotated[str, "The thousands separator."] = "",
    decimal: Annotated[DecimalMark, "The decimal mark."] = ".",
    compact: Annotated[bool, "Whether to write thousands as K, millions as M, and so on with B and T."] = False,
) -> str:
    """A number as text, with a fixed count of decimals. Halves round away from zero.

    Example:
        show(format(1234.5, decimals: 2, separator: ","))  // expect: 1,234.50
        show(format(2470000, decimals: 1, decimal: ",", compact: true))  // expect: 2,5M
    """
    exact: float | Decimal = number
    suffix = ""
    if compact:
        exact, suffix = _abbreviated(number, decimals)
    # Python rounds a tie to even. Only an odd multiple of this power of two can be one.
    elif type(number) is int or number * (2 << decimals) % 2 == 1:
        exact = _rounded(Decimal(number), decimals)
    # For a Decimal, "z" would call on the pure Python module, which is slow and which a web page lacks.
    unsigned_zero = "" if isinstance(exact, Decimal) else "z"
    if not separator and decimal == ".":
        return f"{exact:{unsigned_zero}.{decimals}f}{suffix}"
    text = f"{exact:{unsigned_zero},.{decimals}f}"
    run.budget.charge_string(len(text) * len(separator))
    whole, point, fraction = text.partition(".")
    return whole.replace(",", separator) + (point and decimal) + fraction + suffix


def _rounded(number: Decimal, decimals: int) -> Decimal:
    rounded = number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, _EXACT)
    return rounded or rounded.copy_abs()


def _abbreviated(number: float, decimals: int) -> tuple[Decimal, str]:
    """Return a number in the first unit in which it rounds to less than 1000, and the unit's letter."""
    for power, suffix in enumerate(("", "K", "M", "B", "T")):  # noqa: B007
        scaled = _rounded(Decimal(number).scaleb(-3 * power, _EXACT), decimals)
        if abs(scaled) < 1000:
            break
    return scaled, suffix


@builtin("number", constant=True)
def to_number(
    run: Run,
    string: Annotated[str, 'Such as "-1.5", "1e3", "1,200", "$40" or "12%".'],
    decimal: Annotated[DecimalMark, "The decimal mark; the other may separate thousands."] = ".",
    default: Annotated[Value, "The result if the string is no number; by default that is an error."] = None,
) -> Value:
    """The number that a string spells, which is an int if it is written as one.

    A currency sign is left out, a percentage is divided by 100, and a number in brackets is negative, as in accounts.

    Example:
        show(number("1,200") + number("50%"))  // expect: 1200.5
    """
    kind, whole, fraction = _read_number(run, string, decimal)
    if kind == 0 and default is None:
        hint = 'give `decimal: ","` for a decimal comma, or a `default` for what is no number'
        raise Fault(f'"{string[:60]}" is not a number', hint, "string")
    return default if kind == 0 else whole if kind == 1 else fraction


@memoised()
def _read_number(run: Run, string: str, decimal: DecimalMark) -> tuple[int, int, float]:
    """Return 0, 1 or 2 for no number, an int or a float, and a place for each, as native code needs fixed types."""
    from kinescript.media.tables.numerals import parse_amount

    run.budget.charge(2 + len(string) // 8)
    number = parse_amount(string, decimal)
    return (0, 0, 0.0) if number is None else (1, number, 0.0) if isinstance(number, int) else (2, 0, number)


@builtin("string::slice", constant=True)
@memoised()
def slice_string(run: Run, string: AString, start: SliceStart, end: SliceEnd = None) -> str:
    """The substring from `start` up to `end`. Indices out of range are clamped.

    Example:
        show(string::slice("Kinescript", 0, 4))  // expect: Kine
    """
    run.budget.charge(steps_to_segment(string))
    cuts = boundaries(string)
    first, last, _ = slice(start, end).indices(len(cuts) - 1)
    return _charged(run, string[cuts[first] : cuts[last]])


@builtin("string::split", constant=True)
@memoised([str])
def split(run: Run, string: AString, separator: Annotated[str, 'The separator; "" splits into characters.']) -> Array:
    """The pieces of a string between its separators.

    Example:
        show(string::split("a,b", ","))  // expect: ["a", "b"]
    """
    _charged(run, string)
    if separator:
        pieces = split_whole(string, separator)
    else:
        cuts = boundaries(string)
        pieces = list(string) if len(cuts) > len(string) else [string[start:end] for start, end in pairwise(cuts)]
    run.budget.charge_array(len(pieces))
    return pieces


@builtin("string::join", constant=True)
@memoised()
def join(
    run: Run,
    items: Annotated[Array, "Values, which are written as `show` writes them."],
    separator: Annotated[str, "The string to put between them."] = "",
) -> str:
    """The elements of an array, joined into one string.

    Example:
        show(string::join([1, "b"], ", "))  // expect: 1, b
    """
    run.budget.charge(len(items))
    texts = [to_text(run.budget, item) for item in items]
    run.budget.charge_string(sum(map(len, texts)) + len(separator) * max(len(texts) - 1, 0))
    return separator.join(texts)


@builtin("string::upper", constant=True)
@memoised()
def upper(run: Run, string: AString) -> str:
    """A string in upper case.

    Example:
        show(string::upper("café"))  // expect: CAFÉ
    """
    return _charged(run, string.upper())


@builtin("string::lower", constant=True)
@memoised()
def lower(run: Run, string: AString) -> str:
    """A string in lower case.

    Example:
        show(string::lower("CAFÉ"))  // expect: café
    """
    return _charged(run, string.lower())


@builtin("string::contains", constant=True)
@memoised()
def contains(run: Run, string: AString, part: Part) -> bool:
    """Whether a string contains another.

    Example:
        show(string::contains("Kinescript", "script"))  // expect: true
    """
    return part in _charged(run, string) and (not part or len(split_whole(string, part)) > 1)


@builtin("string::replace", constant=True)
@memoised()
def replace(run: Run, string: AString, old: Part, new: Annotated[str, "The replacement."]) -> str:
    """A string with every occurrence of a text replaced.

    Example:
        show(string::replace("a-b-c", "-", " "))  // expect: a b c
    """
    if not old:
        raise Fault("the text to replace cannot be empty", argument="old")
    run.budget.charge_string(len(string) + string.count(old) * max(len(new) - len(old), 0))
    return new.join(split_whole(_charged(run, string), old))


@builtin("string::pad", constant=True)
@memoised()
def pad(
    run: Run,
    value: Annotated[Value, "A string, or a value to write as `show` does."],
    width: Annotated[int, "The minimum number of characters."],
    fill: Annotated[str, "The character to pad with."] = " ",
    side: Annotated[Literal["left", "right"], "The side to pad."] = "left",
) -> str:
    """A string padded to a minimum length. Zeros on the left go after a number's sign.

    Example:
        show(string::pad(7, 3, "0"))  // expect: 007
        show(string::pad(-7, 4, "0"))  // expect: -007
    """
    if len(boundaries(fill)) != 2:
        raise Fault("`fill` must be one character", argument="fill")
    text = to_text(run.budget, value)
    run.budget.charge(steps_to_segment(text))
    missing = max(width - (len(boundaries(text)) - 1), 0)
    run.budget.charge_string(len(text) + missing * len(fill))
    place = len(text) if side == "right" else 1 if fill == "0" and _SIGNED_NUMBER.match(text) else 0
    return text[:place] + fill * missing + text[place:]


def _charged(run: Run, string: str) -> str:
    run.budget.charge_string(len(string))
    run.budget.charge(steps_to_segment(string))
    return string
