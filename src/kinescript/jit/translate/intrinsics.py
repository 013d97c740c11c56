"""Intrinsics: the functions that are translated by hand, because they have no Python source or it cannot be inlined."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np

from kinescript.jit.errors import ERROR, Unsupported
from kinescript.jit.llvm.builder import COMMANDS
from kinescript.jit.translate import stubs
from kinescript.jit.translate.arithmetic import as_scalar
from kinescript.jit.translate.memory import OWNED
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import Enumerated, NumberType, PackedCommand, RangeValue
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import BOOL, FLOAT, INT, NUMBER, SYMBOL, ArrayLayout, Constant
from kinescript.jit.types.values import (
    NONE,
    AbstractValue,
    Aggregate,
    ArrayRef,
    Poison,
    Scalar,
    class_of,
    constant_value,
    expand,
    unsupported,
)
from kinescript.machine.llvm import LIBM_FUNCTIONS
from kinescript.runtime import identity
from kinescript.runtime.animation.number_offsets import AnimatedNumbers
from kinescript.runtime.run import Run
from kinescript.runtime.state import ownership
from kinescript.runtime.values.model import Color, Function
from kinescript.runtime.visits import VisitCounter
from kinescript.scene.commands import COMMAND, COMMAND_FORMAT, VALUES, pack_command, pack_place
from kinescript.scene.recorder import CACHE_LINE, Recorder

PREFETCH_DISTANCE = 24
"""The display list's memory is prefetched this many commands ahead.

Another core may have read that memory in the last frame, and taking its cache lines back is slow.
"""


F = TypeVar("F", bound=Callable[..., AbstractValue])

INTRINSICS: dict[Any, Callable[..., AbstractValue]] = {}
"""The translation of each function. It takes the translator and the call's arguments, none of them a union."""

_OWNERSHIP = (ownership.share, ownership.lend, ownership.forget, ownership.take, ownership.give_back)
NEVER_FOLDED = frozenset({set, enumerate, range, *_OWNERSHIP, *stubs.PRIMITIVES})
"""Any other function whose arguments are all constant is simply called at compile time."""


def intrinsic(*functions: Any) -> Callable[[F], F]:
    def register(translate: F) -> F:
        INTRINSICS.update(dict.fromkeys(functions, translate))
        return translate

    return register


@intrinsic(type)
def _type(tr: Translator, value: AbstractValue) -> AbstractValue:
    cls = class_of(value)
    return NumberType(Scalar(BOOL, as_scalar(value).is_int)) if cls is NUMBER.cls else Constant(cls)


@intrinsic(isinstance)
def _isinstance(tr: Translator, value: AbstractValue, classes: AbstractValue) -> AbstractValue:
    if class_of(value) is not NUMBER.cls:
        return Constant(issubclass(class_of(value), constant_value(classes)))
    if_int, if_float = (Constant(issubclass(cls, constant_value(classes))) for cls in (int, float))
    return tr.memory.select(as_scalar(value).is_int, if_int, if_float)


@intrinsic(hasattr)
def _hasattr(tr: Translator, value: AbstractValue, name: AbstractValue) -> AbstractValue:
    return Constant(hasattr(class_of(value), constant_value(name)))


@intrinsic(len)
def _len(tr: Translator, value: AbstractValue) -> AbstractValue:
    if isinstance(value, Scalar) and value.layout is SYMBOL:
        return Scalar(INT, tr.memory.symbol_columns(value, symbols.LENGTH, "q")[0])
    return tr.memory.length(value)


@intrinsic(identity.hash_text)
def _hash_text(tr: Translator, text: AbstractValue) -> AbstractValue:
    return Scalar(INT, tr.memory.symbol_columns(text, symbols.HASH, "q")[0])


def as_color(tr: Translator, symbol: AbstractValue) -> AbstractValue:
    """Load the colour that a symbol names, and bail out if it names none."""
    slots = tr.memory.symbol_columns(symbol, symbols.RED, "dddd")
    channels: list[AbstractValue] = [Scalar(FLOAT, slot) for slot in slots]
    tr.ir.guard(as_scalar(tr.math.compare(">=", channels[0], Constant(0.0))).value, ERROR)
    return Aggregate(Color, channels)


@intrinsic(float)
def _float(tr: Translator, value: AbstractValue) -> AbstractValue:
    return Scalar(FLOAT, tr.math.as_float(value))


