"""Raw pointers and the structs of `raster.abi`, as Numba types and primitives.

Unlike Numba's arrays they carry no shape and no reference count, so they cost nothing to pass and little to compile.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import Tuple
from numba.core.types.misc import unliteral
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
)

from kinescript.raster.abi.structs import F32, I32, LANES, REFERENCE, U8, Bytes, Floats, Inline, Ints, Pointer, c_type

BYTE, WORD = ir.IntType(8), ir.IntType(64)
ADDRESS = BYTE.as_pointer()

_SCALARS = {
    ctypes.c_uint8: types.uint8,
    ctypes.c_int32: types.int32,
    ctypes.c_int64: types.int64,
    ctypes.c_float: types.float32,
    ctypes.c_double: types.float64,
}


class VectorType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vector({element})")


class PointerType(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Pointer({target})")


class StructClass(types.Dummy):
    """A struct's class, as an argument of `view` or `size_of`."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Class({target})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.element).get_value_type(), LANES))


register_model(PointerType)(models.OpaqueModel)
register_model(StructClass)(models.OpaqueModel)
typeof_impl.register(type(ctypes.Structure))(lambda cls, context: StructClass(cls))


def _is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, ctypes.Structure)


def _is_inline(annotation: Any) -> bool:
    """Return whether a field of this type lies within its struct, so that reading it yields its address."""
    return _is_struct(annotation) or any(isinstance(note, Inline) for note in getattr(annotation, "__metadata__", ()))


def value_type(annotation: Any) -> Any:
    """Return the Numba type of an annotated parameter, result or field."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if annotation is None or annotation is bool:
        return types.boolean if annotation else types.none
    if origin is tuple:
        return Tuple([value_type(part) for part in parts])
    if origin is Pointer or _is_struct(annotation):
        return PointerType(parts[0] if parts else annotation)
    if origin is Annotated and (parts[1] == REFERENCE or isinstance(parts[1], Inline)):
        return value_type(parts[0])
    stored = c_type(annotation)
    if issubclass(stored, ctypes.Array):
        return VectorType(_SCALARS[stored._type_])
    return types.float64 if isinstance(_SCALARS[stored], types.Float) else types.int64


def _stored_type(annotation: Any) -> Any:
    return _SCALARS.get(c_type(annotation)) or value_type(annotation)


def _read(context: Any, builder: Any, place: Any, annotation: Any) -> Any:
    if _is_inline(annotation):
        return place
    stored = _stored_type(annotation)
    value = builder.load(builder.bitcast(place, context.get_value_type(stored).as_pointer()), align=1)
    return context.cast(builder, value, stored, value_type(annotation))


def _write(context: Any, builder: Any, place: Any, annotation: Any, value: Any, given: Any) -> None:
    """Store a value in a field or an element. Assigning a struct copies it."""
    if _is_struct(annotation):
        cgutils.raw_memcpy(builder, place, value, WORD(ctypes.sizeof(annotation)), 1)
    else:
        value = context.cast(builder, value, given, _stored_type(annotation))
        builder.store(value, builder.bitcast(place, value.type.as_pointer()), align=1)


def _element(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], sig.args[1], types.int64)
    return builder.gep(arguments[0], [builder.mul(index, WORD(ctypes.sizeof(c_type(sig.args[0].target))))])


def _field(builder: Any, pointer: PointerType, value: Any, name: str) -> tuple[Any, Any]:
    return builder.gep(value, [WORD(getattr(pointer.target, name).offset)]), pointer.target.__annotations__[name]


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:
        annotation = getattr(pointer.target, "__annotations__", {}).get(name)
        return annotation and value_type(annotation)


@lower_getattr_generic(PointerType)
def _get_field(context: Any, builder: Any, pointer: PointerType, value: Any, name: str) -> Any:
    return _read(context, builder, *_field(builder, pointer, value, name))


@lower_setattr_generic(PointerType)
def _set_field(context: Any, builder: Any, sig: Any, arguments: Any, name: str) -> None:
    _write(context, builder, *_field(builder, sig.args[0], arguments[0], name), arguments[1], sig.args[1])


def primitive(result: Callable[..., Any], *accepts: Any, of: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Declare an operation by a function that emits its IR, from `(context, builder, signature, arguments)`.

    `accepts` are the classes of its arguments' types, and `result` computes its type from theirs. It overloads `of`, an
    operator or a built-in; without that, it becomes a function for kernels to call.
    """

    def declare(emit: Callable[..., Any]) -> Any:
        def type_call(self: Any, given: Any, keywords: Any) -> Any:
            given = [unliteral(argument) for argument in given]
            if len(given) == len(accepts) and all(map(isinstance, given, accepts)):
                return signature(result(*given), *given)
            return None

        key = of or emit
        template = type(f"Typing{emit.__name__}", (AbstractTemplate,), {"key": key, "generic": type_call})
        infer_global(key, types.Function(template))
        lower_builtin(key, *accepts)(emit)
        return emit

    return declare


