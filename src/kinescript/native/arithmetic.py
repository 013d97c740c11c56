"""Python's arithmetic, bit for bit. Where 64 bits cannot hold the answer, or Python would raise, the code bails."""

import math
from collections.abc import Callable

from kinescript.native import symbols, trigonometry
from kinescript.native.code import Code, double
from kinescript.native.failures import ERROR, Unsupported
from kinescript.native.layouts import BOOL, EXACT_INTS, FLOAT, INT, NUMBER, STRING, TAG, TEXT, Fixed, Scalar
from kinescript.native.terms import Atom, Block, Parts, Term, cannot, class_of
from kinescript.runtime.values import INT_MAX, INT_MIN, Tag

LARGE = "its ints grew too large"

MOST_INLINE_SINES = 12
"""Each takes some time to compile."""

ADDITIVE = {"+": "add", "-": "sub", "*": "mul"}
BITWISE = {"&": "and", "|": "or", "^": "xor"}
COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}

C_FUNCTIONS: dict[Callable[..., float], str] = {
    getattr(math, name): name
    for name in "sin cos tan asin acos atan atan2 exp expm1 log log1p log2 log10 cbrt pow fmod sinh cosh tanh".split()  # noqa: SIM905
}
"""Python calls these in the C library, so calling them there gives the same bits."""


def atom(term: Term) -> Atom:
    if isinstance(term, Atom):
        return term
    value = term.value if isinstance(term, Fixed) else None
    if type(value) is bool:
        return Atom(BOOL, str(value).lower())
    if type(value) is int and INT_MIN <= value <= INT_MAX:
        return Atom(INT, str(value))
    if type(value) is float:
        return Atom(FLOAT, double(value))
    if isinstance(value, str | Tag) and (number := symbols.number_of(value)) is not None:
        return Atom(TEXT if isinstance(value, str) else TAG, str(number))
    raise cannot(term)


def is_numeric(term: Term) -> bool:
    return class_of(term) in (int, float, bool, NUMBER.cls)


