"""Translates the making of strings, which is put off until Python must have them; see `callbacks`."""

from collections.abc import Callable

from kinescript.library.registry import remembered
from kinescript.library.strings import format_number
from kinescript.native import symbols
from kinescript.native.arithmetic import atom
from kinescript.native.code import double
from kinescript.native.flow import Flow
from kinescript.native.intrinsics import intrinsic
from kinescript.native.layouts import BOOL, FLOAT, NUMERIC, STRING, TAG, Fixed
from kinescript.native.remembering import Remembering
from kinescript.native.specials import RUN
from kinescript.native.terms import Atom, Later, Parts, Term, class_of, is_known, known
from kinescript.runtime import identity, printing
from kinescript.runtime.budget import FREE_CHARACTERS
from kinescript.runtime.css import parse_color
from kinescript.runtime.values import Tag

QUESTIONS: dict[object, type] = {len: int, identity.hash_text: int}
"""What Python is asked about a string that is no symbol, and the kind of each answer."""
LONGEST_NUMBER = 25
UNBOUNDED = FREE_CHARACTERS + 1
LARGEST_FORMATTED = 1e15


def is_opaque(string: Term) -> bool:
    return isinstance(string, Later) or (isinstance(string, Atom) and string.layout is STRING)


def _later(flow: Remembering, function: Callable[..., str], arguments: list[Term], longest: int) -> Term:
    """A string that is never used is never made, if making it is sure to cost nothing and not to fail."""
    if longest > min(FREE_CHARACTERS, flow.knowledge.run.limits.elements):
        return flow.ask(function, [RUN, *arguments], str)
    return Later(function, [RUN, *arguments], longest)


def _longest(string: Term) -> int:
    if isinstance(string, Later):
        return string.longest
    return len(string.value) if isinstance(string, Fixed) else UNBOUNDED if is_opaque(string) else symbols.LONGEST


@intrinsic(printing.to_text)
def _to_text(flow: Remembering, run: Term, value: Term) -> Term:
    if not isinstance(value, Parts) and class_of(value) is str:
        return value
    is_simple = isinstance(value, Fixed) and type(value.value) in (int, float, bool)
    if not is_simple and not (isinstance(value, Atom) and value.layout in (*NUMERIC, BOOL, TAG)):
        return _later(flow, printing.to_text, [value], UNBOUNDED)
    if "d" in atom(value).layout.slots:
        flow.checked(atom(value).value)
    return _later(flow, printing.to_text, [value], 1 + symbols.LONGEST if class_of(value) is Tag else LONGEST_NUMBER)


@intrinsic(printing.joined)
def _joined(flow: Remembering, run: Term, *parts: Term) -> Term:
    if len(parts) == 1 and isinstance(parts[0], Later):
        return parts[0]
    return _later(flow, printing.joined, list(parts), sum(map(_longest, parts)))


@intrinsic(format_number)
def _format(flow: Remembering, run: Term, number: Term, *options: Term) -> Term:
    if not all(map(is_known, options)):
        return _later(flow, format_number, [number, *options], UNBOUNDED)
    size = flow.as_float(flow.absolute(number))
    flow.code.guard(flow.code.op(f"fcmp olt double {size}, {double(LARGEST_FORMATTED)}"), "it formats a huge number")
    decimals, separator = (*map(known, options), *(format_number.__defaults__ or ())[len(options) :])
    if class_of(number) is float:
        number = _as_printed(flow, number, decimals)
    return _later(flow, format_number, [number, *options], (LONGEST_NUMBER + decimals) * max(1, len(separator)))


def _as_printed(flow: Flow, number: Term, decimals: int) -> Term:
    """Numbers that print alike become one key. Near a tie, where scaling might tip it, a number stays as it is."""
    scale = Fixed(10.0**decimals)
    scaled = flow.binary("*", number, scale)
    whole = Atom(FLOAT, flow.intrinsic("round", flow.as_float(scaled)))
    is_clear = flow.compare("<", flow.absolute(flow.binary("-", scaled, whole)), Fixed(0.499))
    is_exact = flow.compare("<", flow.absolute(scaled), Fixed(1e12))
    return flow.select(atom(flow.binary("&", is_clear, is_exact)).value, flow.binary("/", whole, scale), number)


@remembered()
def channels_of(css: str) -> tuple[float, float, float, float]:
    red, green, blue, alpha = parse_color(css)
    return red, green, blue, alpha
