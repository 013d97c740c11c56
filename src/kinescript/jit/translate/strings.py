"""The intrinsics that make strings.

Native code never builds a string. It carries a `LazyString`, the call that would build one, which usually ends up as
part of the key of a memoised call such as the shaping of a label; see `marshal.callbacks`.
"""

from collections.abc import Callable

from kinescript.jit.errors import ERROR, Unsupported
from kinescript.jit.llvm.builder import double
from kinescript.jit.translate.arithmetic import as_scalar
from kinescript.jit.translate.intrinsics import intrinsic
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import BUDGET
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import BOOL, FLOAT, NUMERIC, STRING, TAG, Constant
from kinescript.jit.types.values import (
    AbstractValue,
    Aggregate,
    LazyString,
    Scalar,
    class_of,
    constant_value,
    is_constant,
    unpack,
)
from kinescript.library.core.strings import format_number
from kinescript.library.registry import memoised
from kinescript.runtime import identity
from kinescript.runtime.budget import FREE_CHARACTERS, Budget
from kinescript.runtime.state import ownership
from kinescript.runtime.values import printing
from kinescript.runtime.values.css import parse_color
from kinescript.runtime.values.model import Tag

QUERIES: dict[object, type] = {len: int, identity.hash_text: int}
"""The functions that are called in Python for a string that is not interned, with the type of each result."""
MAX_NUMBER_LENGTH = 25
UNBOUNDED = FREE_CHARACTERS + 1
"""The length of a string that may be long enough to cost steps."""
MAX_FORMATTED = 1e15


def is_uninterned(string: AbstractValue) -> bool:
    return isinstance(string, LazyString) or (isinstance(string, Scalar) and string.layout is STRING)


def _lazily(
    tr: Translator, function: Callable[..., str], arguments: list[AbstractValue], max_length: int
) -> AbstractValue:
    """Defer a call that makes a string, if it is sure neither to fail nor to cost steps. Otherwise make it now."""
    if max_length > min(FREE_CHARACTERS, tr.spec.sample.limits.elements):
        return tr.memo.call_memoised(function, arguments, str)
    return LazyString(function, arguments, max_length)


def _max_length(string: AbstractValue) -> int:
    if isinstance(string, LazyString):
        return string.max_length
    if isinstance(string, Constant):
        return len(string.value)
    return UNBOUNDED if is_uninterned(string) else symbols.MAX_LENGTH


@intrinsic(printing.to_text)
def _to_text(tr: Translator, budget: AbstractValue, value: AbstractValue) -> AbstractValue:
    if not isinstance(value, Aggregate) and class_of(value) is str:
        return value
    is_simple = isinstance(value, Constant) and type(value.value) in (int, float, bool)
    if not is_simple and not (isinstance(value, Scalar) and value.layout in (*NUMERIC, BOOL, TAG)):
        return _lazily(tr, printing.to_text, [budget, value], UNBOUNDED)
    if "d" in as_scalar(value).layout.slots:
        tr.math.require_finite(as_scalar(value).value)
    max_length = 1 + symbols.MAX_LENGTH if class_of(value) is Tag else MAX_NUMBER_LENGTH
    return _lazily(tr, printing.to_text, [budget, value], max_length)


@intrinsic(printing.joined)
def _joined(tr: Translator, budget: AbstractValue, *parts: AbstractValue) -> AbstractValue:
    if len(parts) == 1 and isinstance(parts[0], LazyString):
        return parts[0]
    return _lazily(tr, printing.joined, [budget, *parts], sum(map(_max_length, parts)))


@intrinsic(ownership.extend_string)
def _extend_string(
    tr: Translator,
    run: AbstractValue,
    owned: AbstractValue,
    name: AbstractValue,
    piece: AbstractValue,
    text: AbstractValue,
) -> AbstractValue:
    """Append to a short string. The handle table would keep every stage of a long one, so that is a bailout."""
    if class_of(text) is not str or class_of(piece) is not str:
        raise Unsupported(ERROR)
    if _max_length(text) + _max_length(piece) <= FREE_CHARACTERS:
        return _joined(tr, BUDGET, text, piece)
    result, is_short = unpack(tr.memo.call_memoised(_joined_and_short, [BUDGET, text, piece], tuple[str, bool]))
    tr.ir.guard(as_scalar(is_short).value, "it builds a long string")
    return result


def _joined_and_short(budget: Budget, text: str, piece: str) -> tuple[str, bool]:
    return printing.joined(budget, text, piece), len(text) + len(piece) <= ownership.SHORT_STRING


@intrinsic(format_number)
def _format(tr: Translator, run: AbstractValue, number: AbstractValue, *options: AbstractValue) -> AbstractValue:
    if not all(map(is_constant, options)):
        return _lazily(tr, format_number, [run, number, *options], UNBOUNDED)
    size = tr.math.as_float(tr.math.absolute(number))
    tr.ir.guard(tr.ir.op(f"fcmp olt double {size}, {double(MAX_FORMATTED)}"), "it formats a huge number")
    decimals, separator, _, compact = (
        *map(constant_value, options),
        *(format_number.__defaults__ or ())[len(options) :],
    )
    if class_of(number) is float and not compact:
        number = _round_as_printed(tr, number, decimals)
    return _lazily(tr, format_number, [run, number, *options], (MAX_NUMBER_LENGTH + decimals) * max(1, len(separator)))


def _round_as_printed(tr: Translator, number: AbstractValue, decimals: int) -> AbstractValue:
    """Round a number to the decimals that it prints with, so that numbers which print alike share a key.

    Near a tie, where the error of scaling might tip the rounding, the number is left as it is.
    """
    scale = Constant(10.0**decimals)
    scaled = tr.math.binary("*", number, scale)
    whole = Scalar(FLOAT, tr.math.intrinsic("round", tr.math.as_float(scaled)))
    is_far_from_tie = tr.math.compare("<", tr.math.absolute(tr.math.binary("-", scaled, whole)), Constant(0.499))
    is_exact = tr.math.compare("<", tr.math.absolute(scaled), Constant(1e12))
    is_safe = as_scalar(tr.math.binary("&", is_far_from_tie, is_exact))
    return tr.memory.select(is_safe.value, tr.math.binary("/", whole, scale), number)


@memoised()
def parse_channels(css: str) -> tuple[float, float, float, float]:
    red, green, blue, alpha = parse_color(css)
    return red, green, blue, alpha
