"""Emits the checks of a built-in's arguments, its invocation, and the wrapper that makes it a function value."""

from kinescript.base.diagnostics import Fault, Span
from kinescript.compiler.analysis.model import Body
from kinescript.compiler.emit import operators
from kinescript.compiler.emit.arguments import check_range, convert, curve_if_number, kind_of, stop_at_zero
from kinescript.compiler.emit.builder import WORK_PER_STEP, AnyNumber, Operand, as_tuple
from kinescript.compiler.emit.emitter import Emitter
from kinescript.compiler.emit.frames import emit_return, python_function
from kinescript.library.registry import Builtin, Parameter, Role
from kinescript.library.time.curves import curve_lasting
from kinescript.runtime.identity import hash_text
from kinescript.runtime.program import Site
from kinescript.runtime.values.model import Array, Color, Drawable, Function, Signature, Value
from kinescript.syntax import tree

NOTHING = Operand("None")
"""The result of a call that has none, or that has an error."""


def signature_of(callee: Body | Builtin) -> Signature:
    if isinstance(callee, Builtin):
        required = frozenset(parameter.name for parameter in callee.parameters if parameter.default is ...)
        return Signature(callee.name, tuple(parameter.name for parameter in callee.parameters), required)
    assert isinstance(callee.node, tree.FunctionLiteral)
    parameters = callee.node.parameters
    names = tuple(parameter.name.text for parameter in parameters)
    required = frozenset(parameter.name.text for parameter in parameters if parameter.default is None)
    name, span = (callee.own_name.name, callee.own_name.word.span) if callee.own_name else ("", callee.node.span)
    updates_first = callee.updated is not None and callee.updated.name == names[0]
    return Signature(
        name, names, required, span, "timer" in callee.traits, callee.node.ignores_arguments, updates_first
    )


def checked_argument(emitter: Emitter, builtin: Builtin, parameter: Parameter, value: Operand, span: Span) -> Operand:
    """Check and convert one argument of a built-in."""
    what = f"`{parameter.name}`" if parameter.annotation is not Drawable else f"what `{builtin.name}` draws"
    try:
        value = curve_if_number(emitter.out, value, what, span) if parameter.is_curve else value
        value = convert(emitter.out, value, parameter.annotation, what, span)
        # Arithmetic may pass an infinity on, to be caught where it is kept. Colours check their own channels.
        is_numeric = builtin.returns in (float, int | float, float | Array, Color)
        is_arithmetic = builtin.role is Role.FUNCTION and is_numeric and builtin.is_constant
        if parameter.annotation in (float, int | float) and not is_arithmetic:
            value = operators.finite(emitter.out, value, span)
        if parameter.stops_at_zero:
            value = stop_at_zero(emitter.out, value)
        return check_range(emitter.out, value, parameter.range, what, span) if parameter.range else value
    except Fault as fault:
        emitter.report(fault, span)
        return NOTHING


def invoke_builtin(
    emitter: Emitter,
    builtin: Builtin,
    values: dict[str, Operand],
    identity: str,
    site: Site,
    drawn_at_once: bool = False,
) -> Operand:
    """Emit a call whose arguments have been checked. A drawable is the tuple (function, arguments, site)."""
    out = emitter.out
    parameters = list(builtin.own_parameters)
    while parameters and parameters[-1].name not in values:
        parameters.pop()
    arguments: list[str | Operand] = [*["run"] * builtin.takes_run, *[identity] * builtin.takes_identity]
    arguments += [values.get(parameter.name) or out.constant(_default(parameter)) for parameter in parameters]
    if builtin.role is Role.DRAWABLE and not drawn_at_once:
        out.spend(8 + len(arguments))
        drawable = as_tuple(out.name_of(builtin.function), as_tuple(*arguments), out.name_of(site))
        return out.compute(drawable, tuple, site)
    code = out.apply(builtin.function, *arguments)
    if builtin.role is Role.FUNCTION:
        out.spend(_work_of(builtin))
        kind = kind_of(builtin.returns)
        if kind is AnyNumber:  # As with `+`, any float among the arguments makes the result one.
            kinds = {value.kind for value in values.values()}
            kind = float if float in kinds else int if kinds == {int} else AnyNumber
        elif builtin.returns == float | Array and any(values[p.name].kind is float for p in parameters[:2]):
            kind = float
        return out.compute(code, kind, site)
    out.emit("budget.steps -= 1", site)  # Charging for each command bounds the display list.
    out.emit(f"if not run.measuring: {code}" if drawn_at_once else code, site)
    return NOTHING


def _default(parameter: Parameter) -> Value:
    is_seconds = parameter.is_curve and type(parameter.default) in (int, float)
    return curve_lasting(parameter.default, parameter.name) if is_seconds else parameter.default


def _work_of(builtin: Builtin) -> int:
    """Return the work that a call counts for, in the units of `PythonBuilder.spend`."""
    if "slot" in builtin.traits:  # A clock, timer or follower is kept, and looked up in every run.
        return 3 * WORK_PER_STEP
    return WORK_PER_STEP * builtin.steps or (4 if builtin.returns is Color else 1)


def builtin_as_value(emitter: Emitter, builtin: Builtin, span: Span) -> Operand:
    """Return a built-in as a function value. Its wrapper, which checks arguments, is emitted on first use."""
    out, name, value = emitter.out, emitter.global_name("f", builtin), emitter.global_name("g", builtin)
    emitter.builtin_values.setdefault(builtin, span)
    if not emitter.unit and name not in emitter.function_names:  # Units share it, so that a built-in equals itself.
        body = Body("function", f"`{builtin.name}`", tree.Node(span), None, "")
        with python_function(emitter, body, name, len(builtin.parameters)) as names:
            for parameter, given in zip(builtin.parameters, names, strict=True):
                with out.compound(f"if {given} is not ...") as line:
                    out.assign(given, checked_argument(emitter, builtin, parameter, Operand(given), span))
                if parameter.default is not ...:
                    with out.into(line.otherwise):
                        out.emit(f"{given} = {out.constant(_default(parameter)).code}")
            values = {p.name: Operand(given) for p, given in zip(builtin.parameters, names, strict=True)}
            identity = f"identity ^ {hash_text(builtin.name)}"  # One call site may reach different built-ins.
            emit_return(emitter, invoke_builtin(emitter, builtin, values, identity, Site(span, builtin.name)).code)
        with out.into(out.module):
            signature = out.name_of(signature_of(builtin)._replace(span=span))
            out.emit(f"{value} = {out.apply(Function, as_tuple(name, signature, '()'))}")
    return Operand(value, Function)
