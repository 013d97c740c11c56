"""The functions that the translator knows by heart, rather than by their source."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from kinescript.native import prelude, symbols
from kinescript.native.arithmetic import C_FUNCTIONS, atom
from kinescript.native.code import ROWS
from kinescript.native.failures import ERROR, Unsupported
from kinescript.native.flow import Flow
from kinescript.native.layouts import BOOL, FLOAT, INT, NUMBER, TEXT, Fixed, Vector
from kinescript.native.memory import OWNED
from kinescript.native.specials import (
    Enumerated,
    KeySet,
    NumberType,
    PackedRow,
    Range,
)
from kinescript.native.terms import NONE, Atom, Block, Parts, Term, Unknown, cannot, class_of, known, opened
from kinescript.runtime import identity, ownership
from kinescript.runtime.values import Color, Function
from kinescript.scene.recorder import CACHE_LINE
from kinescript.scene.rows import ROW, ROW_FORMAT, VALUES, pack_place, pack_row

ROWS_AHEAD = 24
"""Another core may have read this memory in the last frame, and taking it back is slow, so it is asked for early."""
KEYS = "keys"
"""The pool of numbers that must all differ."""

F = TypeVar("F", bound=Callable[..., Term])

INTRINSICS: dict[Any, Callable[..., Term]] = {}
"""Each takes the translator and the call's arguments."""

NEVER_FOLDED = frozenset({set, enumerate, range, ownership.share, ownership.lend, ownership.forget, *prelude.BODILESS})
"""Called with known arguments, any other function is simply called."""


def intrinsic(*functions: Any) -> Callable[[F], F]:
    def register(translate: F) -> F:
        INTRINSICS.update(dict.fromkeys(functions, translate))
        return translate

    return register


@intrinsic(type)
def _type(flow: Flow, value: Term) -> Term:
    return NumberType(Atom(BOOL, atom(value).is_int)) if class_of(value) is NUMBER.cls else Fixed(class_of(value))


@intrinsic(isinstance)
def _isinstance(flow: Flow, value: Term, classes: Term) -> Term:
    if class_of(value) is not NUMBER.cls:
        return Fixed(issubclass(class_of(value), known(classes)))
    if_int, if_float = (Fixed(issubclass(cls, known(classes))) for cls in (int, float))
    return flow.select(atom(value).is_int, if_int, if_float)


@intrinsic(hasattr)
def _hasattr(flow: Flow, value: Term, name: Term) -> Term:
    return Fixed(hasattr(class_of(value), known(name)))


@intrinsic(len)
def _len(flow: Flow, value: Term) -> Term:
    if isinstance(value, Atom) and value.layout is TEXT:
        return Atom(INT, flow.symbol_facts(value, symbols.LENGTH, "q")[0])
    return flow.length(value)


@intrinsic(identity.hash_text)
def _hash_text(flow: Flow, text: Term) -> Term:
    return Atom(INT, flow.symbol_facts(text, symbols.HASH, "q")[0])


def as_color(flow: Flow, symbol: Term) -> Term:
    """The colour of a string that native code knows by number."""
    channels: list[Term] = [Atom(FLOAT, channel) for channel in flow.symbol_facts(symbol, symbols.RED, "dddd")]
    flow.code.guard(atom(flow.compare(">=", channels[0], Fixed(0.0))).value, ERROR)
    return Parts(Color, channels)


@intrinsic(float)
def _float(flow: Flow, value: Term) -> Term:
    return Atom(FLOAT, flow.as_float(value))


@intrinsic(math.sqrt)
def _sqrt(flow: Flow, value: Term) -> Term:
    return Atom(FLOAT, flow.checked(flow.intrinsic("sqrt", flow.as_float(value))))


@intrinsic(math.copysign)
def _copysign(flow: Flow, size: Term, sign: Term) -> Term:
    return Atom(FLOAT, flow.intrinsic("copysign", flow.as_float(size), flow.as_float(sign)))


@intrinsic(math.isfinite)
def _isfinite(flow: Flow, value: Term) -> Term:
    return Atom(BOOL, flow.is_finite(flow.as_float(value)))


def _c_function(name: str, flow: Flow, *values: Term) -> Term:
    return Atom(FLOAT, flow.c_function(name, *map(flow.as_float, values)))


def _extreme(operator: str, flow: Flow, first: Term, second: Term, *others: Term) -> Term:
    def better(best: Term, other: Term) -> Term:
        return flow.select(atom(flow.compare(operator, other, best)).value, other, best)

    return reduce(better, (second, *others), first)


def _sequence(cls: type, flow: Flow, items: Term) -> Term:
    if isinstance(small := opened(items), Parts) and small.cls is not dict:
        return Parts(cls, small.parts)
    if cls is tuple and isinstance(items, Block):  # A built-in's own list, which it has finished.
        return Block(Vector(items.layout.element, tuple), items.address, items.length, items.header)
    if cls is not list or not isinstance(items, Block | Fixed):
        raise cannot(items)
    return flow.joined([items])


