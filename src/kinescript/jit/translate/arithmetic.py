"""Emits Python's arithmetic, bit for bit. The code bails out where Python would raise or 64 bits would overflow.

A NUMBER may be an int or a float. It is computed as a float, with a guard that an int stays small enough to be exact.
"""

import math

from kinescript.jit.errors import ERROR, Unsupported
from kinescript.jit.llvm.builder import IRBuilder, double
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import (
    BOOL,
    EXACT_INTS,
    FLOAT,
    INT,
    NUMBER,
    STRING,
    SYMBOL,
    TAG,
    Constant,
    ScalarLayout,
)
from kinescript.jit.types.values import AbstractValue, Aggregate, ArrayRef, Scalar, class_of, unsupported
from kinescript.runtime.values.model import INT_MAX, INT_MIN, Tag

OVERFLOW = "its ints grew too large"


ADDITIVE = {"+": "add", "-": "sub", "*": "mul"}
BITWISE = {"&": "and", "|": "or", "^": "xor"}
COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def as_scalar(operand: AbstractValue) -> Scalar:
    """Return a scalar as it is, or a constant as a scalar whose SSA value is a literal."""
    if isinstance(operand, Scalar):
        return operand
    value = operand.value if isinstance(operand, Constant) else None
    if type(value) is bool:
        return Scalar(BOOL, str(value).lower())
    if type(value) is int and INT_MIN <= value <= INT_MAX:
        return Scalar(INT, str(value))
    if type(value) is float:
        return Scalar(FLOAT, double(value))
    if isinstance(value, str | Tag) and (number := symbols.number_of(value)) is not None:
        return Scalar(SYMBOL if isinstance(value, str) else TAG, str(number))
    raise unsupported(operand)


def is_numeric(value: AbstractValue) -> bool:
    return class_of(value) in (int, float, bool, NUMBER.cls)


