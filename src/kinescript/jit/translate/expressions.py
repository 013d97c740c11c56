"""Translates Python expressions."""

import ast
import builtins
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from kinescript.jit.errors import ERROR, UNKNOWN_CALL, Unsupported
from kinescript.jit.translate import records
from kinescript.jit.translate.attributes import get_attribute
from kinescript.jit.translate.calls import translate_call
from kinescript.jit.translate.intrinsics import identical
from kinescript.jit.translate.memory import FILLING
from kinescript.jit.translate.sources import COLLECTED, as_loop, assigned_names
from kinescript.jit.translate.strings import is_uninterned
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import RUN, KeySet, NumberType, TableRef, lift
from kinescript.jit.types.layouts import Constant
from kinescript.jit.types.values import (
    FALSE,
    NONE,
    TRUE,
    AbstractValue,
    Aggregate,
    ArrayRef,
    Poison,
    Scalar,
    class_of,
    constant_value,
    expand,
    is_constant,
    unpack,
    unsupported,
)
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Color

OPERATORS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
    ast.FloorDiv: ("//", operator.floordiv),
    ast.Mod: ("%", operator.mod),
    ast.Pow: ("**", operator.pow),
    ast.LShift: ("<<", operator.lshift),
    ast.RShift: (">>", operator.rshift),
    ast.BitAnd: ("&", operator.and_),
    ast.BitOr: ("|", operator.or_),
    ast.BitXor: ("^", operator.xor),
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Eq: ("==", operator.eq),
    ast.NotEq: ("!=", operator.ne),
}


def evaluate(tr: Translator, node: ast.expr, wrapping: bool = False) -> AbstractValue:
    """Translate an expression. With `wrapping` it stands under a bit mask, so only its low 64 bits matter."""
    match node:
        case ast.Name():
            return read_variable(tr, node.id)
        case ast.Constant():
            return Constant(node.value)
        case ast.Call():
            return _call(tr, node)
        case ast.Compare():
            return _comparison(tr, evaluate(tr, node.left), node.ops, node.comparators)
        case ast.BinOp():
            return _binary(tr, node, wrapping)
        case ast.Attribute():
            return get_attribute(tr, evaluate(tr, node.value), node.attr)
        case ast.BoolOp():
            return _logic(tr, isinstance(node.op, ast.And), node.values)
        case ast.IfExp():
            sides = partial(evaluate, tr, node.body), partial(evaluate, tr, node.orelse)
            return tr.flow.conditional(evaluate(tr, node.test), *sides)
        case ast.UnaryOp(op=ast.Not()):
            return tr.flow.dispatch([evaluate(tr, node.operand)], tr.math.logical_not)
        case ast.UnaryOp(op=ast.USub()):
            operand = evaluate(tr, node.operand)
            return Constant(-operand.value) if isinstance(operand, Constant) else tr.math.negate(operand)
        case ast.Subscript():
            return tr.flow.dispatch([evaluate(tr, node.value), evaluate(tr, node.slice)], partial(_subscript, tr))
        case ast.NamedExpr():
            value = evaluate(tr, node.value)
            tr.flow.variables[tr.stack.local(node.target.id)] = value
            return value
    return _construct(tr, node)


def read_variable(tr: Translator, name: str) -> AbstractValue:
    """Look a name up as Python does: among the locals, then the globals, then the built-ins."""
    if (value := tr.flow.variables.get(tr.stack.local(name))) is not None:
        return value
    if name in tr.stack.top.names:
        return lift(tr.stack.top.names[name])
    return Constant(getattr(builtins, name)) if hasattr(builtins, name) else Poison("it reads an unset variable")


