"""Compiles the arithmetic inside a curve's text to closures, by recursive descent.

This is orx-fcurve's expression language, which differs from Kinescript's: every number is a float, functions take their
arguments in another order, and a pair of underscores can serve as brackets.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from typing import NamedTuple

from kinescript.base.diagnostics import ScriptError, did_you_mean
from kinescript.curves.scanner import DIGITS, Scanner


class Iteration(NamedTuple):
    """The loop variables with which an expression is evaluated."""

    it: float = 0.0
    position: float | None = None
    """The value of `index`, if an enclosing repeat runs over a list."""
    passes: tuple[int, ...] = ()
    """The current pass of each enclosing repeat, outermost first."""


Evaluate = Callable[[Iteration], float]


class Expression(NamedTuple):
    evaluate: Evaluate
    start: int
    end: int
    size: int
    """The number of operands, which measures the cost of evaluating the expression."""
    varies: bool
    """Whether it can differ between passes."""


def _saturate(x: float) -> float:
    return min(max(x, 0.0), 1.0)


def _smoothstep(low: float, high: float, x: float) -> float:
    t = _saturate((x - low) / (high - low))
    return t * t * (3.0 - 2.0 * t)


# Each function is listed with its arity. None stands for one or more arguments.
FUNCTIONS: dict[str, tuple[Callable[..., float], int | None]] = {
    "abs": (abs, 1),
    "acos": (math.acos, 1),
    "asin": (math.asin, 1),
    "atan": (math.atan, 1),
    "atan2": (math.atan2, 2),
    "ceil": (math.ceil, 1),
    "cos": (math.cos, 1),
    "degrees": (math.degrees, 1),
    "exp": (math.exp, 1),
    "floor": (math.floor, 1),
    "length": (math.hypot, None),
    "map": (lambda x0, x1, y0, y1, v: y0 + (y1 - y0) * (v - x0) / (x1 - x0), 5),
    "max": (lambda *values: max(values), None),
    "min": (lambda *values: min(values), None),
    "mix": (lambda a, b, amount: a * (1.0 - amount) + b * amount, 3),
    "mod": (operator.mod, 2),
    "pow": (math.pow, 2),
    "radians": (math.radians, 1),
    "round": (round, 1),
    "saturate": (_saturate, 1),
    "sin": (math.sin, 1),
    "smoothstep": (_smoothstep, 3),
    "sqrt": (math.sqrt, 1),
    "sum": (lambda *values: math.fsum(values), None),
    "tan": (math.tan, 1),
}
SUMS = {"+": operator.add, "-": operator.sub}
PRODUCTS = {"*": operator.mul, "/": operator.truediv, "%": operator.mod}
BRACKETS = {"(": ")", "{": "}", "_": "_"}

NUMBER = re.compile(DIGITS)
NAME = re.compile(r"[^\W\d_]\w*")
NAME_BETWEEN_UNDERSCORES = re.compile(r"[^\W\d_][^\W_]*")
NEXT_ITEM = re.compile(r"(?<=\s)[-+]\S")


class ExpressionReader:
    def __init__(self, scanner: Scanner, constants: Mapping[str, float], seed: int) -> None:
        self._scanner = scanner
        self._constants = {"PI": math.pi, **constants}
        self._seed = seed
        self._in_underscores = False
        self._operands = 0
        self._variables = 0
        self._randoms = 0
        self._uses_of_index: list[list[int]] = []
        """For each open repeat, the offsets of the uses of `index` that no inner list defines."""

    @contextmanager
    def repeat_body(self) -> Iterator[list[int]]:
        """Define `it` for the body of a repeat, and collect the body's uses of `index`."""
        self._uses_of_index.append([])
        yield self._uses_of_index[-1]
        self._uses_of_index.pop()

    def pass_outwards(self, uses_of_index: list[int]) -> None:
        """Leave `index` for an outer repeat to define, or else the constants."""
        if self._uses_of_index:
            self._uses_of_index[-1] += uses_of_index[:1]
        elif uses_of_index and "index" not in self._constants:
            raise self._unknown("index", uses_of_index[0])

    def bracketed(self) -> Expression:
        """Parse one `{…}` or `_…_`."""
        return self._read(self._operand)

    def bare(self, in_list: bool = False) -> Expression:
        """Parse a count or a list item. In a list, `1 -2` is two items and `1 - 2` is one."""
        return self._read(lambda: self._chain(SUMS, in_list))

    def _read(self, read: Callable[[], Evaluate]) -> Expression:
        self._scanner.peek()
        start, operands, variables = self._scanner.position, self._operands, self._variables
        evaluate = read()
        end = start + len(self._scanner.text[start : self._scanner.position].rstrip())
        return Expression(evaluate, start, end, self._operands - operands, self._variables > variables)

    def _chain(self, operators: Mapping[str, Callable[[float, float], float]], in_list: bool = False) -> Evaluate:
        """Parse a run of operators of one precedence. It is evaluated in a loop, so a long sum needs no stack."""
        scanner = self._scanner
        first = self._chain(PRODUCTS) if operators is SUMS else self._signed()
        rest = []
        while (symbol := scanner.peek()) in operators:
            if in_list and NEXT_ITEM.match(scanner.text, scanner.position):
                break
            position = scanner.position
            scanner.position += 1
            apply = self._checked(operators[symbol], symbol, position)
            rest.append((apply, self._chain(PRODUCTS) if operators is SUMS else self._signed()))

        def evaluate(iteration: Iteration) -> float:
            value = first(iteration)
            for apply, operand in rest:
                value = apply(value, operand(iteration))
            return value

        return evaluate if rest else first

    def _signed(self) -> Evaluate:
        negative = False
        while (sign := self._scanner.peek()) in SUMS:
            negative ^= sign == "-"
            self._scanner.position += 1
        operand = self._operand()
        return (lambda iteration: -operand(iteration)) if negative else operand

    def _operand(self) -> Evaluate:
        scanner = self._scanner
        opening, start = scanner.peek(), scanner.position
        self._operands += 1
        if opening in BRACKETS and not (opening == "_" and self._in_underscores):
            outside, self._in_underscores = self._in_underscores, self._in_underscores or opening == "_"
            scanner.position += 1
            with scanner.nested(start):
                inner = self._chain(SUMS)
            scanner.close(BRACKETS[opening], start)
            self._in_underscores = outside
            return inner
        if digits := scanner.match(NUMBER):
            value = self._checked(lambda: float(digits), digits, start)()
            return lambda iteration: value
        name = scanner.match(NAME_BETWEEN_UNDERSCORES if self._in_underscores else NAME)
        if not name:
            raise scanner.unexpected("a number or a name")
        is_function = name in FUNCTIONS or name == "random"
        return self._call(name, start) if is_function and scanner.take("(") else self._name(name, start)

    def _name(self, name: str, start: int) -> Evaluate:
        if name in ("it", "index") and self._uses_of_index:
            self._variables += 1
            if name == "it":
                return lambda iteration: iteration.it
            self._uses_of_index[-1].append(start)
            return lambda iteration: self._constants[name] if iteration.position is None else iteration.position
        if name not in self._constants:
            raise self._unknown(name, start)
        value = self._constants[name]
        return lambda iteration: value

    def _unknown(self, name: str, start: int) -> ScriptError:
        hints = {
            "it": "`it` is defined only inside a repeat, such as `(h1 m{it})[3]`",
            "index": "`index` is defined only in a repeat over a list; in a counted one, use `it`",
            **{function: f"call it: `{function}(…)`" for function in (*FUNCTIONS, "random")},
        }
        hint = hints.get(name) or did_you_mean(name, [*self._constants, *hints])
        return self._scanner.error(start, start + len(name), f"unknown name `{name[:40]}`", hint)

    def _call(self, name: str, start: int) -> Evaluate:
        scanner = self._scanner
        opened_at, arguments = scanner.position - 1, []
        with scanner.nested(opened_at):
            while scanner.peek() != ")":
                arguments.append(self._chain(SUMS))
                if not scanner.take(","):
                    break
        scanner.close(")", opened_at)
        if name == "random":
            if len(arguments) not in (0, 2):
                raise scanner.error(start, scanner.position, "`random` takes no arguments, or two")
            name, arguments = "mix", [*(arguments or (lambda iteration: 0.0, lambda iteration: 1.0)), self._random()]
        function, count = FUNCTIONS[name]
        if not arguments or count not in (None, len(arguments)):
            wanted = "at least 1 argument" if count is None else f"{count} argument{'s' * (count > 1)}"
            raise scanner.error(start, scanner.position, f"`{name}` takes {wanted}, not {len(arguments)}")
        apply = self._checked(function, name, start)
        return lambda iteration: apply(*[argument(iteration) for argument in arguments])

    def _random(self) -> Evaluate:
        """Hash the seed, the call site and the pass, so that measuring and unrolling see the same numbers."""
        self._variables += 1
        self._randoms += 1
        call = (self._seed, self._randoms)
        return lambda iteration: (
            (int.from_bytes(blake2b(repr(call + iteration.passes).encode(), digest_size=8).digest()) >> 11) / 2**53
        )

    def _checked(self, function: Callable[..., float], name: str, start: int) -> Callable[..., float]:
        """Wrap a function so that any result but a finite number raises an error located in the text."""
        scanner = self._scanner

        def apply(*arguments: float) -> float:
            try:
                value = float(function(*arguments))
                if math.isfinite(value):
                    return value
                raise OverflowError
            except ZeroDivisionError:
                message = "division by zero"
            except OverflowError:
                message = "this number is too large"
            except ValueError:
                message = f"`{name}({', '.join(f'{argument:g}' for argument in arguments)})` has no real result"
            raise scanner.error(start, start + len(name), message)

        return apply
