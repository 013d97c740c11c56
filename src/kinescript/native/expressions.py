"""Translates Python expressions."""

import ast
import operator
from abc import ABC
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from kinescript.native.calls import Calls
from kinescript.native.failures import ERROR, Unsupported
from kinescript.native.intrinsics import identical
from kinescript.native.layouts import Fixed
from kinescript.native.memory import FILLING
from kinescript.native.sources import COLLECTED, as_loop, assigned_names
from kinescript.native.specials import (
    RUN,
    KeySet,
    NumberType,
    Table,
)
from kinescript.native.strings import is_opaque
from kinescript.native.terms import (
    FALSE,
    NONE,
    TRUE,
    Atom,
    Block,
    Parts,
    Term,
    Unknown,
    cannot,
    class_of,
    is_known,
    known,
    opened,
)
from kinescript.runtime.run import Run
from kinescript.runtime.values import Color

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


class Expressions(Calls, ABC):
    def expression(self, node: ast.expr, wrapping: bool = False) -> Term:
        """With `wrapping`, it stands under a mask, so only its low 64 bits matter."""
        match node:
            case ast.Name():
                return self.read(node.id)
            case ast.Constant():
                return Fixed(node.value)
            case ast.Call():
                return self._call(node)
            case ast.Compare():
                return self._comparison(self.expression(node.left), node.ops, node.comparators)
            case ast.BinOp():
                return self._binary(node, wrapping)
            case ast.Attribute():
                return self.attribute(self.expression(node.value), node.attr)
            case ast.BoolOp():
                return self._logic(isinstance(node.op, ast.And), node.values)
            case ast.IfExp():
                sides = partial(self.expression, node.body), partial(self.expression, node.orelse)
                return self.choice(self.expression(node.test), *sides)
            case ast.UnaryOp(op=ast.Not()):
                return self.each([self.expression(node.operand)], self.negation)
            case ast.UnaryOp(op=ast.USub()):
                operand = self.expression(node.operand)
                return Fixed(-operand.value) if isinstance(operand, Fixed) else self.negative(operand)
            case ast.Subscript():
                return self.each([self.expression(node.value), self.expression(node.slice)], self._subscript)
            case ast.NamedExpr():
                value = self.expression(node.value)
                self.variables[self.variable(node.target.id)] = value
                return value
        return self._display(node)

    def _display(self, node: ast.expr) -> Term:
        match node:
            case ast.Tuple():
                run = Fixed(self.knowledge.live_run)  # In a drawable, it needs a layout.
                return Parts(tuple, [run if part is RUN else part for part in self._spread(node.elts)])
            case ast.List():
                starred = (
                    self.expression(item.value)
                    if isinstance(item, ast.Starred)
                    else Parts(list, [self.expression(item)])
                    for item in node.elts
                )
                return self.joined(list(starred))
            case ast.Dict():
                fields: dict[str, Term] = {}
                for key, value in zip(node.keys, map(self.expression, node.values), strict=True):
                    if key:
                        fields[known(self.expression(key))] = value
                    elif isinstance(record := opened(value), Parts):
                        fields.update(zip(record.keys, record.parts, strict=True))
                    else:
                        raise cannot(value)
                return Parts(dict, list(fields.values()), tuple(fields))
            case ast.Slice():
                ends = (known(self.expression(end)) if end else None for end in (node.lower, node.upper, node.step))
                return Fixed(slice(*ends))
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node)
            case ast.DictComp():
                return self.call(Fixed(dict), [self._comprehension(node)], {}, node)
            case ast.JoinedStr():
                return Unknown("it makes a string")
        raise Unsupported("it calls a built-in that the native tier does not know")

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> Term:
        loop = as_loop(node)
        own = [self.variable(name) for name in (*assigned_names(loop), COLLECTED)]
        hidden = {key: self.variables[key] for key in own if key in self.variables}
        self.variables[own[-1]] = Parts(list, [])
        self.statements([loop])
        collected = self.variables[own[-1]]
        self.variables = {key: term for key, term in self.variables.items() if key not in own} | hidden
        return collected

    def _spread(self, nodes: list[ast.expr]) -> list[Term]:
        terms = []
        for node in nodes:
            terms += (
                self.unpacked(self.expression(node.value)) if isinstance(node, ast.Starred) else [self.expression(node)]
            )
        return terms

    def unpacked(self, term: Term) -> list[Term]:
        if not isinstance(small := opened(term), Parts):
            raise cannot(term)
        return small.parts

    def _call(self, node: ast.Call) -> Term:
        match node.func:
            case ast.Attribute(value=ast.Name(id=name), attr="append") if self.variable(name) in self.variables:
                # A built-in's own list, which nothing else refers to.
                value = self.expression(node.args[0])
                self.variables[self.variable(name)] = self.appended(self.read(name), value, FILLING)
                return NONE
        callee, arguments = self.expression(node.func), self._spread(node.args)
        arguments = [RUN if isinstance(term, Fixed) and isinstance(term.value, Run) else term for term in arguments]
        return self.call(
            callee, arguments, {word.arg or "": self.expression(word.value) for word in node.keywords}, node
        )

    def _subscript(self, container: Term, key: Term) -> Term:
        if isinstance(container, Table):
            return self.table_read(container.name, key)
        if isinstance(container, Fixed) and isinstance(key, Fixed):
            return self._folded(operator.getitem, container, key)
        return self.element(container, key)

    def _folded(self, function: Callable[[Any, Any], Any], left: Term, right: Term) -> Term:
        try:
            return self.lifted(function(known(left), known(right)))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            raise Unsupported(ERROR) from None

    def _binary(self, node: ast.BinOp, wrapping: bool) -> Term:
        if isinstance(node.op, ast.BitAnd) and isinstance(node.right, ast.Constant | ast.Name):
            mask = self.expression(node.right)
            is_mask = isinstance(mask, Fixed) and type(mask.value) is int and mask.value >= 0
            return self.operation(node.op, self.expression(node.left, wrapping=is_mask), mask)
        wrapping = wrapping and isinstance(node.op, ast.Add | ast.Sub | ast.Mult)
        left, right = self.expression(node.left, wrapping), self.expression(node.right, wrapping)
        result = self.each([left, right], partial(self.operation, node.op, wrapping=wrapping))
        if wrapping and isinstance(result, Fixed) and type(result.value) is int:
            return Fixed((result.value + 2**63) % 2**64 - 2**63)
        return result

    def operation(self, kind: ast.operator, left: Term, right: Term, wrapping: bool = False) -> Term:
        symbol, function = OPERATORS[type(kind)]
        if isinstance(left, Parts) and symbol == "*" and isinstance(right, Fixed) and left.cls is tuple:
            return Parts(tuple, left.parts * right.value)
        if isinstance(left, Block) and symbol == "+":
            return self.joined([left, right])
        if isinstance(left, Parts) and left.cls is list:
            return self.joined([left, right]) if symbol == "+" else self.repeated(left.parts[0], right)
        if isinstance(left, Fixed) and isinstance(right, Fixed):
            return self._folded(function, left, right)
        return self.binary(symbol, left, right, wrapping)

    def _logic(self, is_and: bool, operands: list[ast.expr]) -> Term:
        first = self.expression(operands[0])
        if len(operands) == 1:
            return first
        rest = partial(self._logic, is_and, operands[1:])
        # Known bools let what follows fold: `x > 0 and False` is False.
        decided = (FALSE if is_and else TRUE) if isinstance(first, Atom) and class_of(first) is bool else first
        return self.choice(first, rest, lambda: decided) if is_and else self.choice(first, lambda: decided, rest)

    def _comparison(self, left: Term, kinds: list[ast.cmpop], operands: list[ast.expr]) -> Term:
        right = self.expression(operands[0])
        result = self.each([left, right], partial(self._compare, kinds[0]))
        if len(kinds) == 1:
            return result
        return self.choice(result, partial(self._comparison, right, kinds[1:], operands[1:]), lambda: FALSE)

    def _compare(self, kind: ast.cmpop, left: Term, right: Term) -> Term:
        if isinstance(kind, ast.Is | ast.IsNot | ast.In | ast.NotIn):
            result = (
                identical(self, left, right) if isinstance(kind, ast.Is | ast.IsNot) else self._contains(right, left)
            )
            return self.negation(result) if isinstance(kind, ast.IsNot | ast.NotIn) else result
        symbol, function = OPERATORS[type(kind)]
        if is_known(left) and is_known(right):
            return self._folded(function, left, right)
        if isinstance(left, Parts) and left.cls is Color and symbol in ("==", "!=") and class_of(right) is Color:
            channels = map(partial(self.compare, symbol), left.parts, self.unpacked(right))
            return reduce(partial(self.binary, "&" if symbol == "==" else "|"), channels)
        if isinstance(right, Parts) and right.cls is Color and isinstance(left, Fixed):
            return self._compare(kind, right, left)
        if (is_opaque(left) or is_opaque(right)) and class_of(left) is class_of(right):
            return self.ask(function, [left, right], bool)
        return self.compare(symbol, left, right)

    def _contains(self, container: Term, item: Term) -> Term:
        if isinstance(container, KeySet):
            return FALSE
        if isinstance(container, Table):
            return self.table_has(container.name, item)
        if isinstance(container, Fixed) and is_known(item):
            return self._folded(operator.contains, container, item)
        if isinstance(record := opened(container), Parts) and record.cls is dict:
            return self.has_field(record, item)
        if is_known(container) and is_known(item):
            return self._folded(operator.contains, container, item)
        if isinstance(item, NumberType):
            return self.select(item.is_int.value, *(Fixed(cls in known(container)) for cls in (int, float)))
        raise cannot(container if isinstance(container, Unknown) else item, "it looks up a field by a changing name")
