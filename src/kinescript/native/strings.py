"""Translates the making of strings, and calls of `@remembered` helpers; see `callbacks`."""

from collections.abc import Callable
from typing import Any

from kinescript.library.registry import remembered
from kinescript.library.strings import format_number
from kinescript.native import symbols
from kinescript.native.arithmetic import atom
from kinescript.native.callbacks import Answers, Recipe
from kinescript.native.code import TYPES, double
from kinescript.native.flow import Flow
from kinescript.native.intrinsics import intrinsic
from kinescript.native.layouts import ERROR, FLOAT, INT, Fixed, Layout, Unsupported
from kinescript.native.specials import (
    Handle,
)
from kinescript.native.terms import Atom, Later, Parts, Term, class_of, known, layout_of_term, slots_of
from kinescript.runtime import printing
from kinescript.runtime.budget import FREE_CHARACTERS
from kinescript.runtime.css import parse_color
from kinescript.runtime.identity import MULTIPLIER
from kinescript.runtime.run import Run
from kinescript.runtime.values import Tag

LONGEST_NUMBER = 25
LARGEST_FORMATTED = 1e15


def _later(flow: Flow, function: Callable[..., str], arguments: list[Term], longest: int) -> Later:
    """A string that is never used is never made, so making it must be sure to cost nothing and not to fail."""
    if longest > min(FREE_CHARACTERS, flow.knowledge.run.limits.elements):
        raise Unsupported("it makes a long string")
    return Later(function, [Fixed(flow.knowledge.live_run), *arguments], longest)


def _longest(string: Term) -> int:
    if isinstance(string, Later):
        return string.longest
    return len(string.value) if isinstance(string, Fixed) else symbols.LONGEST


@intrinsic(printing.to_text)
def _to_text(flow: Flow, run: Term, value: Term) -> Term:
    if class_of(value) is str:
        return value
    if isinstance(value, Parts):
        raise Unsupported("it prints a container")
    if "d" in atom(value).layout.slots:
        flow.checked(atom(value).value)
    return _later(flow, printing.to_text, [value], 1 + symbols.LONGEST if class_of(value) is Tag else LONGEST_NUMBER)


@intrinsic(printing.joined)
def _joined(flow: Flow, run: Term, *parts: Term) -> Term:
    return _later(flow, printing.joined, list(parts), sum(map(_longest, parts)))


@intrinsic(format_number)
def _format(flow: Flow, run: Term, number: Term, *options: Term) -> Term:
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


@remembered
def channels_of(run: Run, css: str) -> tuple[float, float, float, float]:
    return parse_color(css)


def remembered_call(
    flow: Flow, function: Callable[..., Any], arguments: list[Term], charge: Callable[[Term], object]
) -> Term:
    code, leaves = flow.code, list[Term]()
    recipe = _recipe(Later(function, [Fixed(flow.knowledge.live_run), *arguments], 0), leaves)
    slots = "".join(layout_of_term(leaf).slots for leaf in leaves)
    if "p" in slots:
        raise Unsupported("it chooses fonts from a changing array")
    casts = {"d": "bitcast", "b": "zext", "q": "bitcast"}
    values = (value for leaf in leaves for value in slots_of(leaf))
    key = [code.op(f"{casts[slot]} {TYPES[slot]} {value} to i64") for slot, value in zip(slots, values, strict=True)]
    answers = Answers(flow.knowledge.live_run, flow.objects, recipe, slots)

    mixed = "0"
    for part in key:
        mixed = code.op(f"mul i64 {code.op(f'add i64 {mixed}, {part}')}, {MULTIPLIER}")
        mixed = code.op(f"xor i64 {mixed}, {code.op(f'lshr i64 {mixed}, 32')}")
    mixed = code.op(f"lshr i64 {code.op(f'mul i64 {mixed}, {MULTIPLIER}')}, 40")
    index = code.op(f"and i64 {mixed}, {answers.count - 1}")
    entry = code.at(
        f"inttoptr (i64 {answers.entries.ctypes.data} to ptr)", code.op(f"mul i64 {index}, {answers.width}")
    )
    differs = "false"
    for held, wanted in zip(code.load(entry, "q" * (1 + len(key))), ["1", *key], strict=True):
        differs = code.op(f"or i1 {differs}, {code.op(f'icmp ne i64 {held}, {wanted}')}")
    with code.when(differs):
        code.store(entry, "q" * (1 + len(key)), ["0", *key])
        code.do(f"call void inttoptr (i64 {answers.callback_address} to ptr)(i64 {index})")
        code.guard(code.op(f"icmp ne i64 {code.load(entry, 'q')[0]}, 0"), ERROR)
    steps, *results = code.load(code.at(entry, 1 + len(key)), "q" + answers.result_slots)
    charge(Atom(INT, steps))
    atoms = [
        Atom(FLOAT if slot == "d" else INT, value) for slot, value in zip(answers.result_slots, results, strict=True)
    ]
    return Parts(tuple, [Handle(a) if is_object else a for a, is_object in zip(atoms, answers.is_object, strict=True)])


def _recipe(later: Later, leaves: list[Term]) -> Recipe:
    parts: list[Recipe | Layout] = []
    for argument in later.arguments:
        if isinstance(argument, Later):
            parts.append(_recipe(argument, leaves))
        else:
            parts.append(layout_of_term(argument))
            leaves.append(argument)
    return Recipe(later.function, tuple(parts))
