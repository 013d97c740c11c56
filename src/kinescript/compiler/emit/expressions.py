"""Emits expressions."""

from kinescript.compiler.emit import operators
from kinescript.compiler.emit.branches import emit_conditional, emit_logic
from kinescript.compiler.emit.builder import WORK_PER_STEP, Operand, as_tuple, listed
from kinescript.compiler.emit.calls import emit_call
from kinescript.compiler.emit.closures import emit_closure
from kinescript.compiler.emit.emitter import Access, Emitter
from kinescript.compiler.emit.variables import emit_read
from kinescript.runtime.values import printing
from kinescript.runtime.values.model import Tag
from kinescript.syntax import tree


def emit_expression(emitter: Emitter, node: tree.Expression, access: Access = Access.ESCAPE) -> Operand:
    out = emitter.out
    match node:
        case tree.Literal():
            return out.constant(node.value)
        case tree.Name() | tree.Next() | tree.Index():
            return emit_read(emitter, node, access)
        case tree.Call():
            return emit_call(emitter, node)
        case tree.OperatorChain():
            return emit_logic(emitter, node) if node.operators[0].text in ("&&", "||") else _chain(emitter, node)
        case tree.Prefix():
            return operators.prefix(out, node.operator, emit_expression(emitter, node.operand), node.operand.span)
        case tree.Conditional():
            return emit_conditional(emitter, node, emitter.expression)
        case tree.Bounds(field=""):
            width, height = out.constant("width").code, out.constant("height").code
            return out.compute(f"{{{width}: run.width, {height}: run.height}}", dict)
        case tree.Bounds():
            return out.compute(f"run.{node.field}", float)
        case tree.Interpolation():
            pieces = (part for part in node.parts if not isinstance(part, tree.Literal) or part.value != "")
            parts = [_text(emitter, piece) for piece in pieces]
            out.spend(2 * len(parts))
            return out.compute(out.apply(printing.joined, "budget", *parts), str, node.span)
        case tree.FunctionLiteral() | tree.DrawableLiteral():
            return emit_closure(emitter, node)
    return _container(emitter, node)


def _container(emitter: Emitter, node: tree.Expression) -> Operand:
    """Emit an array, a record or a tag. One made only of literals is a constant, since a write would copy it."""
    out = emitter.out
    assert isinstance(node, tree.ArrayLiteral | tree.RecordLiteral | tree.TagLiteral)
    nodes = [entry.value if isinstance(entry, tree.Entry) else entry for entry in node.children()]
    parts = [operators.finite(out, emit_expression(emitter, part), part.span) for part in nodes]  # type: ignore[arg-type]
    values = [part.value for part in parts]
    is_known = all(value is not ... for value in values)
    if isinstance(node, tree.ArrayLiteral):
        return out.constant(values) if is_known else _allocated(emitter, f"[{listed(*parts)}]", list, node, parts)
    if isinstance(node, tree.TagLiteral):
        code = out.apply(Tag, out.constant(node.name), as_tuple(*parts))
        return out.constant(Tag(node.name, tuple(values))) if is_known else _allocated(emitter, code, Tag, node, parts)
    names = [entry.name.text for entry in node.entries if entry.name]
    if is_known:
        return out.constant(dict(zip(names, values, strict=True)))
    fields = (f"{out.constant(name).code}: {part.code}" for name, part in zip(names, parts, strict=True))
    return _allocated(emitter, f"{{{listed(*fields)}}}", dict, node, parts)


def _allocated(emitter: Emitter, code: str, kind: type, node: tree.Node, parts: list[Operand]) -> Operand:
    """Emit the making of a container, and charge for its memory."""
    emitter.out.spend((10 if kind is dict else 4) + 2 * len(parts))
    return emitter.out.compute(code, kind, node.span)


def _text(emitter: Emitter, node: tree.Expression) -> Operand:
    value = emit_expression(emitter, node, Access.INSPECT)
    if value.kind is str:
        return value
    emitter.out.spend(WORK_PER_STEP // 2)
    return emitter.out.compute(emitter.out.apply(printing.to_text, "budget", value), str, node.span)


def _chain(emitter: Emitter, node: tree.OperatorChain) -> Operand:
    first = node.operands[0]
    result = emit_expression(emitter, first)
    for operator, operand in zip(node.operators, node.operands[1:], strict=True):
        right = emit_expression(emitter, operand)
        result = operators.binary(emitter.out, operator.text, result, right, first.span.to(operand.span), operand.span)
    return result
