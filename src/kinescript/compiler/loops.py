"""Emits loops."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from kinescript.compiler.arguments import convert
from kinescript.compiler.builder import ANY, Line, Operand
from kinescript.compiler.context import Scope
from kinescript.compiler.expressions import Expressions
from kinescript.compiler.places import Access
from kinescript.diagnostics import Fault, Span
from kinescript.runtime import operators
from kinescript.runtime.values import Array
from kinescript.syntax import tree


class Loops(Expressions, ABC):
    @abstractmethod
    def statement(self, node: tree.Statement) -> None: ...

    def while_loop(self, node: tree.While) -> None:
        out = self.out
        with self.gate(node, _header(node), "loop"):
            passes = out.variable()
            out.emit(f"{passes} = -1", None)
            with out.compound("while True", None):
                out.emit(f"{passes} += 1", None)
                with self._pass(node, passes):
                    out.emit(f"if not {self.condition(node.condition).code}: break", None)
                    out.emit(f"if {passes} >= run.limits.loop: run.too_many_passes(None)", _header(node))
                    self.statement(node.body)

    def for_loop(self, node: tree.For) -> None:
        out = self.out
        over = self._range(node.over) if isinstance(node.over, tree.Range) else self._array(node, node.over)
        with self.gate(node, _header(node), "loop"):
            index = self.declare(self.analysis.symbols[node.index], int) if node.index else out.variable()
            symbol = self.analysis.symbols[node.element]
            element = self.declare(symbol, int if isinstance(node.over, tree.Range) else ANY)
            seen = out.variable()
            if node.key:
                out.emit(f"{seen} = set()", None)
            with out.compound(f"for {index}, {element} in enumerate({over})", None) as header:
                self.forget(symbol)
                number = index
                if node.key:
                    key = self.expression(node.key)
                    number = out.compute(out.apply(operators.fresh_key, "run", seen, key), int, node.key.span).code
                with self._pass(node, number) as scope:
                    self.statement(node.body)
            if not node.index and (node.key or not scope.is_used):
                header.text = f"for {element} in {over}:"

    def _held(self, operand: Operand) -> str:
        """A name or literal that the loop's body cannot change."""
        if operand.value is not ...:
            return operand.code
        name = self.out.variable()
        self.out.emit(f"{name} = {operand.code}", None)
        return name

    def _array(self, node: tree.For, over: tree.Expression) -> str:
        array = self.expression(over, self.access_during(over, node.body, Access.BORROW))
        try:
            array = convert(self.out, array, Array, "what a `for` goes over", over.span)
        except Fault as fault:
            hints: dict[type, str] = {str: 'split it first: `string::split(s, "")`', dict: "go over `record::keys(r)`"}
            self.report(Fault(fault.message, hints.get(array.kind, "count with a range: `for i in 0..10`")), over.span)
        return self._held(array)

    def _range(self, node: tree.Range) -> str:
        out = self.out
        start, end = self._bound(node.start), self._bound(node.end)
        if node.step or node.inclusive:
            step = self._bound(node.step) if node.step else "1"
            passes = out.apply(operators.count_passes, "run", start, end, step, str(node.inclusive))
            end = self._held(out.compute(f"{start} + {passes} * {step}", int, node.span))
            return f"range({start}, {end}, {step})"
        out.emit(f"if {end} - {start} > run.limits.loop: run.too_many_passes({end} - {start})", node.span)
        return f"range({start}, {end})"

    def _bound(self, node: tree.Expression) -> str:
        value = self.expression(node)
        name = self._held(value)
        if value.kind is not int:
            self.out.emit(f"if type({name}) is not int: {self.out.apply(operators.range_bound, name)}", node.span)
        return name

    @contextmanager
    def _pass(self, node: tree.For | tree.While, number: str) -> Iterator[Scope]:
        """The body of a loop: it costs a step, and has an identity scope of its own."""
        out = self.out
        block, position, first_line = out.block, len(out.block), out.line_count
        scope = Scope(out.variable())
        self.frame.scopes.append(scope)
        out.unpaid = 0
        yield scope
        self.frame.scopes.pop()
        opening: list[Line] = []
        with out.into(opening):
            self.charge(out.line_count - first_line, _header(node))
            if scope.is_used:
                self.open_scope(scope, f"{self.identity(node)} + {number}")
        block[position:position] = opening


def _header(node: tree.For | tree.While) -> Span:
    return node.span._replace(end=(node.over if isinstance(node, tree.For) else node.condition).span.end)
