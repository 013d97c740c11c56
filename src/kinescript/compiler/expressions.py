"""Emits expressions."""

from abc import ABC, abstractmethod

from kinescript.compiler import operators
from kinescript.compiler.builder import Operand, as_tuple, listed
from kinescript.compiler.calls import Calls
from kinescript.compiler.places import Access
from kinescript.runtime import printing
from kinescript.runtime.values import Tag
from kinescript.syntax import tree


class Expressions(Calls, ABC):
    @abstractmethod
    def closure(self, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Operand: ...

    def expression(self, node: tree.Expression, access: Access = Access.KEEP) -> Operand:
        out = self.out
        match node:
            case tree.Literal():
                return out.constant(node.value)
            case tree.Name() | tree.Next() | tree.Index():
                return self.read(node, access)
            case tree.Call():
                return self.call(node)
            case tree.Chain():
                return self._logic(node) if node.operators[0].text in ("&&", "||") else self._chain(node)
            case tree.Prefix():
                return operators.prefix(out, node.operator, self.expression(node.operand), node.operand.span)
            case tree.Conditional():
                return self.conditional(node, self.expression)
            case tree.Bounds(field=""):
                width, height = out.constant("width").code, out.constant("height").code
                return out.compute(f"{{{width}: run.width, {height}: run.height}}", dict, None)
            case tree.Bounds():
                return out.compute(f"run.{node.field}", float, None)
            case tree.Interpolation():
                parts = [
                    self._text(part) for part in node.parts if not isinstance(part, tree.Literal) or part.value != ""
                ]
                out.spend(2 * len(parts))
                return out.compute(out.apply(printing.joined, "run", *parts), str, node.span)
            case tree.FunctionLiteral() | tree.DrawableLiteral():
                return self.closure(node)
        return self._container(node)

    def condition(self, node: tree.Expression) -> Operand:
        return operators.condition(self.out, self.expression(node), node.span)

    def _container(self, node: tree.Expression) -> Operand:
        """A literal made of literals is made once: nobody writes into a value that they do not own."""
        out = self.out
        assert isinstance(node, tree.ArrayLiteral | tree.RecordLiteral | tree.TagLiteral)
        nodes = [entry.value if isinstance(entry, tree.Entry) else entry for entry in node.children()]
        parts = [operators.finite(out, self.expression(part), part.span) for part in nodes]  # type: ignore[arg-type]
        values = [part.value for part in parts]
        is_known = all(value is not ... for value in values)
        if isinstance(node, tree.ArrayLiteral):
            return out.constant(values) if is_known else self._made(f"[{listed(*parts)}]", list, node, parts)
        if isinstance(node, tree.TagLiteral):
            code = out.apply(Tag, out.constant(node.name), as_tuple(*parts))
            return out.constant(Tag(node.name, tuple(values))) if is_known else self._made(code, Tag, node, parts)
        names = [entry.name.text for entry in node.entries if entry.name]
        if is_known:
            return out.constant(dict(zip(names, values, strict=True)))
        fields = (f"{out.constant(name).code}: {part.code}" for name, part in zip(names, parts, strict=True))
        return self._made(f"{{{listed(*fields)}}}", dict, node, parts)

    def _made(self, code: str, kind: type, node: tree.Node, parts: list[Operand]) -> Operand:
        self.out.spend((10 if kind is dict else 4) + 2 * len(parts))
        return self.out.compute(code, kind, node.span)

    def _text(self, node: tree.Expression) -> Operand:
        value = self.expression(node, Access.LOOK)
        return (
            value
            if value.kind is str
            else self.out.compute(self.out.apply(printing.to_text, "run", value), str, node.span)
        )

    def _chain(self, node: tree.Chain) -> Operand:
        first = node.operands[0]
        result = self.expression(first)
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.expression(operand)
            result = operators.binary(self.out, operator.text, result, right, first.span.to(operand.span), operand.span)
        return result

    def _logic(self, node: tree.Chain) -> Operand:
        result = self.out.compute(self.condition(node.operands[0]).code, bool, None)
        undecided = f"if {result.code}" if node.operators[0].text == "&&" else f"if not {result.code}"
        for operand in node.operands[1:]:
            with self.out.compound(undecided, None):
                self.out.emit(f"{result.code} = {self.condition(operand).code}", None)
        return result