def _construct(tr: Translator, node: ast.expr) -> AbstractValue:
    """Translate an expression that builds a container or a string."""
    match node:
        case ast.Tuple():
            run = Constant(tr.spec.live_run)  # A drawable holds the run, and each of its parts needs a layout.
            return Aggregate(tuple, [run if part is RUN else part for part in _splat(tr, node.elts)])
        case ast.List():
            starred = (
                evaluate(tr, item.value) if isinstance(item, ast.Starred) else Aggregate(list, [evaluate(tr, item)])
                for item in node.elts
            )
            return tr.memory.concatenate(list(starred))
        case ast.Dict():
            fields: dict[str, AbstractValue] = {}
            for key, value in zip(node.keys, map(partial(evaluate, tr), node.values), strict=True):
                if key:
                    fields[constant_value(evaluate(tr, key))] = value
                elif isinstance(record := expand(value), Aggregate):
                    fields.update(zip(record.keys, record.parts, strict=True))
                else:
                    raise unsupported(value)
            return Aggregate(dict, list(fields.values()), tuple(fields))
        case ast.Slice():
            ends = (constant_value(evaluate(tr, end)) if end else None for end in (node.lower, node.upper, node.step))
            return Constant(slice(*ends))
        case ast.ListComp() | ast.GeneratorExp():
            return _comprehension(tr, node)
        case ast.DictComp():
            return translate_call(tr, Constant(dict), [_comprehension(tr, node)], {}, node)
        case ast.JoinedStr():
            return Poison("it makes a string")
    raise Unsupported(UNKNOWN_CALL)


