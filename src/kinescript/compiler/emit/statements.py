"""Emits statements, including those that `analysis.updates` has found can work in place."""

from contextlib import nullcontext

from kinescript.base.diagnostics import Fault
from kinescript.compiler.analysis.model import Body
from kinescript.compiler.emit import operators, timelines
from kinescript.compiler.emit.arguments import stop_at_zero
from kinescript.compiler.emit.branches import emit_if, emit_switch
from kinescript.compiler.emit.builder import ANY, WORK_PER_STEP, Operand, as_tuple
from kinescript.compiler.emit.builtins import NOTHING, checked_argument
from kinescript.compiler.emit.calls import arrange_call, call_function, check_result_is_used, emit_call
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.frames import emit_return
from kinescript.compiler.emit.loops import emit_for, emit_while
from kinescript.compiler.emit.regions import is_worth_a_region, jit_region
from kinescript.compiler.emit.variables import (
    bind,
    descend,
    emit_assignment,
    emit_keys,
    may_change,
    owner_at,
    read_root,
    write_root,
)
from kinescript.library.registry import Builtin, Role
from kinescript.runtime.program import Site
from kinescript.runtime.state import ownership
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
            _append(emitter, node)
        case tree.Assignment() if _is_update(emitter, node):
            _update(emitter, node)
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
            _updated_return(emitter, node)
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


def _is_update(emitter: Emitter, node: tree.Assignment) -> bool:
    """Say whether an assignment can be made in place: nothing may write its variable on the way."""
    if node not in emitter.analysis.updates:
        return False
    root = tree.root_and_keys(node.target)[0]
    is_planned = timelines.state_in_timeline(emitter, root) is not None
    return bool(owner_at(emitter, root)) and not is_planned and not may_change(emitter, root, node.value)


def _update(emitter: Emitter, node: tree.Assignment) -> None:
    assert isinstance(node.value, tree.Call)
    value = _updating_call(emitter, node.value, emitter.analysis.updates[node])
    write_root(emitter, tree.root_and_keys(node.target)[0], value, node)


def _updated_return(emitter: Emitter, node: tree.Return) -> None:
    """Return the function's updated parameter, and give its ownership back to the caller that lent it."""
    out, place = emitter.out, emitter.analysis.updates[node]
    value = (
        _updating_call(emitter, node.value, place) if isinstance(node.value, tree.Call) else read_root(emitter, place)
    )
    given = out.apply(ownership.give_back, *(owner_at(emitter, place) or ()), "lender", "lent", value)
    emit_return(emitter, out.compute(given, ANY).code)


def _append(emitter: Emitter, node: tree.Assignment) -> None:
    """Append to a string. CPython grows one in place only if nothing else refers to it, so the variable lets go."""
    out, piece = emitter.out, emitter.expression(emitter.analysis.appends[node])
    name = read_root(emitter, node.target).code
    owner = owner_at(emitter, node.target) or ()
    code = out.apply(ownership.extend_string, "run", *owner, out.atom(piece), f"({name}, {name} := None)[0]")
    write_root(emitter, node.target, out.compute(code, str, node.span), node)


def _updating_call(emitter: Emitter, call: tree.Call, place: tree.Expression) -> Operand:
    """Emit a call that updates a variable or a part of one, and return the variable's new value."""
    out, callee = emitter.out, emitter.analysis.callee_of(call)
    root, key_nodes = tree.root_and_keys(place)
    owner = owner_at(emitter, root)
    assert owner and callee
    if (arranged := arrange_call(emitter, call, callee)) is None:
        return NOTHING
    if isinstance(callee, Body):
        return call_function(emitter, call, callee, arranged, (place, owner))
    keys = emit_keys(emitter, key_nodes)
    values = _other_arguments(emitter, call, callee, arranged)
    whole = read_root(emitter, root)  # The other arguments may have shared it.
    checked_argument(emitter, callee, callee.parameters[0], descend(emitter, whole, keys, key_nodes), place.span)
    if keys:
        code = out.apply(ownership.update, "run", *owner, whole, as_tuple(*keys), out.name_of(callee.in_place), *values)
    else:
        code = out.apply(callee.in_place, "run", *owner, whole, *values)
    spans = {each.name: given.value.span for each, given in zip(callee.parameters, arranged, strict=True) if given}
    return out.compute(code, ANY, Site(call.span, call.callee.span.text, spans))


def _other_arguments(
    emitter: Emitter, call: tree.Call, builtin: Builtin, arranged: list[tree.Entry | None]
) -> list[Operand]:
    """Emit all arguments but the updated one as they are written, and return them in the parameters' order."""
    parameters, values = dict(zip(arranged, builtin.parameters, strict=True)), {}
    for argument in call.arguments:
        if argument is not arranged[0]:
            parameter, span = parameters[argument], argument.value.span
            value = checked_argument(emitter, builtin, parameter, emitter.expression(argument.value), span)
            values[parameter.name] = operators.finite(emitter.out, value, span)
    return [values.get(each.name) or emitter.out.constant(each.default) for each in builtin.parameters[1:]]
