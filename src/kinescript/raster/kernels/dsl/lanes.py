"""SIMD vectors of 16 lanes, as Numba types and primitives.

LLVM maps them to whatever registers the processor has, so no loop depends on auto-vectorisation. A scalar that meets a
vector is broadcast. Each operation rounds as IEEE 754 says, so pixels do not depend on the processor, unless it is too
old to have a fused multiply-add.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple

from kinescript.machine.llvm import processor
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.dsl.pointers import PointerType, VectorType, nothing, primitive, same, value_type

FLOATS, INTS, BYTES, MASK = (VectorType(kind) for kind in (types.float32, types.int32, types.uint8, types.boolean))
_INDEX = ir.IntType(32)


def _indices(values: Any) -> Any:
    return ir.Constant(ir.VectorType(_INDEX, LANES), list(values))


def _common(*given: Any) -> Any:
    """Return the type in which a mix of vectors and scalars is computed."""
    for kind in given:
        if isinstance(kind, VectorType):
            return kind
    return types.float64 if any(isinstance(kind, types.Float) for kind in given) else types.int64


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if not isinstance(wanted, VectorType) or isinstance(given, VectorType):
        return context.cast(builder, value, given, wanted)
    blank = context.get_value_type(wanted)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, given, wanted.element), _INDEX(0))
    return builder.shuffle_vector(first, blank, _indices([0] * LANES))


def _operands(context: Any, builder: Any, given: Any, values: Any) -> list[Any]:
    return [_convert(context, builder, value, kind, _common(*given)) for value, kind in zip(values, given, strict=True)]


def _is_float(value: Any) -> bool:
    return not isinstance(getattr(value.type, "element", value.type), ir.IntType)


def _compare(builder: Any, sign: str, left: Any, right: Any) -> Any:
    if not _is_float(left):
        return builder.icmp_signed(sign, left, right)
    return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, left, right)


def _llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    function_type = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}"), arguments)


def _operator(functions: list[Any], result: Callable[..., Any], emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
        return emit(builder, *_operands(context, builder, sig.args, arguments))

    for function in functions:
        for accepts in ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)):
            primitive(result, *accepts, of=function)(lower)


def _arithmetic(name: str, for_floats: str, for_ints: str) -> None:
    functions = [getattr(operator, name), getattr(operator, "i" + name.rstrip("_"))]
    _operator(
        functions, _common, lambda builder, a, b: getattr(builder, for_floats if _is_float(a) else for_ints)(a, b)
    )


def _comparison(function: Any, sign: str) -> None:
    _operator([function], lambda *_: MASK, lambda builder, a, b: _compare(builder, sign, a, b))


_arithmetic("add", "fadd", "add")
_arithmetic("sub", "fsub", "sub")
_arithmetic("mul", "fmul", "mul")
_arithmetic("truediv", "fdiv", "")
_arithmetic("and_", "", "and_")
_arithmetic("or_", "", "or_")
_arithmetic("lshift", "", "shl")
_arithmetic("rshift", "", "lshr")
_comparison(operator.lt, "<")
_comparison(operator.le, "<=")
_comparison(operator.gt, ">")
_comparison(operator.ge, ">=")
_comparison(operator.eq, "==")
_comparison(operator.ne, "!=")


def _float_function(name: str, of: Any = None) -> Any:
    def emit(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
        suffix = f"v{LANES}f32" if sig.args[0] == FLOATS else "f64"
        return _llvm(builder, f"{name}.{suffix}", arguments[0].type, arguments[0])

    return primitive(same, VectorType if of else types.Type, of=of)(emit)


_float_function("fabs", of=abs)
primitive(same, VectorType, of=operator.neg)(lambda context, builder, sig, given: builder.fneg(given[0]))
sqrt = _float_function("sqrt")
floor = _float_function("floor")


is_portable = False
"""Whether kernels are compiled for WebAssembly, and not for this processor. It must be set before the first is."""


def _has(feature: str) -> bool:
    return feature == "-fma" if is_portable else feature in processor()[1].split(",")


@primitive(lambda *_: FLOATS, types.Type, types.Type, types.Type)
def fma(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`fma(a, b, c)` is `a * b + c`, rounded once."""
    a, b, c = (_convert(context, builder, *pair, FLOATS) for pair in zip(arguments, sig.args, strict=True))
    return builder.fadd(builder.fmul(a, b), c) if _has("-fma") else _llvm(builder, f"fma.v{LANES}f32", a.type, a, b, c)