@intrinsic(math.sqrt)
def _sqrt(tr: Translator, value: AbstractValue) -> AbstractValue:
    return Scalar(FLOAT, tr.math.require_finite(tr.math.intrinsic("sqrt", tr.math.as_float(value))))


@intrinsic(math.copysign)
def _copysign(tr: Translator, size: AbstractValue, sign: AbstractValue) -> AbstractValue:
    return Scalar(FLOAT, tr.math.intrinsic("copysign", tr.math.as_float(size), tr.math.as_float(sign)))


@intrinsic(math.isfinite)
def _isfinite(tr: Translator, value: AbstractValue) -> AbstractValue:
    return Scalar(BOOL, tr.math.is_finite(tr.math.as_float(value)))


def _c_function(name: str, tr: Translator, *values: AbstractValue) -> AbstractValue:
    return Scalar(FLOAT, tr.math.c_function(name, *map(tr.math.as_float, values)))


def _extreme(
    operator: str, tr: Translator, first: AbstractValue, second: AbstractValue, *others: AbstractValue
) -> AbstractValue:
    """Translate `min` or `max` of several arguments. As in Python, the first of equal values wins."""

    def better(best: AbstractValue, other: AbstractValue) -> AbstractValue:
        return tr.memory.select(as_scalar(tr.math.compare(operator, other, best)).value, other, best)

    return reduce(better, (second, *others), first)


def _sequence(cls: type, tr: Translator, items: AbstractValue) -> AbstractValue:
    """Translate a call of `list`, `tuple` or a subclass of `tuple`."""
    if isinstance(aggregate := expand(items), Aggregate) and aggregate.cls is not dict:
        return Aggregate(cls, aggregate.parts)
    if isinstance(aggregate, Aggregate) and cls is list:
        return Constant(list(aggregate.keys))
    if cls is tuple and isinstance(items, ArrayRef):  # A built-in has finished filling this list.
        return ArrayRef(ArrayLayout(items.layout.element, tuple), items.address, items.length, items.header)
    if cls is not list or not isinstance(items, ArrayRef | Constant):
        raise unsupported(items)
    return tr.memory.concatenate([items])


@intrinsic(dict)
def _record(tr: Translator, fields: AbstractValue) -> AbstractValue:
    if not isinstance(fields, Aggregate):
        raise unsupported(fields)
    names, values = ([tr.memory.element(field, Constant(side)) for field in fields.parts] for side in (0, 1))
    return Aggregate(dict, values, tuple(map(constant_value, names)))


INTRINSICS |= {getattr(math, name): partial(_c_function, name) for name in LIBM_FUNCTIONS}
INTRINSICS |= {cls: partial(_sequence, cls) for cls in (list, tuple, Color, Function)}
INTRINSICS |= {
    abs: lambda tr, number: tr.math.absolute(number),
    bool: lambda tr, value: tr.math.truth(value),
    int: lambda tr, number: tr.math.to_int(number, "trunc"),
    math.floor: lambda tr, number: tr.math.to_int(number, "floor"),
    math.ceil: lambda tr, number: tr.math.to_int(number, "ceil"),
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    set: lambda tr: tr.tables.new_key_set(),
    stubs.with_element: lambda tr, container, key, value: tr.memory.with_element(container, key, value),
    stubs.with_appended: lambda tr, items, value: tr.memory.append(items, value, OWNED),
    stubs.narrowed: lambda tr, items, start, end: tr.memory.narrow(items, start, end),
    stubs.next_number: lambda tr: tr.tables.next_number(),
    stubs.add_number: lambda tr, number: tr.tables.add_number(number),
    Run.slot: lambda tr, run, identity, site: tr.tables.slot(identity, site),
    Run.replace_slot: lambda tr, run, identity, value, site: tr.tables.replace_slot(identity, value, site),
    Run.create_state: lambda tr, run, identity, value, site: tr.tables.create_state(identity, value, site),
    Recorder.keep: lambda tr, recorder, resource: tr.tables.keep_resource(resource),
    AnimatedNumbers.record: lambda tr, numbers, *note: tr.tables.log_number(*note),
    VisitCounter.grow: lambda tr, visits: tr.tables.grow_visit_counter(),
}


