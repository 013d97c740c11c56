"""Translates Python statements."""

import ast
from array import array
from collections.abc import Callable, Hashable
from functools import partial

from kinescript.jit.errors import ERROR, UNKNOWN_CALL, Unsupported
from kinescript.jit.marshal import run_fields
from kinescript.jit.translate.attributes import set_attribute
from kinescript.jit.translate.expressions import binary_operation, evaluate
from kinescript.jit.translate.flow import RESULT, FlowEdge, Unreachable
from kinescript.jit.translate.sources import assigned_names, examined_names
from kinescript.jit.translate.translator import LoopExits, Translator
from kinescript.jit.translate.virtuals import Enumerated, RangeValue, TableRef
from kinescript.jit.types.layouts import INT, MAX_INLINE_LENGTH, Constant
from kinescript.jit.types.values import (
    NONE,
    AbstractValue,
    Aggregate,
    ArrayRef,
    Scalar,
    TaggedUnion,
    constant_value,
    expand,
    is_constant,
    unpack,
    unsupported,
)
from kinescript.runtime.program import SITES


def execute(tr: Translator, body: list[ast.stmt]) -> None:
    """Translate a block. In emitted code, each line's site becomes the place of the bailouts that follow."""
    sites = tr.stack.top.names.get(SITES)
    for node in body:
        if sites is not None and sites[node.lineno].span:
            tr.ir.site = sites[node.lineno]
        _specialise_statement(tr, node)


def _specialise_statement(tr: Translator, node: ast.stmt) -> None:
    """Translate a statement once for each option of the unions that it examines."""
    if TaggedUnion in map(type, tr.flow.variables.values()) and not isinstance(node, ast.While):
        for key in map(tr.stack.local, examined_names(node)):
            if isinstance(union := tr.flow.variables.get(key), TaggedUnion):
                _split(tr, node, key, union)
                return
    _statement(tr, node)


def _split(tr: Translator, node: ast.stmt, key: Hashable, union: TaggedUnion) -> None:
    """Translate a statement for each option of one union. If no path assigns the variable, it gets its union back."""

    def narrowed(option: AbstractValue) -> None:
        tr.flow.variables[key] = option
        _specialise_statement(tr, node)

    edges = tr.flow.split(union, narrowed)
    if [id(edge.variables.get(key)) for edge in edges] == list(map(id, union.options)):
        for edge in edges:
            edge.variables[key] = union
    tr.flow.join(edges)


def _branch(tr: Translator, body: list[ast.stmt]) -> None:
    """Translate one side of an `if`, and drop its dead temporaries so that they need no phis."""
    if len(body) < 2 or not tr.stack.top.listing:
        execute(tr, body)
        return
    before = tr.flow.variables.copy()
    execute(tr, body)
    result = assigned_names(body[-1]) if isinstance(body[-1], ast.Assign) else []
    for key in tr.stack.live_temporaries():
        if tr.flow.variables[key] is not before.get(key) and key.name not in result:
            del tr.flow.variables[key]


def _statement(tr: Translator, node: ast.stmt) -> None:
    match node:
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
            _assign(tr, target, evaluate(tr, value))
        case ast.If():
            tr.flow.branch(evaluate(tr, node.test), partial(_branch, tr, node.body), partial(_branch, tr, node.orelse))
        case ast.Expr():
            evaluate(tr, node.value)
        case ast.AugAssign():
            _assign(tr, node.target, binary_operation(tr, node.op, evaluate(tr, node.target), evaluate(tr, node.value)))
        case ast.Return():
            result = evaluate(tr, node.value) if node.value else NONE
            tr.flow.variables[RESULT] = result
            _leave_to(tr, tr.stack.top.returns)
        case ast.For(orelse=[]):
            _for(tr, node)
        case ast.While(orelse=[]):
            _loop(tr, node, [], partial(evaluate, tr, node.test), lambda: None)
        case ast.Break():
            _leave_to(tr, tr.loops[-1].breaks)
        case ast.Continue():
            _leave_to(tr, tr.loops[-1].continues)
        case ast.Raise():
            raise Unsupported(ERROR)
        case ast.Try(orelse=[], finalbody=[]):
            execute(tr, node.body)  # Anything that the handlers would catch is a bailout.
        case ast.Pass():
            pass
        case _:
            raise Unsupported(UNKNOWN_CALL)


def _leave_to(tr: Translator, edges: list[FlowEdge]) -> None:
    edges.append(tr.flow.edge())
    raise Unreachable


def _assign(tr: Translator, target: ast.expr, value: AbstractValue) -> None:
    match target:
        case ast.Name():
            tr.flow.variables[tr.stack.local(target.id)] = value
        case ast.Tuple() if isinstance(value, TaggedUnion):
            tr.flow.join(tr.flow.split(value, partial(_assign, tr, target)))
        case ast.Tuple() if len(parts := unpack(value)) == len(target.elts):
            for inner, part in zip(target.elts, parts, strict=True):
                _assign(tr, inner, part)
        case ast.Attribute():
            set_attribute(tr, evaluate(tr, target.value), target.attr, value)
        case ast.Subscript():
            container, key = evaluate(tr, target.value), evaluate(tr, target.slice)
            if isinstance(container, TableRef):
                tr.tables.write(container.field, key, value)
            elif isinstance(container, ArrayRef) and container.layout.cls is array:
                tr.memory.overwrite(container, key, value)  # Only the run's visit counter is written like this.
            else:
                raise unsupported(container)
        case _:
            raise unsupported(value)