def _pick(builder: Any, sign: str, value: Any, bound: Any) -> Any:
    return builder.select(_compare(builder, sign, value, bound), value, bound)


@primitive(_common, types.Type, types.Type)
def minimum(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`minimum(a, b)` takes scalars or vectors. If either is NaN, it returns `b`."""
    return _pick(builder, "<", *_operands(context, builder, sig.args, arguments))


@primitive(_common, types.Type, types.Type)
def maximum(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`maximum(a, b)` takes scalars or vectors. If either is NaN, it returns `b`."""
    return _pick(builder, ">", *_operands(context, builder, sig.args, arguments))


@primitive(_common, types.Type, types.Type, types.Type)
def clamp(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`clamp(value, low, high)` returns `low` for NaN, so its result is always safe to use as an index."""
    value, low, high = _operands(context, builder, sig.args, arguments)
    return _pick(builder, "<", _pick(builder, ">", value, low), high)


@primitive(_common, types.Type)
def saturate(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`saturate(value)` is `clamp(value, 0.0, 1.0)`."""
    zero, one = (_convert(context, builder, ir.DoubleType()(bound), types.float64, sig.args[0]) for bound in (0, 1))
    return _pick(builder, "<", _pick(builder, ">", arguments[0], zero), one)


@primitive(lambda _, *choices: _common(*choices), types.Type, types.Type, types.Type)
def where(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`where(condition, a, b)` selects lane by lane, without a branch."""
    return builder.select(arguments[0], *_operands(context, builder, sig.args[1:], arguments[1:]))


@primitive(lambda number: FLOATS if isinstance(number, types.Float) else INTS, types.Number)
def splat(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`splat(number)` puts a number in every lane."""
    return _convert(context, builder, arguments[0], sig.args[0], sig.return_type)


@primitive(lambda: FLOATS)
def iota(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`iota()` is the vector 0.0, 1.0, 2.0 and so on."""
    return context.get_value_type(FLOATS)([float(lane) for lane in range(LANES)])


@primitive(lambda _: FLOATS, VectorType)
def to_floats(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    convert = builder.sitofp if sig.args[0] == INTS else builder.uitofp
    return convert(arguments[0], context.get_value_type(FLOATS))


@primitive(lambda _: INTS, VectorType)
def to_ints(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`to_ints(floats)` truncates towards zero."""
    return builder.fptosi(arguments[0], context.get_value_type(INTS))


@primitive(lambda given: INTS if given == FLOATS else types.int64, types.Type)
def bits_of(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`bits_of(value)` reinterprets a float, or a vector of them, as integers."""
    return builder.bitcast(arguments[0], context.get_value_type(sig.return_type))


@primitive(lambda _: types.boolean, VectorType)
def all_lanes(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return _llvm(builder, f"vector.reduce.and.v{LANES}i1", ir.IntType(1), arguments[0])


@primitive(lambda _: types.int64, VectorType)
def movemask(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`movemask(condition)` has a bit set for each lane in which the condition holds."""
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), ir.IntType(64))


@primitive(same, types.Integer)
def lowest_bit(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`lowest_bit(number)` is the index of the lowest set bit. The number must not be 0."""
    return builder.cttz(arguments[0], ir.IntType(1)(1))


@primitive(same, types.Integer)
def highest_bit(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`highest_bit(number)` is the index of the highest set bit. The number must not be 0."""
    return builder.sub(arguments[0].type(63), builder.ctlz(arguments[0], ir.IntType(1)(1)))


@primitive(lambda _: types.float64, VectorType)
def reduce_add(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    value, half = arguments[0], LANES // 2
    while half:
        value = builder.fadd(value, builder.shuffle_vector(value, value, _indices(i ^ half for i in range(LANES))))
        half //= 2
    return builder.fpext(builder.extract_element(value, _INDEX(0)), ir.DoubleType())


@primitive(same, VectorType)
def popcount(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    return _llvm(builder, f"ctpop.v{LANES}i32", arguments[0].type, arguments[0])


def _gather(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    elements = builder.bitcast(arguments[0], _INDEX.as_pointer())
    result = context.get_value_type(INTS)(ir.Undefined)
    for lane in map(_INDEX, range(LANES)):
        element = builder.load(builder.gep(elements, [builder.extract_element(arguments[1], lane)]))
        result = builder.insert_element(result, element, lane)
    return result


gather = primitive(lambda *_: INTS, PointerType, VectorType)(_gather)
"""`gather(pointer, indices)` reads a 32-bit element for each lane."""


@primitive(lambda *_: UniTuple(INTS, 2), PointerType, VectorType)
def gather_pairs(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`gather_pairs(pointer, indices)` gathers at the indices and at the indices plus 1, with one read a lane."""
    elements, word = builder.bitcast(arguments[0], _INDEX.as_pointer()), ir.IntType(64)
    pairs = ir.VectorType(word, LANES)(ir.Undefined)
    for lane in map(_INDEX, range(LANES)):
        place = builder.gep(elements, [builder.extract_element(arguments[1], lane)])
        pairs = builder.insert_element(pairs, builder.load(builder.bitcast(place, word.as_pointer()), align=4), lane)
    both = builder.bitcast(pairs, ir.VectorType(_INDEX, 2 * LANES))
    halves = [builder.shuffle_vector(both, both, _indices(range(first, 2 * LANES, 2))) for first in (0, 1)]
    return context.make_tuple(builder, sig.return_type, halves)


@primitive(lambda *_: INTS, PointerType, VectorType)
def gather_near(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """This is `gather` for indices under 32, all of them readable. LLVM misses AVX-512's instruction for it."""
    if not _has("+avx512f"):
        return _gather(context, builder, sig, arguments)
    vectors = builder.bitcast(arguments[0], arguments[1].type.as_pointer())
    low, high = (builder.load(builder.gep(vectors, [_INDEX(half)]), align=1) for half in (0, 1))
    return _llvm(builder, "x86.avx512.vpermi2var.d.512", low.type, low, arguments[1], high)


def _masked(vector: Any) -> str:
    return f"v{LANES}{'f32' if vector == FLOATS else 'i32'}.p0"


@primitive(lambda pointer, _: value_type(pointer.target), PointerType, VectorType)
def masked_load(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`masked_load(pointer, mask)` returns 0 in the other lanes, and does not touch their memory."""
    vector = context.get_value_type(sig.return_type)
    name = f"masked.load.{_masked(sig.return_type)}"
    return _llvm(builder, name, vector, arguments[0], _INDEX(1), arguments[1], vector(None))


@primitive(nothing, PointerType, VectorType, VectorType)
def masked_store(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`masked_store(pointer, mask, values)` does not touch the other lanes' memory."""
    pointer, mask, values = arguments
    _llvm(builder, f"masked.store.{_masked(sig.args[2])}", ir.VoidType(), values, pointer, _INDEX(1), mask)
    return context.get_dummy_value()


def _rows_at(builder: Any, start: Any, stride: Any) -> list[Any]:
    elements, vector = builder.bitcast(start, _INDEX.as_pointer()), ir.VectorType(_INDEX, LANES)
    offsets = [builder.mul(stride, stride.type(index)) for index in range(LANES)]
    return [builder.bitcast(builder.gep(elements, [offset]), vector.as_pointer()) for offset in offsets]


@primitive(nothing, PointerType, PointerType, types.Integer)
def transpose(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`transpose(vectors, target, stride)` transposes 16 by 16 words, to rows `stride` apart. It can work in place."""
    rows = [builder.load(place, align=1) for place in _rows_at(builder, arguments[0], _INDEX(LANES))]
    # Each round swaps one bit of the row's number with the same bit of the lane's.
    for bit in (1, 2, 4, 8):
        low = _indices(LANES + lane - bit if lane & bit else lane for lane in range(LANES))
        high = _indices(LANES + lane if lane & bit else lane + bit for lane in range(LANES))
        rows = [
            builder.shuffle_vector(rows[index & ~bit], rows[index | bit], high if index & bit else low)
            for index in range(LANES)
        ]
    for row, place in zip(rows, _rows_at(builder, *arguments[1:]), strict=True):
        builder.store(row, place, align=1)
    return context.get_dummy_value()


@primitive(lambda _: BYTES, VectorType)
def to_bytes(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`to_bytes(ints)` keeps the low byte of each lane."""
    return builder.trunc(arguments[0], context.get_value_type(BYTES))
