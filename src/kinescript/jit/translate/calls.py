"""Translates calls."""

import dataclasses
from collections.abc import Hashable, Sized
from functools import partial
from inspect import signature
from types import FunctionType, MethodType
from typing import Any, NoReturn

from kinescript.jit.errors import ERROR, Unsupported
from kinescript.jit.translate import intrinsics, strings, stubs
from kinescript.jit.translate.sources import is_emitted
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import BoundMethod, Intrinsic, TableRef, lift
from kinescript.jit.types.layouts import SYMBOL, Constant, keys_of
from kinescript.jit.types.values import (
    AbstractValue,
    Aggregate,
    Scalar,
    TaggedUnion,
    constant_value,
    expand,
    is_constant,
    unsupported,
)
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_color, to_paint
from kinescript.runtime.values.model import Color


def translate_call(
    tr: Translator,
    callee: AbstractValue,
    arguments: list[AbstractValue],
    named: dict[str, AbstractValue],
    site: Hashable,
) -> AbstractValue:
    """Translate a call in the first way that applies: memoised, folded, as an intrinsic, as a stub, or inlined.

    `site` tells the call from the others that the current function makes.
    """

    def call(other: AbstractValue, *arguments: AbstractValue) -> AbstractValue:
        return translate_call(tr, other, list(arguments), named, site)

    if isinstance(callee, TaggedUnion):
        return tr.flow.dispatch([callee], lambda option: call(option, *arguments))
    if isinstance(callee, Intrinsic):
        return callee.translate(tr, *arguments)
    if isinstance(callee, BoundMethod):
        return call(Constant(callee.function), callee.owner, *arguments)
    function = constant_value(callee)
    if getattr(function, "__annotations__", {}).get("return") is NoReturn:
        raise Unsupported(ERROR)
    if function is to_color or function is to_paint:
        if isinstance(arguments[0], TaggedUnion):
            return tr.flow.dispatch(arguments, partial(call, callee))
        if color := _color_of_string(tr, arguments[0], site):
            return color
    if declaration := getattr(function, "memoised", None):
        return tr.memo.call_memoised(function, arguments, *declaration)
    if function is len and isinstance(arguments[0], TableRef):
        return tr.tables.size(arguments[0].field)
    if _can_fold(function, [*arguments, *named.values()]):
        return _fold(function, arguments, named)
    if isinstance(function, MethodType):
        return call(Constant(function.__func__), lift(function.__self__), *arguments)
    if isinstance(function, Hashable):
        if function in intrinsics.INTRINSICS and not named and _takes(intrinsics.INTRINSICS[function], arguments):
            return tr.flow.dispatch(arguments, lambda *narrowed: _call_intrinsic(tr, function, list(narrowed)))
        if function in stubs.STUBS:
            return call(Constant(stubs.STUBS[function]), *arguments)
    if isinstance(function, type) and len(keys_of(function)) == len(arguments) > 0 and _is_simple_record(function):
        return Aggregate(function, arguments, keys_of(function))
    if hasattr(function, "__wrapped__"):  # A cache such as `lru_cache` changes no result.
        return call(Constant(function.__wrapped__), *arguments)
    if not isinstance(function, FunctionType):
        raise unsupported(callee, "it works on strings, or calls a built-in that the JIT does not know")
    return tr.stack.call_function(function, arguments, named, site)


def _fold(function: Any, arguments: list[AbstractValue], named: dict[str, AbstractValue]) -> AbstractValue:
    try:
        return lift(function(*map(constant_value, arguments), **{k: constant_value(v) for k, v in named.items()}))
    except Exception:
        raise Unsupported(ERROR) from None


def _call_intrinsic(tr: Translator, function: Any, arguments: list[AbstractValue]) -> AbstractValue:
    if function in strings.QUERIES and strings.is_uninterned(arguments[0]):
        return tr.memo.call_memoised(function, arguments, strings.QUERIES[function])
    if _can_fold(function, arguments):
        return translate_call(tr, Constant(function), arguments, {}, None)
    return intrinsics.INTRINSICS[function](tr, *arguments)


def _color_of_string(tr: Translator, value: AbstractValue, site: Hashable) -> AbstractValue | None:
    """Translate the parsing of a colour from a string that varies, or return None for any other value."""
    if strings.is_uninterned(value):
        channels = translate_call(tr, Constant(strings.parse_channels), [value], {}, site)
        return translate_call(tr, Constant(Color), [channels], {}, site)
    return intrinsics.as_color(tr, value) if isinstance(value, Scalar) and value.layout is SYMBOL else None


def _can_fold(function: Any, arguments: list[AbstractValue]) -> bool:
    """Say whether a call can be made at compile time.

    All side effects go through the run. So a call is pure unless it is given the run, or is of an emitted function,
    which has the run among its globals.
    """
    if (isinstance(function, FunctionType) and is_emitted(function)) or not all(map(is_constant, arguments)):
        return False
    if isinstance(function, Hashable) and function in intrinsics.NEVER_FOLDED:
        return False
    return not any(_holds_run(value, isinstance(function, FunctionType)) for value in arguments)


def _holds_run(value: AbstractValue, even_deep: bool) -> bool:
    """Say whether a value contains the run. `even_deep` looks inside constant closures too, as our functions may."""
    parts = expand(value) if even_deep and isinstance(value, Constant) and isinstance(value.value, tuple) else value
    if isinstance(parts, Aggregate):
        return any(_holds_run(part, even_deep) for part in parts.parts)
    return isinstance(value, Constant) and isinstance(value.value, Run)


def _takes(intrinsic: Any, arguments: Sized) -> bool:
    """Say whether an intrinsic covers a call with this many arguments, as that of `set` does `set()` but
    not `set(x)`.
    """
    try:
        signature(intrinsic).bind(None, *range(len(arguments)))
    except TypeError:
        return False
    return True


def _is_simple_record(cls: type) -> bool:
    """Say whether a class's constructor only stores its arguments."""
    return not hasattr(cls, "__post_init__") if dataclasses.is_dataclass(cls) else issubclass(cls, tuple)