@intrinsic(dict)
def _record(flow: Flow, fields: Term) -> Term:
    if not isinstance(fields, Parts):
        raise cannot(fields)
    names, values = ([flow.element(field, Fixed(side)) for field in fields.parts] for side in (0, 1))
    return Parts(dict, values, tuple(map(known, names)))


INTRINSICS |= {function: partial(_c_function, name) for function, name in C_FUNCTIONS.items()}
INTRINSICS |= {cls: partial(_sequence, cls) for cls in (list, tuple, Color, Function)}
INTRINSICS |= {
    abs: Flow.absolute,
    bool: Flow.truth,
    int: partial(Flow.to_int, rounding="trunc"),
    math.floor: partial(Flow.to_int, rounding="floor"),
    math.ceil: partial(Flow.to_int, rounding="ceil"),
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    prelude.with_element: Flow.with_element,
    prelude.with_appended: partial(Flow.appended, owner=OWNED),
}


@intrinsic(range)
def _range(flow: Flow, *bounds: Term) -> Term:
    return Range((Fixed(0), *bounds, Fixed(1)) if len(bounds) == 1 else (*bounds, Fixed(1))[:3])


@intrinsic(enumerate)
def _enumerate(flow: Flow, items: Term) -> Term:
    return Enumerated(items)


@intrinsic(ownership.share)
def _share(flow: Flow, owned: Term, name: Term, value: Term, keys: Term = NONE) -> Term:
    flow.release(value)
    return value


@intrinsic(ownership.lend)
def _lend(flow: Flow, owned: Term, name: Term, value: Term) -> Term:
    flow.release(value, only_parts=True)
    return NONE


@intrinsic(ownership.forget)
def nothing(flow: Flow, *arguments: Term) -> Term:
    return NONE


@intrinsic(prelude.owned)
def _owned(flow: Flow, container: Term) -> Term:
    small = opened(container)
    return small if isinstance(small, Parts) else flow.owned(container)


@intrinsic(pack_row)
def _pack_row(flow: Flow, *fields: Term) -> Term:
    return PackedRow(fields)


def emit(flow: Flow, row: Term) -> Term:
    if isinstance(row, Fixed):
        row = PackedRow([Fixed(field) for field in ROW_FORMAT.unpack(row.value)])
    if not isinstance(row, PackedRow):
        raise cannot(row)
    code, fields = flow.code, iter(row.fields)
    address = code.take(ROWS, ROW.itemsize // 8)
    for line in range(ROWS_AHEAD * ROW.itemsize, (ROWS_AHEAD + 1) * ROW.itemsize, CACHE_LINE):
        ahead = ("ptr", code.at(address, line // 8))
        code.call("void", "llvm.prefetch.p0", ahead, ("i32", "1"), ("i32", "3"), ("i32", "1"))
    for dtype, offset, *_ in (ROW.fields or {}).values():
        for position in range(math.prod(dtype.shape)):
            place = code.op(f"getelementptr i8, ptr {address}, i64 {offset + 8 * position}")
            if dtype.base == np.float64:
                value = f"double {flow.as_float(next(fields))}"
            else:
                whole = flow.as_int(next(fields))
                value = f"i64 {whole}" if dtype == np.int64 else f"i32 {code.op(f'trunc i64 {whole} to i32')}"
            code.do(f"store {value}, ptr {place}")
    return NONE


@intrinsic(pack_place)
def _pack_place(flow: Flow, identity: Term, kind: Term, x: Term, y: Term) -> Term:
    return PackedRow((identity, kind, *[Fixed(0)] * 5, x, y, *[Fixed(0.0)] * (VALUES - 2)))


@intrinsic(set)
def _key_set(flow: Flow) -> Term:
    salt = flow.binary("*", Atom(INT, flow.code.slots_taken(KEYS)), Fixed(identity.MULTIPLIER), wrapping=True)
    keys = KeySet(salt)
    add_key(flow, keys, Fixed(-1))  # So that the next set's salt differs.
    return keys


def add_key(flow: Flow, keys: KeySet, number: Term) -> Term:
    salted = flow.as_int(flow.binary("+", keys.salt, number, wrapping=True))
    flow.code.store(flow.code.take(KEYS, 1), "q", [salted])
    return NONE


def identical(flow: Flow, left: Term, right: Term) -> Term:
    """`is`"""
    tests = [side for side in (left, right) if isinstance(side, NumberType)]
    if len(tests) == 2:
        return flow.compare("==", tests[0].is_int, tests[1].is_int)
    if tests:
        other = known(right if tests[0] is left else left)
        is_int = tests[0].is_int
        return is_int if other is int else flow.negation(is_int) if other is float else Fixed(False)
    if isinstance(left, Fixed) and isinstance(right, Fixed):
        return Fixed(left.value is right.value)
    if isinstance(right, Fixed) and (right.value is None or right.value is ...) and not isinstance(left, Unknown):
        return Fixed(False)
    if class_of(left) is class_of(right):
        raise Unsupported("it compares functions or drawables")
    return Fixed(False)