@intrinsic(range)
def _range(tr: Translator, *bounds: AbstractValue) -> AbstractValue:
    return RangeValue((Constant(0), *bounds, Constant(1)) if len(bounds) == 1 else (*bounds, Constant(1))[:3])


@intrinsic(enumerate)
def _enumerate(tr: Translator, items: AbstractValue) -> AbstractValue:
    return Enumerated(items)


@intrinsic(ownership.share)
def _share(
    tr: Translator, owned: AbstractValue, name: AbstractValue, value: AbstractValue, keys: AbstractValue = NONE
) -> AbstractValue:
    tr.memory.share(value)
    return value


@intrinsic(ownership.lend)
def _lend(tr: Translator, owned: AbstractValue, name: AbstractValue, value: AbstractValue) -> AbstractValue:
    tr.memory.share(value, only_parts=True)
    return NONE


@intrinsic(ownership.give_back)
def _give_back(
    tr: Translator,
    owned: AbstractValue,
    name: AbstractValue,
    lender: AbstractValue,
    lent: AbstractValue,
    value: AbstractValue,
) -> AbstractValue:
    if not isinstance(lent, Constant) or lent.value is None:
        tr.memory.share(value)
    return value


@intrinsic(ownership.forget, ownership.take)
def nothing(tr: Translator, *arguments: AbstractValue) -> AbstractValue:
    return NONE


@intrinsic(stubs.owned)
def _owned(tr: Translator, container: AbstractValue) -> AbstractValue:
    aggregate = expand(container)
    return aggregate if isinstance(aggregate, Aggregate) else tr.memory.make_owned(container)


@intrinsic(pack_command)
def _pack_command(tr: Translator, *fields: AbstractValue) -> AbstractValue:
    return PackedCommand(fields)


def emit_command(tr: Translator, command: AbstractValue) -> AbstractValue:
    """Translate `run.recorder.emit`, as stores of a command's fields straight into the display list."""
    if isinstance(command, Constant):
        command = PackedCommand([Constant(field) for field in COMMAND_FORMAT.unpack(command.value)])
    if not isinstance(command, PackedCommand):
        raise unsupported(command)
    ir, fields = tr.ir, iter(command.fields)
    address = ir.take(COMMANDS, COMMAND.itemsize // 8)
    for line in range(PREFETCH_DISTANCE * COMMAND.itemsize, (PREFETCH_DISTANCE + 1) * COMMAND.itemsize, CACHE_LINE):
        ahead = ("ptr", ir.at(address, line // 8))
        ir.call("void", "llvm.prefetch.p0", ahead, ("i32", "1"), ("i32", "3"), ("i32", "1"))
    for dtype, offset, *_ in (COMMAND.fields or {}).values():
        for position in range(math.prod(dtype.shape)):
            place = ir.op(f"getelementptr i8, ptr {address}, i64 {offset + 8 * position}")
            if dtype.base == np.float64:
                value = f"double {tr.math.as_float(next(fields))}"
            else:
                whole = tr.math.as_int(next(fields))
                value = f"i64 {whole}" if dtype == np.int64 else f"i32 {ir.op(f'trunc i64 {whole} to i32')}"
            ir.do(f"store {value}, ptr {place}")
    return NONE


@intrinsic(pack_place)
def _pack_place(
    tr: Translator, identity: AbstractValue, kind: AbstractValue, x: AbstractValue, y: AbstractValue
) -> AbstractValue:
    return PackedCommand((identity, kind, *[Constant(0)] * 5, x, y, *[Constant(0.0)] * (VALUES - 2)))


def identical(tr: Translator, left: AbstractValue, right: AbstractValue) -> AbstractValue:
    """Translate `left is right`."""
    tests = [side for side in (left, right) if isinstance(side, NumberType)]
    if len(tests) == 2:
        return tr.math.compare("==", tests[0].is_int, tests[1].is_int)
    if tests:
        other = constant_value(right if tests[0] is left else left)
        is_int = tests[0].is_int
        return is_int if other is int else tr.math.logical_not(is_int) if other is float else Constant(False)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return Constant(left.value is right.value)
    if isinstance(right, Constant) and (right.value is None or right.value is ...) and not isinstance(left, Poison):
        return Constant(False)
    if class_of(left) is class_of(right):
        raise Unsupported("it compares functions or drawables")
    return Constant(False)
