"""Unrolls a curve's repeats.

Nested repeats multiply, so a short text can stand for billions of commands. The size of the expansion is therefore
computed first, from the tree, and a text that exceeds a limit is refused before any of it is unrolled.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.curves.expressions import Iteration
from kinescript.curves.notation import Node, Repeat, Word, read

MAX_COMMANDS = 1_000_000
MAX_PASSES = 1_000_000
MAX_WORK = 20_000_000
"""This caps words, operands and passes together, since long expressions could make a million passes last for days."""

LARGEST = 1e100
"""No number in a curve may be larger than this, so that the solver's sums and products cannot overflow."""


@dataclass(slots=True)
class _Size:
    commands: int = 0
    passes: int = 0
    work: int = 0

    def add(self, other: "_Size", times: int = 1) -> None:
        self.commands += other.commands * times
        self.passes += other.passes * times
        self.work += other.work * times


@dataclass(slots=True)
class _SizeTree:
    """A sequence of nodes, reduced to the size of its own words and the repeats nested in it."""

    own: _Size
    repeats: list[tuple[Repeat, "_SizeTree"]]
    varies: bool
    """Whether its size can differ between passes."""

    @classmethod
    def of(cls, nodes: list[Node]) -> "_SizeTree":
        sizes = cls(_Size(), [], False)
        for node in nodes:
            if isinstance(node, Word):
                sizes.own.commands += bool(node.letter)
                sizes.own.work += node.expression.size if node.expression else 1
                continue
            body = cls.of(node.body)
            sizes.own.work += node.times.size if node.times else 1 + sum(item.size for item in node.items)
            sizes.repeats.append((node, body))
            sizes.varies |= body.varies or bool(node.times and node.times.varies)
        return sizes


class Expansion:
    """A curve's text, parsed and checked against the limits."""

    def __init__(
        self, text: str, constants: Mapping[str, float] | None = None, seed: int = 0, name: str = "<curve>"
    ) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a curve's text must be a string, not {type(text).__name__}")
        if not isinstance(seed, Integral):
            raise TypeError(f"a curve's seed must be an int, not {type(seed).__name__}")
        self.source: Source = Source(text, name)
        numbers = {key: finite(value, f"the constant `{key}`") for key, value in (constants or {}).items()}
        self._nodes: list[Node] = read(self.source, numbers, int(seed))
        size = _Size()
        self._measure(_SizeTree.of(self._nodes), Iteration(), 1, size, None)
        self.work: int = size.work
        """The number of words, operands and passes that `walk` visits."""

    def walk(self, visit: Callable[[Word, float], None], between: Callable[[], None] = lambda: None) -> None:
        """Call `visit` with each word of the expansion and its value, and `between` at the edges of passes."""

        def unroll(nodes: list[Node], iteration: Iteration) -> None:
            for node in nodes:
                if isinstance(node, Repeat):
                    for inner in self._passes(node, iteration):
                        between()
                        unroll(node.body, inner)
                    between()
                    continue
                value = node.value * node.expression.evaluate(iteration) if node.expression else node.value
                self.check_size(node, value)
                visit(node, value)

        unroll(self._nodes, Iteration())

    def __str__(self) -> str:
        writer = _Writer(self.source.text)
        self.walk(writer.write, writer.separate)
        return "".join(writer.pieces).lstrip(", ")

    def check_size(self, word: Word, value: float) -> None:
        if abs(value) > LARGEST:
            raise self.error(word, "this number is too large", f"a curve's numbers lie within ±{LARGEST:g}")

    def error(self, node: Node, message: str, hint: str | None = None) -> ScriptError:
        return ScriptError(Span(self.source, node.start, node.end), message, hint)

    def _measure(self, sizes: _SizeTree, iteration: Iteration, times: int, total: _Size, around: Repeat | None) -> None:
        """Add `times` passes over a sequence to the total. Only a size that varies is counted pass by pass."""
        total.add(sizes.own, times)
        self._check(total, around)
        for repeat, body in sizes.repeats:
            count = self._count(repeat, iteration)
            total.add(_Size(passes=count, work=count), times)
            self._check(total, repeat)
            if body.varies:
                for inner in self._passes(repeat, iteration):
                    self._measure(body, inner, times, total, repeat)
            elif count:
                self._measure(body, iteration, times * count, total, repeat)

    def _check(self, size: _Size, repeat: Repeat | None) -> None:
        if size.commands > MAX_COMMANDS:
            excess = f"{MAX_COMMANDS:,} commands"
        elif size.passes > MAX_PASSES:
            excess = f"{MAX_PASSES:,} passes of repeats"
        elif size.work > MAX_WORK:
            excess = f"{MAX_WORK:,} numbers and operands"
        else:
            return
        raise self.error(repeat or self._nodes[-1], f"this curve expands to more than {excess}")

    def _count(self, repeat: Repeat, iteration: Iteration) -> int:
        if repeat.times is None:
            return len(repeat.items)
        value = repeat.times.evaluate(iteration)
        count = round(value)
        if count < 0 or abs(value - count) > 1e-9:
            span = Span(self.source, repeat.times.start, repeat.times.end)
            hint = "round it with `floor(…)`" if value > 0 else None
            raise ScriptError(span, f"a repeat's count must be a whole number, 0 or more, not {shortest(value)}", hint)
        return count

    def _passes(self, repeat: Repeat, iteration: Iteration) -> Iterator[Iteration]:
        for number in range(self._count(repeat, iteration)):
            if repeat.times is None:
                yield Iteration(repeat.items[number].evaluate(iteration), float(number), (*iteration.passes, number))
            else:
                yield Iteration(float(number), iteration.position, (*iteration.passes, number))


class _Writer:
    """Joins words as they were written, with a space between passes and wherever numbers would fuse."""

    def __init__(self, text: str) -> None:
        self.pieces: list[str] = []
        self._text = text
        self._last: Word | None = None

    def separate(self) -> None:
        self._last = None

    def write(self, word: Word, value: float) -> None:
        last, self._last = self._last, word
        text = shortest(value) + "%" * word.percent if word.expression else self._text[word.start : word.end]
        gap = word.gap
        if last is None:
            gap = gap if "," in gap and self.pieces else " "
        elif not (gap or last.letter or word.letter or text[0] in "+-") and (last.expression or word.expression):
            gap = " "
        self.pieces.append(gap + text)


def shortest(value: float) -> str:
    """Format a number in the fewest digits that parse back exactly."""
    return repr(value + 0.0).removesuffix(".0")


def finite(value: object, what: str) -> float:
    """Convert a caller's argument to a finite float. `what` names it in the error."""
    if not isinstance(value, Real):
        raise TypeError(f"{what} must be a number, not {type(value).__name__}")
    if not math.isfinite(value):
        raise ValueError(f"{what} must be finite, not {value}")
    return float(value)