def _comprehension(tr: Translator, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> AbstractValue:
    loop = as_loop(node)
    own = [tr.stack.local(name) for name in (*assigned_names(loop), COLLECTED)]
    hidden = {key: tr.flow.variables[key] for key in own if key in tr.flow.variables}
    tr.flow.variables[own[-1]] = Aggregate(list, [])
    tr.execute([loop])
    collected = tr.flow.variables[own[-1]]
    tr.flow.variables = {key: value for key, value in tr.flow.variables.items() if key not in own} | hidden
    return collected


def _splat(tr: Translator, nodes: list[ast.expr]) -> list[AbstractValue]:
    """Translate a list of expressions, unpacking those that are starred."""
    values = []
    for node in nodes:
        values += unpack(evaluate(tr, node.value)) if isinstance(node, ast.Starred) else [evaluate(tr, node)]
    return values


def _call(tr: Translator, node: ast.Call) -> AbstractValue:
    match node.func:
        case ast.Attribute(value=ast.Name(id=name), attr="append") if tr.stack.local(name) in tr.flow.variables:
            # A built-in appends only to a list of its own, so rebinding the variable has the same effect.
            value = evaluate(tr, node.args[0])
            tr.flow.variables[tr.stack.local(name)] = tr.memory.append(read_variable(tr, name), value, FILLING)
            return NONE
    callee, arguments = evaluate(tr, node.func), _splat(tr, node.args)
    arguments = [RUN if isinstance(each, Constant) and isinstance(each.value, Run) else each for each in arguments]
    named = {word.arg or "": evaluate(tr, word.value) for word in node.keywords}
    return translate_call(tr, callee, arguments, named, node)


def _subscript(tr: Translator, container: AbstractValue, key: AbstractValue) -> AbstractValue:
    if isinstance(container, TableRef):
        return tr.tables.read(container.field, key)
    if isinstance(container, Constant) and isinstance(key, Constant):
        return _fold(operator.getitem, container, key)
    return records.field(tr, container, key) if records.is_record(container) else tr.memory.element(container, key)


def _fold(function: Callable[[Any, Any], Any], left: AbstractValue, right: AbstractValue) -> AbstractValue:
    try:
        return lift(function(constant_value(left), constant_value(right)))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise Unsupported(ERROR) from None


def _binary(tr: Translator, node: ast.BinOp, wrapping: bool) -> AbstractValue:
    if isinstance(node.op, ast.BitAnd) and isinstance(node.right, ast.Constant | ast.Name):
        mask = evaluate(tr, node.right)
        is_mask = isinstance(mask, Constant) and type(mask.value) is int and mask.value >= 0
        return binary_operation(tr, node.op, evaluate(tr, node.left, wrapping=is_mask), mask)
    wrapping = wrapping and isinstance(node.op, ast.Add | ast.Sub | ast.Mult)
    left, right = evaluate(tr, node.left, wrapping), evaluate(tr, node.right, wrapping)
    result = tr.flow.dispatch([left, right], partial(binary_operation, tr, node.op, wrapping=wrapping))
    if wrapping and isinstance(result, Constant) and type(result.value) is int:
        return Constant((result.value + 2**63) % 2**64 - 2**63)
    return result


def binary_operation(
    tr: Translator, kind: ast.operator, left: AbstractValue, right: AbstractValue, wrapping: bool = False
) -> AbstractValue:
    symbol, function = OPERATORS[type(kind)]
    if isinstance(left, Aggregate) and symbol == "*" and isinstance(right, Constant) and left.cls is tuple:
        return Aggregate(tuple, left.parts * right.value)
    if isinstance(left, ArrayRef) and symbol == "+":
        return tr.memory.concatenate([left, right])
    if isinstance(left, Aggregate) and left.cls is list:
        return tr.memory.concatenate([left, right]) if symbol == "+" else tr.memory.repeat(left.parts[0], right)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return _fold(function, left, right)
    return tr.math.binary(symbol, left, right, wrapping)


def _logic(tr: Translator, is_and: bool, operands: list[ast.expr]) -> AbstractValue:
    """Translate a chain of `and` or of `or`."""
    first = evaluate(tr, operands[0])
    if len(operands) == 1:
        return first
    rest = partial(_logic, tr, is_and, operands[1:])
    # A bool that short-circuits has a known value, which lets `x > 0 and False` fold to False.
    decided = (FALSE if is_and else TRUE) if isinstance(first, Scalar) and class_of(first) is bool else first
    then, otherwise = (rest, lambda: decided) if is_and else (lambda: decided, rest)
    return tr.flow.conditional(first, then, otherwise)


def _comparison(tr: Translator, left: AbstractValue, kinds: list[ast.cmpop], operands: list[ast.expr]) -> AbstractValue:
    right = evaluate(tr, operands[0])
    result = tr.flow.dispatch([left, right], partial(_compare, tr, kinds[0]))
    if len(kinds) == 1:
        return result
    return tr.flow.conditional(result, partial(_comparison, tr, right, kinds[1:], operands[1:]), lambda: FALSE)


def _compare(tr: Translator, kind: ast.cmpop, left: AbstractValue, right: AbstractValue) -> AbstractValue:
    if isinstance(kind, ast.Is | ast.IsNot | ast.In | ast.NotIn):
        result = identical(tr, left, right) if isinstance(kind, ast.Is | ast.IsNot) else _contains(tr, right, left)
        return tr.math.logical_not(result) if isinstance(kind, ast.IsNot | ast.NotIn) else result
    symbol, function = OPERATORS[type(kind)]
    if is_constant(left) and is_constant(right):
        return _fold(function, left, right)
    if isinstance(left, Aggregate) and left.cls is Color and symbol in ("==", "!=") and class_of(right) is Color:
        channels = map(partial(tr.math.compare, symbol), left.parts, unpack(right))
        return reduce(partial(tr.math.binary, "&" if symbol == "==" else "|"), channels)
    if isinstance(right, Aggregate) and right.cls is Color and isinstance(left, Constant):
        return _compare(tr, kind, right, left)
    if (is_uninterned(left) or is_uninterned(right)) and class_of(left) is class_of(right):
        return tr.memo.call_memoised(function, [left, right], bool)
    return tr.math.compare(symbol, left, right)


def _contains(tr: Translator, container: AbstractValue, item: AbstractValue) -> AbstractValue:
    """Translate `item in container`."""
    if isinstance(container, KeySet):
        return FALSE
    if isinstance(container, TableRef):
        return tr.tables.contains(container.field, item)
    if isinstance(container, Constant) and is_constant(item):
        return _fold(operator.contains, container, item)
    if records.is_record(container):
        return records.has_field(tr, container, item)
    if is_constant(container) and is_constant(item):
        return _fold(operator.contains, container, item)
    if isinstance(item, NumberType):
        return tr.memory.select(
            item.is_int.value, *(Constant(cls in constant_value(container)) for cls in (int, float))
        )
    raise unsupported(container if isinstance(container, Poison) else item, "it looks up a field by a changing name")
