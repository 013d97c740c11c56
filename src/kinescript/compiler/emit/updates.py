"""Emits the updates in place that `analysis.updates` has found."""

from kinescript.compiler.analysis.model import Body
from kinescript.compiler.emit import operators, timelines
from kinescript.compiler.emit.builder import ANY, Operand, as_tuple
from kinescript.compiler.emit.builtins import NOTHING, checked_argument
from kinescript.compiler.emit.calls import arrange_call, call_function
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.frames import emit_return
from kinescript.compiler.emit.variables import descend, emit_keys, may_change, owner_at, read_root, write_root
from kinescript.library.registry import Builtin
from kinescript.runtime.program import Site
from kinescript.runtime.state import ownership
from kinescript.syntax import tree


def is_update(emitter: Emitter, node: tree.Assignment) -> bool:
    """Say whether an assignment can be made in place: nothing may write its variable on the way."""
    if node not in emitter.analysis.updates:
        return False
    root = tree.root_and_keys(node.target)[0]
    is_planned = timelines.state_in_timeline(emitter, root) is not None
    return bool(owner_at(emitter, root)) and not is_planned and not may_change(emitter, root, node.value)


def emit_update(emitter: Emitter, node: tree.Assignment) -> None:
    assert isinstance(node.value, tree.Call)
    value = _updating_call(emitter, node.value, emitter.analysis.updates[node])
    write_root(emitter, tree.root_and_keys(node.target)[0], value, node)


def emit_updated_return(emitter: Emitter, node: tree.Return) -> None:
    """Return the function's updated parameter, and give its ownership back to the caller that lent it."""
    out, place = emitter.out, emitter.analysis.updates[node]
    value = (
        _updating_call(emitter, node.value, place) if isinstance(node.value, tree.Call) else read_root(emitter, place)
    )
    given = out.apply(ownership.give_back, *(owner_at(emitter, place) or ()), "lender", "lent", value)
    emit_return(emitter, out.compute(given, ANY).code)


def emit_append(emitter: Emitter, node: tree.Assignment) -> None:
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