class Arithmetic:
    def __init__(self, code: Code) -> None:
        self.code = code
        self._inline_sines = 0

    def as_int(self, term: Term) -> str:
        number = atom(term)
        if number.layout is NUMBER:
            self.code.guard(number.is_int, ERROR)
            return self.code.op(f"fptosi double {number.value} to i64")
        if number.layout is BOOL:
            return self.code.op(f"zext i1 {number.value} to i64")
        if number.layout is not INT:
            raise Unsupported(ERROR)
        return number.value

    def as_float(self, term: Term, exactly: bool = False) -> str:
        if isinstance(term, Fixed) and type(term.value) is int and (abs(term.value) < EXACT_INTS or not exactly):
            return double(float(term.value))
        number = atom(term)
        if number.layout is FLOAT or number.layout is NUMBER:
            return number.value
        value = self.as_int(number)
        if exactly:
            shifted = self.code.op(f"add i64 {value}, {EXACT_INTS - 1}")
            self.code.guard(self.code.op(f"icmp ult i64 {shifted}, {2 * EXACT_INTS - 1}"), LARGE)
        return self.code.op(f"sitofp i64 {value} to double")

    def widened(self, term: Term, layout: Scalar) -> Atom:
        number = atom(term)
        if number.layout is layout or number.layout == layout:
            return number
        if layout is STRING and number.layout is TEXT:
            return Atom(STRING, number.value)
        if layout is not NUMBER or number.layout not in (INT, FLOAT):
            raise cannot(term)
        return Atom(NUMBER, self.as_float(term, exactly=True), "true" if number.layout is INT else "false")

    def truth(self, term: Term) -> Term:
        """A Fixed bool, or an Atom of BOOL."""
        if isinstance(term, Fixed | Parts):
            return Fixed(bool(term.value if isinstance(term, Fixed) else term.parts))
        if isinstance(term, Block):
            term = Atom(INT, term.length)
        if not is_numeric(term):
            raise cannot(term)
        return term if class_of(term) is bool else self.compare("!=", term, Fixed(0))

    def negation(self, term: Term) -> Term:
        truth = self.truth(term)
        return Fixed(not truth.value) if isinstance(truth, Fixed) else self.binary("^", truth, Fixed(True))

    def binary(self, operator: str, left: Term, right: Term, wrapping: bool = False) -> Term:
        """With `wrapping`, only the result's low bits are wanted, so an int may overflow."""
        if not (is_numeric(left) and is_numeric(right)):
            raise Unsupported("it works on strings")
        code, classes = self.code, {class_of(left), class_of(right)}
        if classes == {bool} and operator in BITWISE:
            return Atom(BOOL, code.op(f"{BITWISE[operator]} i1 {atom(left).value}, {atom(right).value}"))
        if operator in (*BITWISE, "//", "<<", ">>") or (classes <= {int, bool} and operator not in ("/", "**")):
            return Atom(INT, self._of_ints(operator, self.as_int(left), self.as_int(right), wrapping))
        if operator == "**" and float not in classes:
            raise cannot(left)
        a, b = (self.as_float(side, exactly=float not in classes) for side in (left, right))
        result = self._of_floats(operator, a, b)
        if float in classes or operator == "/":
            return Atom(FLOAT, result)
        flags = [atom(side).is_int or "true" for side in (left, right)]
        return self._number(result, code.op(f"and i1 {flags[0]}, {flags[1]}"))

    def _number(self, value: str, is_int: str) -> Atom:
        code = self.code
        is_exact = code.op(f"fcmp olt double {self._size(value)}, {double(float(EXACT_INTS))}")
        code.guard(code.op(f"select i1 {is_int}, i1 {is_exact}, i1 true"), LARGE)
        zero = code.op(f"select i1 {is_int}, double 0.0, double -0.0")  # There is no int -0.
        return Atom(NUMBER, code.op(f"fadd double {value}, {zero}"), is_int)

    def _of_ints(self, operator: str, a: str, b: str, wrapping: bool) -> str:
        code = self.code
        if operator in BITWISE or (wrapping and operator in ADDITIVE):
            return code.op(f"{(BITWISE | ADDITIVE)[operator]} i64 {a}, {b}")
        if operator in ADDITIVE:
            pair = code.call("{i64, i1}", f"llvm.s{ADDITIVE[operator]}.with.overflow.i64", ("i64", a), ("i64", b))
            code.guard(code.op(f"xor i1 {code.op(f'extractvalue {{i64, i1}} {pair}, 1')}, true"), LARGE)
            return code.op(f"extractvalue {{i64, i1}} {pair}, 0")
        if operator in ("<<", ">>"):
            code.guard(code.op(f"icmp ult i64 {b}, 63"), LARGE)
            if operator == ">>":
                return code.op(f"ashr i64 {a}, {b}")
            return self._of_ints("*", a, code.op(f"shl i64 1, {b}"), wrapping)
        code.guard(code.op(f"icmp ne i64 {b}, 0"), ERROR)
        code.guard(code.op(f"icmp ne i64 {a}, {INT_MIN}"), LARGE)
        rest = code.op(f"srem i64 {a}, {b}")
        signs_differ = code.op(f"icmp slt i64 {code.op(f'xor i64 {rest}, {b}')}, 0")
        rounds_down = code.op(f"and i1 {signs_differ}, {code.op(f'icmp ne i64 {rest}, 0')}")
        if operator == "%":
            return code.op(f"add i64 {rest}, {code.op(f'select i1 {rounds_down}, i64 {b}, i64 0')}")
        return code.op(f"sub i64 {code.op(f'sdiv i64 {a}, {b}')}, {code.op(f'zext i1 {rounds_down} to i64')}")

    def _of_floats(self, operator: str, a: str, b: str) -> str:
        code = self.code
        if operator in ADDITIVE:
            return code.op(f"f{ADDITIVE[operator]} double {a}, {b}")
        if operator == "**":
            return self.c_function("pow", a, b)
        code.guard(code.op(f"fcmp une double {b}, 0.0"), ERROR)
        return code.op(f"fdiv double {a}, {b}") if operator == "/" else self._modulo(a, b)

    def _modulo(self, a: str, b: str) -> str:
        """`fmod` is slow. If a - floor(a / b) * b, rounded once, lies in [0, b), it is Python's result."""
        code, result = self.code, self.code.local("d")
        whole = self.intrinsic("floor", code.op(f"fdiv double {a}, {b}"))
        quick = self.intrinsic("fma", code.op(f"fneg double {whole}"), b, a)
        code.store(result, "d", [quick])
        outside = code.op(
            f"or i1 {code.op(f'fcmp ult double {quick}, 0.0')}, {code.op(f'fcmp uge double {quick}, {b}')}"
        )
        with code.when(outside, is_rare=True):
            rest = self.c_function("fmod", a, b)
            signs_differ = code.op(
                f"xor i1 {code.op(f'fcmp olt double {rest}, 0.0')}, {code.op(f'fcmp olt double {b}, 0.0')}"
            )
            moved = code.op(f"select i1 {signs_differ}, double {code.op(f'fadd double {rest}, {b}')}, double {rest}")
            is_zero, zero = code.op(f"fcmp oeq double {rest}, 0.0"), self.intrinsic("copysign", "0.0", b)
            code.store(result, "d", [code.op(f"select i1 {is_zero}, double {zero}, double {moved}")])
        return code.load(result, "d")[0]

    def negative(self, term: Term) -> Term:
        number = atom(term)
        if number.layout not in (FLOAT, NUMBER):
            return self.binary("-", Fixed(0), number)
        flipped = self.code.op(f"fneg double {number.value}")
        return self._number(flipped, number.is_int) if number.is_int else Atom(FLOAT, flipped)

    def absolute(self, term: Term) -> Term:
        number = atom(term)
        if number.layout in (FLOAT, NUMBER):
            return Atom(number.layout, self._size(number.value), number.is_int)
        value = self.as_int(number)
        self.code.guard(self.code.op(f"icmp ne i64 {value}, {INT_MIN}"), LARGE)
        return Atom(INT, self.code.call("i64", "llvm.abs.i64", ("i64", value), ("i1", "false")))

    def compare(self, operator: str, left: Term, right: Term) -> Term:
        code, name = self.code, COMPARISONS[operator]
        classes = {class_of(left), class_of(right)}
        if not (is_numeric(left) and is_numeric(right)):
            is_simple = classes & {str, Tag, type(None)} or is_numeric(left) or is_numeric(right)
            if operator not in ("==", "!=") or not is_simple:
                raise Unsupported("it compares strings or containers")
            if len(classes) == 2:
                return Fixed(operator == "!=")
            if {atom(left).layout, atom(right).layout} not in ({TEXT}, {TAG}):
                raise Unsupported("it compares strings or containers")
            return Atom(BOOL, code.op(f"icmp {name} i64 {atom(left).value}, {atom(right).value}"))
        if classes <= {int, bool}:
            signed = "" if operator in ("==", "!=") else "s"
            return Atom(BOOL, code.op(f"icmp {signed}{name} i64 {self.as_int(left)}, {self.as_int(right)}"))
        a, b = (self.as_float(side, exactly=not isinstance(side, Fixed)) for side in (left, right))
        if any(
            isinstance(side, Fixed) and type(side.value) is int and abs(side.value) >= EXACT_INTS
            for side in (left, right)
        ):
            code.guard(code.op(f"fcmp une double {a}, {b}"), LARGE)  # Rounding the int can only have made a tie.
        return Atom(BOOL, code.op(f"fcmp {'u' if operator == '!=' else 'o'}{name} double {a}, {b}"))

    def to_int(self, term: Term, rounding: str) -> Term:
        """`rounding` is "trunc", "floor" or "ceil"."""
        if class_of(term) in (int, bool):
            return Atom(INT, self.as_int(term))
        whole = self.intrinsic(rounding, self.as_float(term))
        self.code.guard(self.code.op(f"fcmp olt double {self._size(whole)}, {double(2.0**63)}"), LARGE)
        return Atom(INT, self.code.op(f"fptosi double {whole} to i64"))

    def intrinsic(self, name: str, *values: str) -> str:
        return self.code.call("double", f"llvm.{name}.f64", *(("double", value) for value in values))

    def c_function(self, name: str, *values: str) -> str:
        if name in ("sin", "cos") and self._inline_sines < MOST_INLINE_SINES and trigonometry.is_available():
            self._inline_sines += 1
            return trigonometry.sine_or_cosine(self.code, name, values[0], lambda: self._library_call(name, *values))
        return self._library_call(name, *values)

    def _library_call(self, name: str, *values: str) -> str:
        # `nobuiltin` stops LLVM from rewriting, say, pow(x, 0.5) into something that rounds differently.
        attributes = "nobuiltin nounwind willreturn memory(none)"
        return self.checked(self.code.call("double", name, *(("double", v) for v in values), attributes=attributes))

    def is_finite(self, value: str) -> str:
        return self.code.op(f"fcmp olt double {self._size(value)}, {double(math.inf)}")

    def checked(self, value: str) -> str:
        self.code.guard(self.is_finite(value), ERROR)
        return value

    def _size(self, value: str) -> str:
        return self.intrinsic("fabs", value)
