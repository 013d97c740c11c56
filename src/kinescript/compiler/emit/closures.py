"""Emits the script's functions and drawables, and the values that refer to them.

Closures are flat, and capture by value. A function's value is the triple (code, signature, captures), and a drawable's
is (code, (captures, identity), site). A captured state comes with its identity, so that a closure which is called after
a commit can fetch the state's current value.
"""

from kinescript.compiler.analysis.model import Body, Symbol
from kinescript.compiler.emit.builder import ANY, Operand, as_tuple, listed
from kinescript.compiler.emit.builtins import signature_of
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.frames import python_function
from kinescript.compiler.emit.reuse import emit_unit
from kinescript.compiler.emit.variables import owner_of
from kinescript.runtime.program import Closure, Site
from kinescript.runtime.state import ownership
from kinescript.runtime.values.model import Function
from kinescript.syntax import tree


def emit_closure(emitter: Emitter, node: tree.FunctionLiteral | tree.DrawableLiteral) -> Operand:
    """Emit a function or a drawable, and the code that captures its variables."""
    body, captured = emitter.analysis.bodies[node], []
    for symbol in _captured(body):
        name = emitter.frame.variable(symbol)
        if owner := owner_of(emitter, symbol):
            emitter.out.emit(emitter.out.apply(ownership.share, *owner, name))
        captured += [name, emitter.frame.slot(symbol)] if symbol.kind == "state" else [name]
    if _captures_state(body):
        # In a timeline, the variable may be older than the state, so the closure must always fetch that.
        captured.append("-1" if emitter.frame.body in emitter.analysis.in_timelines else "run.commits")
    define_function(emitter, body)
    emitter.out.spend(8 + len(captured))
    identity = emitter.identity_if_needed(node) if body.kind == "drawable" else ""
    value = function_value(emitter, body, as_tuple(*captured), identity)
    return emitter.out.compute(value.code, value.kind)


def function_value(emitter: Emitter, body: Body, captures: str, identity: str) -> Operand:
    """Return the value of a function or a drawable, given the code for its captures and its identity."""
    name = emitter.global_name("f", body)
    if body.kind == "drawable":
        return Operand(as_tuple(name, as_tuple(captures, identity), emitter.out.name_of(Site(None))), tuple)
    signature = _signature_name(emitter, body)
    return Operand(emitter.out.apply(Function, as_tuple(name, signature, captures)), Function)


def define_function(emitter: Emitter, body: Body) -> None:
    """Emit the Python function for one of the script's. An outermost one is a unit of its own."""
    if emitter.unit:
        _define(emitter, body)
    else:
        emit_unit(emitter, body, _define)


def _define(emitter: Emitter, body: Body) -> None:
    """Emit a function, and describe it for a later live edit."""
    node = body.node
    assert isinstance(node, tree.FunctionLiteral | tree.DrawableLiteral)
    parameters = node.parameters if isinstance(node, tree.FunctionLiteral) else []
    signature = signature_of(body) if isinstance(node, tree.FunctionLiteral) else None
    captures = tuple((symbol.name, symbol.kind, emitter.kinds.of(symbol)) for symbol in _captured(body))
    interface = body.path, body.name, signature and (signature.parameters, signature.required), captures
    emitter.closures[emitter.global_name("f", body)] = Closure(
        interface, node.span, signature and _signature_name(emitter, body), _captures_state(body)
    )
    with python_function(emitter, body, emitter.global_name("f", body), len(parameters)) as names:
        _unpack_captures(emitter, body)
        for parameter, name in zip(parameters, names, strict=True):
            if parameter.default:
                with emitter.out.compound(f"if {name} is ..."):
                    emitter.out.assign(name, emitter.expression(parameter.default))
            symbol = emitter.analysis.symbols[parameter.name]
            emitter.frame.variables[symbol] = name
            emitter.kinds.widen(symbol, ANY)
            if symbol is body.updated and (owner := owner_of(emitter, symbol)):
                emitter.out.emit(emitter.out.apply(ownership.take, *owner, "lender", "lent"))
        emitter.statement(node.body)


def _unpack_captures(emitter: Emitter, body: Body) -> None:
    out, frame, names = emitter.out, emitter.frame, []
    for symbol in _captured(body):
        names.append(frame.variables.setdefault(symbol, out.variable()))
        if symbol.kind == "state":
            names.append(frame.slots.setdefault(symbol, out.variable()))
    commits = out.variable()
    if names:
        out.emit(f"{listed(*names, *[commits] * bool(frame.slots))}, = captures")
    if frame.slots:
        with out.compound(f"if {commits} != run.commits"):
            for symbol, slot in frame.slots.items():
                out.emit(f"{frame.variables[symbol]} = run.slots.get({slot}, {frame.variables[symbol]})")
    if body.own_name and body.own_name in body.captures:
        name = frame.variables[body.own_name] = out.variable()
        out.assign(name, function_value(emitter, body, "captures", "identity"))


def _signature_name(emitter: Emitter, body: Body) -> str:
    return emitter.out.name_of(emitter.signatures.setdefault(body, signature_of(body)))


def _captures_state(body: Body) -> bool:
    return any(symbol.kind == "state" for symbol in body.captures)


def _captured(body: Body) -> list[Symbol]:
    return [symbol for symbol in body.captures if symbol is not body.own_name]