def nothing(*_: Any) -> Any:
    return types.none


def same(first: Any, *_: Any) -> Any:
    return first


@primitive(lambda pointer, _: value_type(pointer.target), PointerType, types.Integer, of=operator.getitem)
def _get_element(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return _read(context, builder, _element(context, builder, sig, arguments), sig.args[0].target)


@primitive(nothing, PointerType, types.Integer, types.Type, of=operator.setitem)
def _set_element(context: Any, builder: Any, sig: Any, arguments: Any) -> None:
    _write(context, builder, _element(context, builder, sig, arguments), sig.args[0].target, arguments[2], sig.args[2])


primitive(same, PointerType, types.Integer, of=operator.add)(_element)


@primitive(lambda _: types.boolean, PointerType, of=bool)
def _is_not_null(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return cgutils.is_not_null(builder, arguments[0])


@primitive(lambda _: types.boolean, PointerType, of=operator.not_)
def _is_null(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return cgutils.is_null(builder, arguments[0])


@primitive(lambda cls, _: PointerType(cls.target), StructClass, PointerType)
def view(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`view(Struct, pointer)` casts an address to a struct, or to an array of them."""
    return arguments[1]


@primitive(lambda cls, _: PointerType(cls.target), StructClass, PointerType)
def after(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`after(Struct, record)` is the struct that follows a record in memory."""
    return builder.gep(arguments[1], [WORD(ctypes.sizeof(sig.args[1].target))])


@primitive(lambda cls: PointerType(cls.target), StructClass)
def null(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return ADDRESS(None)


@primitive(lambda _: types.int64, StructClass)
def size_of(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return WORD(ctypes.sizeof(sig.args[0].target))


@primitive(lambda *_: types.int64, PointerType, PointerType)
def offset_from(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`offset_from(start, pointer)` is the distance between two addresses, in bytes."""
    return builder.sub(builder.ptrtoint(arguments[1], WORD), builder.ptrtoint(arguments[0], WORD))


def _viewer(target: Any) -> Any:
    return primitive(lambda _: PointerType(target), PointerType)(lambda context, builder, sig, given: given[0])


# These cast an address to a pointer to other elements.
as_u8, as_i32, as_f32, as_addresses = _viewer(U8), _viewer(I32), _viewer(F32), _viewer(Pointer[U8])
as_words = _viewer(int)
as_floats, as_ints, as_bytes = _viewer(Floats), _viewer(Ints), _viewer(Bytes)


@primitive(lambda *_: types.int64, PointerType, PointerType, PointerType)
def call(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`call(routine, first, second)` calls a routine by its address."""
    function = builder.bitcast(arguments[0], ir.FunctionType(WORD, [ADDRESS, ADDRESS]).as_pointer())
    return builder.call(function, arguments[1:])


@primitive(lambda *_: types.int64, types.Type, types.Type)
def folded_product(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`folded_product(a, b)` xors the two halves of their 128-bit product, which depends on every bit of both."""
    wide = ir.IntType(128)
    product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
    return builder.xor(builder.trunc(product, WORD), builder.trunc(builder.lshr(product, wide(64)), WORD))


@primitive(lambda *_: types.int64, PointerType, types.Integer)
def fetch_add(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`fetch_add(counter, number)` adds atomically, and returns the counter's old value."""
    return builder.atomic_rmw("add", builder.bitcast(arguments[0], WORD.as_pointer()), arguments[1], "monotonic")


def _prefetcher(for_writing: bool) -> Any:
    def emit(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
        number = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [ADDRESS, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [arguments[0], number(int(for_writing)), number(3), number(1)])
        return context.get_dummy_value()

    return primitive(nothing, PointerType)(emit)


prefetch = _prefetcher(for_writing=False)
"""`prefetch(address)` starts to load an address into the cache. Any address is harmless."""
prefetch_for_write = _prefetcher(for_writing=True)
"""This is `prefetch` for memory that is about to be written, and that another core may have a copy of."""


@primitive(lambda _: types.int64, PointerType)
def load_acquire(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`load_acquire(pointer)` reads a shared number, and makes visible all writes from before its `store_release`."""
    return builder.load_atomic(builder.bitcast(arguments[0], WORD.as_pointer()), "acquire", 8)


@primitive(nothing, PointerType, types.Integer)
def store_release(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`store_release(pointer, number)` writes a shared number, for another thread's `load_acquire`."""
    builder.store_atomic(arguments[1], builder.bitcast(arguments[0], WORD.as_pointer()), "release", 8)
    return context.get_dummy_value()


@primitive(lambda *_: types.boolean, PointerType, types.Integer, types.Integer)
def compare_exchange(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`compare_exchange(pointer, old, new)` returns whether this thread was the one to change a shared number."""
    place = builder.bitcast(arguments[0], WORD.as_pointer())
    return builder.extract_value(builder.cmpxchg(place, arguments[1], arguments[2], "acquire"), 1)