def _for(tr: Translator, node: ast.For) -> None:
    over = evaluate(tr, node.iter)
    is_counted = isinstance(over, Enumerated)
    over = over.items if isinstance(over, Enumerated) else over

    def assign(index: AbstractValue, item: AbstractValue) -> None:
        _assign(tr, node.target, Aggregate(tuple, [index, item]) if is_counted else item)

    if (items := _to_unroll(tr, over)) is not None:
        _unroll(tr, node, items, assign)
        return
    count, item_at = _iteration_space(tr, over)
    counter = tr.stack.local(f"counter of line {node.lineno}")
    tr.flow.variables[counter] = Constant(0)

    def begin_iteration() -> None:
        index = tr.flow.variables[counter]
        assign(index, item_at(index))
        tr.flow.variables[counter] = Scalar(INT, tr.ir.op(f"add nsw i64 {tr.math.as_int(index)}, 1"))

    _loop(tr, node, [counter], lambda: tr.math.compare("<", tr.flow.variables[counter], count), begin_iteration)
    tr.flow.variables.pop(counter, None)


def _to_unroll(tr: Translator, over: AbstractValue) -> list[AbstractValue] | None:
    """Return the items of a loop that should be unrolled, or None.

    A built-in's short loops are unrolled. A script's loop may have a long body, so it is unrolled only over a few
    items.
    """
    is_script = tr.stack.top.listing is not None
    if isinstance(over, RangeValue):
        if is_script or not all(map(is_constant, over.bounds)):
            return None
        numbers = range(*map(constant_value, over.bounds))
        return None if numbers[MAX_INLINE_LENGTH:] else [Constant(number) for number in numbers]
    aggregate = expand(over)
    if not isinstance(aggregate, Aggregate) or (is_script and len(aggregate.parts) > 3):
        return None
    if aggregate.cls is dict:
        return [Constant(name) for name in aggregate.keys]
    if aggregate.cls is list and len(aggregate.parts) > MAX_INLINE_LENGTH and not _is_drawable(aggregate.parts[0]):
        return None
    return aggregate.parts


def _iteration_space(
    tr: Translator, over: AbstractValue
) -> tuple[AbstractValue, Callable[[AbstractValue], AbstractValue]]:
    """Return a loop's trip count, and a function from an index to the item there."""
    if isinstance(over, RangeValue):
        start, end, step = (Scalar(INT, tr.math.as_int(bound)) for bound in over.bounds)
        count = tr.math.binary("-", end, start)
        if step.value != "1":
            count = tr.math.negate(tr.math.binary("//", tr.math.negate(count), step))
        return count, lambda index: tr.math.binary("+", start, tr.math.binary("*", index, step, True), True)
    items = tr.memory.as_array(over)
    return tr.memory.length(items), lambda index: tr.memory.load(items, tr.math.as_int(index))


def _unroll(
    tr: Translator, node: ast.For, items: list[AbstractValue], assign: Callable[[AbstractValue, AbstractValue], None]
) -> None:
    breaks: list[FlowEdge] = []
    edges, outer = [tr.flow.edge()], tr.stack.unrolled
    for index, item in enumerate(items):
        if not edges:
            break
        tr.stack.unrolled = (*outer, index)
        tr.flow.join(edges)
        exits = _body(tr, node, partial(assign, Constant(index), item))
        edges, breaks = exits.continues, breaks + exits.breaks
    tr.stack.unrolled = outer
    tr.completes_an_iteration |= (
        bool(edges) and not tr.loops and (len(tr.stack.frames) <= 2 or not tr.stack.frames[0].listing)
    )
    tr.flow.join(edges + breaks)


def _body(tr: Translator, node: ast.For | ast.While, begin: Callable[[], None]) -> LoopExits:
    """Translate `begin` and then a loop's body. Reaching the end of the body counts as a `continue`."""

    def iteration() -> None:
        begin()
        execute(tr, node.body)

    tr.loops.append(exits := LoopExits())
    ends = tr.flow.translate_path(tr.ir.current, tr.flow.variables, iteration)
    tr.loops.pop()
    exits.continues += ends
    return exits


def _loop(
    tr: Translator,
    node: ast.For | ast.While,
    own: list[Hashable],
    condition: Callable[[], AbstractValue],
    begin_iteration: Callable[[], None],
) -> None:
    """Translate a loop that is not unrolled. `own` names the hidden variables that it carries."""
    leaving: list[FlowEdge] = []

    def begin() -> None:
        tr.flow.branch(condition(), lambda: None, partial(_leave_to, tr, leaving))
        begin_iteration()

    def iteration() -> list[FlowEdge]:
        exits = _body(tr, node, begin)
        leaving.extend(exits.breaks)
        tr.completes_an_iteration |= bool(exits.continues) and not tr.loops
        return exits.continues

    changed: list[Hashable] = [tr.stack.local(name) for name in assigned_names(node)]
    if tr.stack.top.listing:
        for key in tr.stack.live_temporaries():  # None of them is live across an iteration.
            del tr.flow.variables[key]
        changed.append(run_fields.STEPS)
    tr.flow.loop((tr.stack.position(), node), [*own, *changed], iteration)
    tr.flow.join(leaving)


def _is_drawable(value: AbstractValue) -> bool:
    """Say whether a value looks like a drawable. A list of them is unrolled, having too many kinds for a union."""
    return isinstance(value, Aggregate) and value.cls is tuple and len(value.parts) == 3
