"""Emits loops, each as a JIT region."""

from collections.abc import Iterator
from contextlib import contextmanager

from kinescript.base.diagnostics import Fault, Span
from kinescript.compiler.emit.arguments import convert
from kinescript.compiler.emit.branches import emit_condition
from kinescript.compiler.emit.builder import ANY, EmittedLine, Operand, listed
from kinescript.compiler.emit.emitter import Access, Emitter, IdentityScope
from kinescript.compiler.emit.regions import jit_region
from kinescript.compiler.emit.variables import access_during, declare, forget_ownership
from kinescript.runtime.values.model import Array
from kinescript.runtime.values.operators import count_passes, fresh_key, range_bound
from kinescript.syntax import tree


def emit_while(emitter: Emitter, node: tree.While) -> None:
    out = emitter.out
    with jit_region(emitter, node, _header(node), "loop"):
        passes = out.variable()
        out.emit(f"{passes} = -1")
        with out.compound("while True"):
            out.emit(f"{passes} += 1")
            with _iteration(emitter, node, passes):
                out.emit(f"if not {emit_condition(emitter, node.condition).code}: break")
                out.emit(f"if {passes} >= budget.limits.loop: budget.too_many_passes(None)", _header(node))
                emitter.statement(node.body)


def emit_for(emitter: Emitter, node: tree.For) -> None:
    out = emitter.out
    is_range = isinstance(node.over, tree.Range)
    operands = _range(emitter, node.over) if isinstance(node.over, tree.Range) else [_array(emitter, node, node.over)]
    over = f"range({listed(*operands)})" if is_range else operands[0]
    with jit_region(emitter, node, _header(node), "loop", operands):
        index = declare(emitter, emitter.analysis.symbols[node.index], int) if node.index else out.variable()
        symbol = emitter.analysis.symbols[node.element]
        element = declare(emitter, symbol, int if is_range else ANY)
        seen = out.variable()
        if node.key:
            out.emit(f"{seen} = set()")
        with out.compound(f"for {index}, {element} in enumerate({over})") as header:
            forget_ownership(emitter, symbol)
            number = index
            if node.key:
                key = emitter.expression(node.key)
                number = out.compute(out.apply(fresh_key, "budget", seen, key), int, node.key.span).code
            with _iteration(emitter, node, number) as scope:
                emitter.statement(node.body)
        if not node.index and (node.key or not scope.is_used):
            header.text = f"for {element} in {over}:"  # The index turned out to be unused.


def _pinned(emitter: Emitter, operand: Operand) -> str:
    """Return a name or a literal for an operand, which the loop's body cannot change."""
    if operand.value is not ...:
        return operand.code
    name = emitter.out.variable()
    emitter.out.assign(name, operand)
    return name


def _array(emitter: Emitter, node: tree.For, over: tree.Expression) -> str:
    array = emitter.expression(over, access_during(emitter, over, node.body, Access.BORROW))
    try:
        array = convert(emitter.out, array, Array, "what a `for` goes over", over.span)
    except Fault as fault:
        hints: dict[type, str] = {str: 'split it first: `string::split(s, "")`', dict: "go over `record::keys(r)`"}
        emitter.report(Fault(fault.message, hints.get(array.kind, "count with a range: `for i in 0..10`")), over.span)
    return _pinned(emitter, array)


def _range(emitter: Emitter, node: tree.Range) -> list[str]:
    """Emit the checks of a range, and return the arguments for Python's `range`."""
    out = emitter.out
    start, end = _bound(emitter, node.start), _bound(emitter, node.end)
    if node.step or node.inclusive:
        step = _bound(emitter, node.step) if node.step else "1"
        passes = out.apply(count_passes, "budget", start, end, step, str(node.inclusive))
        end = _pinned(emitter, out.compute(f"{start} + {passes} * {step}", int, node.span))
        return [start, end, step]
    out.emit(f"if {end} - {start} > budget.limits.loop: budget.too_many_passes({end} - {start})", node.span)
    return [start, end]


def _bound(emitter: Emitter, node: tree.Expression) -> str:
    value = emitter.expression(node)
    name = _pinned(emitter, value)
    if value.kind is not int:
        emitter.out.emit(f"if type({name}) is not int: {emitter.out.apply(range_bound, name)}", node.span)
    return name


@contextmanager
def _iteration(emitter: Emitter, node: tree.For | tree.While, number: str) -> Iterator[IdentityScope]:
    """Enclose a loop's body, which costs a step and has an identity scope of its own, numbered by `number`."""
    out = emitter.out
    block, position, first_line = out.block, len(out.block), out.line_count
    scope = IdentityScope(out.variable())
    emitter.frame.scopes.append(scope)
    out.unpaid_work = 0
    yield scope
    emitter.frame.scopes.pop()
    opening: list[EmittedLine] = []
    with out.into(opening):
        emitter.charge(out.line_count - first_line, _header(node))
        if scope.is_used:
            emitter.open_scope(scope, f"{emitter.identity(node)} + {number}")
    block[position:position] = opening


def _header(node: tree.For | tree.While) -> Span:
    return node.span._replace(end=(node.over if isinstance(node, tree.For) else node.condition).span.end)