class Arithmetic:
    """Operations on numbers. Methods that take or return a `str` work on bare SSA values."""

    def __init__(self, ir: IRBuilder) -> None:
        self.ir = ir

    def as_int(self, value: AbstractValue) -> str:
        """Return a value as an i64. A NUMBER is guarded to be an int."""
        number = as_scalar(value)
        if number.layout is NUMBER:
            self.ir.guard(number.is_int, ERROR)
            return self.ir.op(f"fptosi double {number.value} to i64")
        if number.layout is BOOL:
            return self.ir.op(f"zext i1 {number.value} to i64")
        if number.layout is not INT:
            raise Unsupported(ERROR)
        return number.value

    def as_float(self, operand: AbstractValue, exactly: bool = False) -> str:
        """Return a value as a double. With `exactly`, an int is guarded to need no rounding."""
        literal = operand.value if isinstance(operand, Constant) else None
        if type(literal) is int and (abs(literal) < EXACT_INTS or not exactly):
            return double(float(literal))
        number = as_scalar(operand)
        if number.layout is FLOAT or number.layout is NUMBER:
            return number.value
        value = self.as_int(number)
        if exactly:
            shifted = self.ir.op(f"add i64 {value}, {EXACT_INTS - 1}")
            self.ir.guard(self.ir.op(f"icmp ult i64 {shifted}, {2 * EXACT_INTS - 1}"), OVERFLOW)
        return self.ir.op(f"sitofp i64 {value} to double")

    def widen(self, value: AbstractValue, layout: ScalarLayout) -> Scalar:
        """Convert a scalar to a scalar layout that holds it."""
        number = as_scalar(value)
        if number.layout is layout or number.layout == layout:
            return number
        if layout is STRING and number.layout is SYMBOL:
            return Scalar(STRING, number.value)
        if layout is not NUMBER or number.layout not in (INT, FLOAT):
            raise unsupported(value)
        return Scalar(NUMBER, self.as_float(value, exactly=True), "true" if number.layout is INT else "false")

    def truth(self, value: AbstractValue) -> AbstractValue:
        """Translate `bool(value)`. The result is a constant or a scalar of BOOL."""
        if isinstance(value, Constant | Aggregate):
            return Constant(bool(value.value if isinstance(value, Constant) else value.parts))
        if isinstance(value, ArrayRef):
            value = Scalar(INT, value.length)
        if not is_numeric(value):
            raise unsupported(value)
        return value if class_of(value) is bool else self.compare("!=", value, Constant(0))

    def logical_not(self, value: AbstractValue) -> AbstractValue:
        truth = self.truth(value)
        return Constant(not truth.value) if isinstance(truth, Constant) else self.binary("^", truth, Constant(True))

    def binary(self, operator: str, left: AbstractValue, right: AbstractValue, wrapping: bool = False) -> AbstractValue:
        """Translate a binary operator. With `wrapping`, only the low bits are wanted, so an int may overflow."""
        if not (is_numeric(left) and is_numeric(right)):
            raise Unsupported("it works on strings")
        ir, classes = self.ir, {class_of(left), class_of(right)}
        if classes == {bool} and operator in BITWISE:
            return Scalar(BOOL, ir.op(f"{BITWISE[operator]} i1 {as_scalar(left).value}, {as_scalar(right).value}"))
        if operator in (*BITWISE, "//", "<<", ">>") or (classes <= {int, bool} and operator not in ("/", "**")):
            return Scalar(INT, self.int_operation(operator, self.as_int(left), self.as_int(right), wrapping))
        if operator == "**" and float not in classes:
            raise unsupported(left)
        a, b = (self.as_float(side, exactly=float not in classes) for side in (left, right))
        result = self._float_operation(operator, a, b)
        if float in classes or operator == "/":
            return Scalar(FLOAT, result)
        flags = [as_scalar(side).is_int or "true" for side in (left, right)]
        return self._number(result, ir.op(f"and i1 {flags[0]}, {flags[1]}"))

    def _number(self, value: str, is_int: str) -> Scalar:
        """Make a NUMBER from the result of a float operation."""
        ir = self.ir
        is_exact = ir.op(f"fcmp olt double {self._fabs(value)}, {double(float(EXACT_INTS))}")
        ir.guard(ir.op(f"select i1 {is_int}, i1 {is_exact}, i1 true"), OVERFLOW)
        zero = ir.op(f"select i1 {is_int}, double 0.0, double -0.0")  # Adding 0.0 clears an int's -0.
        return Scalar(NUMBER, ir.op(f"fadd double {value}, {zero}"), is_int)

    def int_operation(self, operator: str, a: str, b: str, wrapping: bool) -> str:
        """Apply an operator to two i64s. Division rounds down, as in Python."""
        ir = self.ir
        if operator in BITWISE or (wrapping and operator in ADDITIVE):
            return ir.op(f"{(BITWISE | ADDITIVE)[operator]} i64 {a}, {b}")
        if operator in ADDITIVE:
            pair = ir.call("{i64, i1}", f"llvm.s{ADDITIVE[operator]}.with.overflow.i64", ("i64", a), ("i64", b))
            ir.guard(ir.op(f"xor i1 {ir.op(f'extractvalue {{i64, i1}} {pair}, 1')}, true"), OVERFLOW)
            return ir.op(f"extractvalue {{i64, i1}} {pair}, 0")
        if operator in ("<<", ">>"):
            ir.guard(ir.op(f"icmp ult i64 {b}, 63"), OVERFLOW)
            if operator == ">>":
                return ir.op(f"ashr i64 {a}, {b}")
            return self.int_operation("*", a, ir.op(f"shl i64 1, {b}"), wrapping)
        ir.guard(ir.op(f"icmp ne i64 {b}, 0"), ERROR)
        ir.guard(ir.op(f"icmp ne i64 {a}, {INT_MIN}"), OVERFLOW)
        rest = ir.op(f"srem i64 {a}, {b}")
        signs_differ = ir.op(f"icmp slt i64 {ir.op(f'xor i64 {rest}, {b}')}, 0")
        rounds_down = ir.op(f"and i1 {signs_differ}, {ir.op(f'icmp ne i64 {rest}, 0')}")
        if operator == "%":
            return ir.op(f"add i64 {rest}, {ir.op(f'select i1 {rounds_down}, i64 {b}, i64 0')}")
        return ir.op(f"sub i64 {ir.op(f'sdiv i64 {a}, {b}')}, {ir.op(f'zext i1 {rounds_down} to i64')}")

    def _float_operation(self, operator: str, a: str, b: str) -> str:
        ir = self.ir
        if operator in ADDITIVE:
            return ir.op(f"f{ADDITIVE[operator]} double {a}, {b}")
        if operator == "**":
            return self.c_function("pow", a, b)
        ir.guard(ir.op(f"fcmp une double {b}, 0.0"), ERROR)
        return ir.op(f"fdiv double {a}, {b}") if operator == "/" else self._modulo(a, b)

    def _modulo(self, a: str, b: str) -> str:
        """Emit Python's `a % b` for floats.

        `fmod` is slow, so it is only the fallback: if a - floor(a / b) * b, rounded once, lies in [0, b), it is the
        result.
        """
        ir, result = self.ir, self.ir.local("d")
        whole = self.intrinsic("floor", ir.op(f"fdiv double {a}, {b}"))
        quick = self.intrinsic("fma", ir.op(f"fneg double {whole}"), b, a)
        ir.store(result, "d", [quick])
        outside = ir.op(f"or i1 {ir.op(f'fcmp ult double {quick}, 0.0')}, {ir.op(f'fcmp uge double {quick}, {b}')}")
        with ir.when(outside, is_rare=True):
            rest = self.c_function("fmod", a, b)
            signs_differ = ir.op(
                f"xor i1 {ir.op(f'fcmp olt double {rest}, 0.0')}, {ir.op(f'fcmp olt double {b}, 0.0')}"
            )
            moved = ir.op(f"select i1 {signs_differ}, double {ir.op(f'fadd double {rest}, {b}')}, double {rest}")
            is_zero, zero = ir.op(f"fcmp oeq double {rest}, 0.0"), self.intrinsic("copysign", "0.0", b)
            ir.store(result, "d", [ir.op(f"select i1 {is_zero}, double {zero}, double {moved}")])
        return ir.load(result, "d")[0]

    def negate(self, value: AbstractValue) -> AbstractValue:
        number = as_scalar(value)
        if number.layout not in (FLOAT, NUMBER):
            return self.binary("-", Constant(0), number)
        flipped = self.ir.op(f"fneg double {number.value}")
        return self._number(flipped, number.is_int) if number.is_int else Scalar(FLOAT, flipped)

    def absolute(self, operand: AbstractValue) -> AbstractValue:
        number = as_scalar(operand)
        if number.layout in (FLOAT, NUMBER):
            return Scalar(number.layout, self._fabs(number.value), number.is_int)
        value = self.as_int(number)
        self.ir.guard(self.ir.op(f"icmp ne i64 {value}, {INT_MIN}"), OVERFLOW)
        return Scalar(INT, self.ir.call("i64", "llvm.abs.i64", ("i64", value), ("i1", "false")))

    def compare(self, operator: str, left: AbstractValue, right: AbstractValue) -> AbstractValue:
        ir, name = self.ir, COMPARISONS[operator]
        classes = {class_of(left), class_of(right)}
        if not (is_numeric(left) and is_numeric(right)):
            is_simple = classes & {str, Tag, type(None)} or is_numeric(left) or is_numeric(right)
            if operator not in ("==", "!=") or not is_simple:
                raise Unsupported("it compares strings or containers")
            if len(classes) == 2:
                return Constant(operator == "!=")
            if {as_scalar(left).layout, as_scalar(right).layout} not in ({SYMBOL}, {TAG}):
                raise Unsupported("it compares strings or containers")
            return Scalar(BOOL, ir.op(f"icmp {name} i64 {as_scalar(left).value}, {as_scalar(right).value}"))
        if classes <= {int, bool}:
            signed = "" if operator in ("==", "!=") else "s"
            return Scalar(BOOL, ir.op(f"icmp {signed}{name} i64 {self.as_int(left)}, {self.as_int(right)}"))
        a, b = (self.as_float(side, exactly=not isinstance(side, Constant)) for side in (left, right))
        literals = [side.value for side in (left, right) if isinstance(side, Constant)]
        if any(type(literal) is int and abs(literal) >= EXACT_INTS for literal in literals):
            ir.guard(ir.op(f"fcmp une double {a}, {b}"), OVERFLOW)  # Rounding the int can only have made a tie.
        return Scalar(BOOL, ir.op(f"fcmp {'u' if operator == '!=' else 'o'}{name} double {a}, {b}"))

    def to_int(self, value: AbstractValue, rounding: str) -> AbstractValue:
        """Round a number to an int. `rounding` is "trunc", "floor" or "ceil"."""
        if class_of(value) in (int, bool):
            return Scalar(INT, self.as_int(value))
        whole = self.intrinsic(rounding, self.as_float(value))
        self.ir.guard(self.ir.op(f"fcmp olt double {self._fabs(whole)}, {double(2.0**63)}"), OVERFLOW)
        return Scalar(INT, self.ir.op(f"fptosi double {whole} to i64"))

    def intrinsic(self, name: str, *values: str) -> str:
        """Call one of LLVM's intrinsics on doubles."""
        return self.ir.call("double", f"llvm.{name}.f64", *(("double", value) for value in values))

    def c_function(self, name: str, *values: str) -> str:
        """Call one of the C library's functions on doubles, and bail out unless the result is finite."""
        # `nobuiltin` stops LLVM from rewriting, say, pow(x, 0.5) into something that rounds differently.
        attributes = "nobuiltin nounwind willreturn memory(none)"
        result = self.ir.call("double", name, *(("double", value) for value in values), attributes=attributes)
        return self.require_finite(result)

    def is_finite(self, value: str) -> str:
        return self.ir.op(f"fcmp olt double {self._fabs(value)}, {double(math.inf)}")

    def require_finite(self, value: str) -> str:
        self.ir.guard(self.is_finite(value), ERROR)
        return value

    def _fabs(self, value: str) -> str:
        return self.intrinsic("fabs", value)
