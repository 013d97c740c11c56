"""Emits conditional code: `if`, `switch`, `?:`, `&&` and `||`."""

from collections.abc import Callable, Sequence
from functools import partial

from kinescript.compiler.emit import operators
from kinescript.compiler.emit.builder import Operand, join_kinds
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.variables import bind
from kinescript.runtime.values.operators import has_tag
from kinescript.syntax import tree

MAX_ELSE_DEPTH = 4
"""A longer chain of arms is emitted flat, so that it stays within Python's limit on nesting."""


Arm = tuple[Callable[[], Operand], Callable[[], None]]
"""A function that emits a test, and one that emits what to do if the test holds."""


def emit_condition(emitter: Emitter, node: tree.Expression) -> Operand:
    return operators.condition(emitter.out, emitter.expression(node), node.span)


def emit_conditional(emitter: Emitter, node: tree.Conditional, side: Callable[[tree.Expression], Operand]) -> Operand:
    """Emit `?:`, with `side` to emit each of its two results."""
    test = emit_condition(emitter, node.condition)
    result = emitter.out.temporary()
    with emitter.out.compound(f"if {test.code}") as line:
        emitter.out.assign(result, then := side(node.then))
    with emitter.out.into(line.otherwise):
        emitter.out.assign(result, otherwise := side(node.otherwise))
    return Operand(result, join_kinds(then.kind, otherwise.kind))


def emit_logic(emitter: Emitter, node: tree.OperatorChain) -> Operand:
    result = emitter.out.compute(emit_condition(emitter, node.operands[0]).code, bool)
    undecided = f"if {result.code}" if node.operators[0].text == "&&" else f"if not {result.code}"
    for operand in node.operands[1:]:
        with emitter.out.compound(undecided):
            emitter.out.assign(result.code, emit_condition(emitter, operand))
    return result


def emit_if(emitter: Emitter, node: tree.If) -> None:
    arms = [(partial(emit_condition, emitter, b.condition), partial(emitter.statement, b.body)) for b in node.branches]
    _first_match(emitter, arms, node.otherwise)


def _first_match(emitter: Emitter, arms: Sequence[Arm], otherwise: tree.Block | None) -> None:
    """Emit code that runs the first arm whose test holds, or else `otherwise`."""
    out = emitter.out
    if len(arms) > MAX_ELSE_DEPTH:
        undecided = out.variable()
        out.emit(f"{undecided} = True")
        for test, action in arms:
            with out.compound(f"if {undecided}"), out.compound(f"if {test().code}"):
                out.emit(f"{undecided} = False")
                action()
        if otherwise:
            with out.compound(f"if {undecided}"):
                emitter.statement(otherwise)
    elif arms:
        test, action = arms[0]
        with out.compound(f"if {test().code}") as line:
            action()
        with out.into(line.otherwise):
            _first_match(emitter, arms[1:], otherwise)
    elif otherwise:
        emitter.statement(otherwise)


def emit_switch(emitter: Emitter, node: tree.Switch) -> None:
    value = emitter.expression(node.value)
    subject = Operand(emitter.out.variable(), value.kind)
    emitter.out.assign(subject.code, value)
    arms = [(partial(_matches, emitter, subject, case), partial(_case, emitter, subject, case)) for case in node.cases]
    _first_match(emitter, arms, node.default)


def _matches(emitter: Emitter, subject: Operand, case: tree.Case) -> Operand:
    out, first = emitter.out, case.patterns[0]
    if case.bindings and isinstance(first, tree.TagLiteral):
        return out.compute(out.apply(has_tag, subject, out.constant(first.name), str(len(case.bindings))), bool)
    found = out.compute(operators.equal(out, subject, emitter.expression(first), first.span).code, bool)
    for pattern in case.patterns[1:]:
        with out.compound(f"if not {found.code}"):
            out.assign(found.code, operators.equal(out, subject, emitter.expression(pattern), pattern.span))
    return found


def _case(emitter: Emitter, subject: Operand, case: tree.Case) -> None:
    for position, word in enumerate(case.bindings):
        bind(emitter, emitter.analysis.symbols[word], Operand(f"{subject.code}.payload[{position}]"))
    emitter.statement(case.body)
