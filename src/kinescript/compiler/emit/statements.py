"""Emits statements."""

from contextlib import nullcontext

from kinescript.base.diagnostics import Fault
from kinescript.compiler.emit import operators
from kinescript.compiler.emit.arguments import stop_at_zero
from kinescript.compiler.emit.branches import emit_if, emit_switch
from kinescript.compiler.emit.builder import ANY, WORK_PER_STEP, Operand, as_tuple
from kinescript.compiler.emit.calls import check_result_is_used, emit_call
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.frames import emit_return
from kinescript.compiler.emit.loops import emit_for, emit_while
from kinescript.compiler.emit.regions import is_worth_a_region, jit_region
from kinescript.compiler.emit.updates import emit_append, emit_update, emit_updated_return, is_update
from kinescript.compiler.emit.variables import bind, emit_assignment
from kinescript.library.registry import Builtin, Role
from kinescript.runtime.program import Site
from kinescript.runtime.values.model import Drawable
from kinescript.syntax import tree


def emit_statement(emitter: Emitter, node: tree.Statement) -> None:
    out = emitter.out
    out.live_temporaries = 0
    match node:
        case tree.Block():
            for statement in node.statements:
                emit_statement(emitter, statement)
        case tree.Declaration(keyword="state"):
            _state(emitter, node)
        case tree.Declaration():
            bind(emitter, emitter.analysis.symbols[node.name], emitter.expression(node.value))
        case tree.Assignment() if node in emitter.analysis.appends:
            emit_append(emitter, node)
        case tree.Assignment() if is_update(emitter, node):
            emit_update(emitter, node)
        case tree.Assignment():
            emit_assignment(emitter, node)
        case tree.CallStatement():
            check_result_is_used(emitter, node.call)
            emit_call(emitter, node.call)
        case tree.Draw():
            with jit_region(emitter, node, node.span, "drawing") if is_worth_a_region(emitter, node) else nullcontext():
                _draw(emitter, node)
        case tree.Measurement():
            _measurement(emitter, node)
        case tree.Return() if node in emitter.analysis.updates:
            emit_updated_return(emitter, node)
        case tree.Return():
            emit_return(emitter, emitter.expression(node.value).code if node.value else "None")
        case tree.Break():
            out.emit("break")
        case tree.Continue():
            out.emit("continue")
        case tree.If():
            emit_if(emitter, node)
        case tree.Switch():
            emit_switch(emitter, node)
        case tree.While():
            emit_while(emitter, node)
        case tree.For():
            emit_for(emitter, node)
        case tree.NamedBlock():
            _render(emitter, node)


def _state(emitter: Emitter, node: tree.Declaration) -> None:
    """Emit a `state` declaration, whose first value is evaluated only if its identity has no slot yet."""
    out, symbol = emitter.out, emitter.analysis.symbols[node.name]
    emitter.forbid_when_restricted(f"run.require_run({out.constant('state').code})", node.span)
    slot = emitter.frame.slots[symbol] = out.variable()
    out.emit(f"{slot} = {emitter.identity(node)}")
    site = Site(node.name.span, key=emitter.keyed_sites[node].key)
    name = out.variable()
    with out.compound(f"if {slot} not in run.slots", site) as line:
        out.assign(name, operators.finite(out, emitter.expression(node.value), node.value.span))
        out.spend(3 * WORK_PER_STEP)
        out.emit(f"run.create_state({slot}, {name}, {out.name_of(site)})", node.span)
    with out.into(line.otherwise):
        out.emit(f"{name} = run.slots[{slot}]", site)
    out.emit(f"run.reached.add({slot})")
    emitter.frame.variables[symbol] = name
    emitter.kinds.widen(symbol, ANY)


def _converted(emitter: Emitter, node: tree.Expression, annotation: object, what: str) -> Operand:
    return emitter.convert(emitter.expression(node), annotation, what, node.span)


def _draw(emitter: Emitter, node: tree.Draw) -> None:
    emitter.forbid_when_restricted("run.refuse_drawing()", node.span)
    drawable = node.drawable
    if isinstance(drawable, tree.Call) and isinstance(callee := emitter.analysis.callee_of(drawable), Builtin):
        if callee.role is Role.DRAWABLE:
            emit_call(emitter, drawable, drawn_at_once=True)
            return
        if callee.role is Role.DRAWING:
            emitter.report(Fault(f"`{callee.name}` draws by itself", "leave out the `draw` before it"), node.span)
    value = _converted(emitter, drawable, Drawable, "what follows `draw`")
    emitter.out.emit(f"if not run.measuring: run.draw({value.code})", node.span)


def _measurement(emitter: Emitter, node: tree.Measurement) -> None:
    """Emit a `measurement`, which returns the size from a drawable that is only being measured."""
    with emitter.out.compound("if run.measuring"):
        sides = [
            operators.finite(emitter.out, _converted(emitter, side, float, f"a measurement's {name}"), side.span)
            for name, side in (("width", node.width), ("height", node.height))
        ]
        emit_return(emitter, as_tuple(*(stop_at_zero(emitter.out, side) for side in sides)))


def _render(emitter: Emitter, node: tree.NamedBlock) -> None:
    pushes = emitter.out.variable()
    is_scoped = "transform" in emitter.effects.within(node)
    if is_scoped:
        emitter.out.emit(f"{pushes} = run.enter_scope()")
    emit_statement(emitter, node.body)
    if is_scoped:
        emitter.out.emit(f"run.leave_scope({pushes})")
