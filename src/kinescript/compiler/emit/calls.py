"""Emits calls. The arguments of a built-in or a known function are matched to its parameters at compile time."""

from functools import partial

from kinescript.base.diagnostics import Fault
from kinescript.compiler.analysis.model import Body, Symbol
from kinescript.compiler.emit.branches import emit_conditional
from kinescript.compiler.emit.builder import ANY, Operand, as_tuple, listed
from kinescript.compiler.emit.builtins import NOTHING, checked_argument, invoke_builtin, signature_of
from kinescript.compiler.emit.emitter import Access, Emitter
from kinescript.compiler.emit.regions import emit_recursive_call
from kinescript.compiler.emit.timelines import forbid_builtin
from kinescript.compiler.emit.variables import access_during
from kinescript.curves.curve import Curve
from kinescript.library.registry import FLOATS, LITERALS, Builtin, Parameter, Role, refusal
from kinescript.runtime.program import Site
from kinescript.runtime.run import cannot_draw
from kinescript.runtime.values.arguments import arrange
from kinescript.runtime.values.model import Color, Paint
from kinescript.syntax import hints, tree


def emit_call(emitter: Emitter, node: tree.Call, drawn_at_once: bool = False) -> Operand:
    """Emit a call. With `drawn_at_once`, a built-in drawable is drawn without being made as a value."""
    callee = emitter.analysis.callee_of(node)
    names = [argument.name.text for argument in node.arguments if argument.name]
    first: dict[str, int] = {}
    for position, name in enumerate(names):
        if first.setdefault(name, position) != position:
            emitter.report(Fault(f"`{name}` is given twice"), node.arguments[position - len(names)].span)
            return NOTHING
    if callee is None:
        return _call_indirect(emitter, node)
    arranged = arrange_call(emitter, node, callee)
    if arranged is None:
        return NOTHING
    if isinstance(callee, Builtin):
        return _call_builtin(emitter, node, callee, arranged, drawn_at_once)
    return call_function(emitter, node, callee, arranged)


def arrange_call(emitter: Emitter, node: tree.Call, callee: Body | Builtin) -> list[tree.Entry | None] | None:
    """Return the argument for each parameter, with None for one left out. After a mistake, return None."""
    positional = [argument for argument in node.arguments if not argument.name]
    named = {argument.name.text: argument for argument in node.arguments if argument.name}
    signature = signature_of(callee)
    if isinstance(callee, Builtin):
        signature = signature._replace(name=node.callee.span.text)
        if "lone_argument_is_last" in callee.traits and len(node.arguments) == len(positional) == 1:
            positional, named = [], {signature.parameters[-1]: positional[0]}
        elif positional and _is_last_function(emitter, callee, positional) and signature.parameters[-1] not in named:
            named[signature.parameters[-1]] = positional.pop()
    block = node.arguments[-1] if node.arguments else None
    if isinstance(block, tree.TrailingBlock) and block.name:  # Positional arguments skip the block's parameter.
        position = signature.parameters.index(block.name.text)
        if position < len(positional):
            positional.insert(position, named.pop(block.name.text))
    try:
        return arrange(signature, positional, named, None)
    except Fault as fault:
        span = node.callee.span
        if fault.argument in named:
            span = (named[fault.argument].name or node).span
            if isinstance(callee, Builtin) and fault.argument not in signature.parameters:
                fault.hint = refusal(f"{fault.argument}:") or fault.hint
        elif fault.argument:
            span = positional[int(fault.argument)].span
        elif _is_followed_by_block(node):
            fault.hint = hints.SAME_LINE
        emitter.report(fault, span)
        return None


def _is_last_function(emitter: Emitter, builtin: Builtin, positional: list[tree.Entry]) -> bool:
    """Say whether a call ends with the function that a block might have given, as in `scene("a", 3, draw_a)`."""
    *earlier, last = builtin.own_parameters or (None,)
    skipped = earlier[len(positional) - 1 :]
    if not (last and last.takes_function and skipped and all(each and each.default is not ... for each in skipped)):
        return False
    value = positional[-1].value
    target = emitter.analysis.target_of(value)
    is_function = isinstance(value, tree.FunctionLiteral) or (isinstance(target, Symbol) and bool(target.function))
    return last.default is ... and is_function


def _is_followed_by_block(node: tree.Call) -> bool:
    return node.span.source.text[node.span.end : node.span.end + 200].lstrip().startswith("{")


def _call_indirect(emitter: Emitter, node: tree.Call) -> Operand:
    """Emit a call of a value, whose arguments are matched at run time."""
    callee = emitter.expression(node.callee)
    values = [(argument.name, emitter.expression(argument.value)) for argument in node.arguments]
    positional = [value for name, value in values if not name]
    named = [f"{emitter.out.constant(name.text).code}: {value.code}" for name, value in values if name]
    identity = emitter.identity_if_needed(node)
    if named:
        code = f"run.call_named({callee.code}, {identity}, {as_tuple(*positional)}, {{{listed(*named)}}})"
    else:
        code = f"run.call({listed(callee, identity, *positional)})"
    return emitter.out.compute(code, ANY, node.span)


def call_function(
    emitter: Emitter,
    node: tree.Call,
    callee: Body,
    arranged: list[tree.Entry | None],
    loan: tuple[tree.Expression, tuple[str, str]] | None = None,
) -> Operand:
    """Emit a direct call of one of the script's functions. An argument that is left out is passed as `...`.

    A `loan` is the variable that the function updates, and the record of its ownership.
    """
    assert isinstance(callee.node, tree.FunctionLiteral)
    parameters = dict(zip(arranged, callee.node.parameters, strict=True))
    values: dict[tree.Entry | None, Operand] = {None: Operand("...")}
    for argument in node.arguments:
        symbol = emitter.analysis.symbols[parameters[argument].name]
        access = Access.ESCAPE if symbol.escapes or symbol.is_assigned or symbol.is_updated else Access.BORROW
        access = access_during(emitter, argument.value, node, access)
        if loan:
            access = Access.INSPECT if argument.value is loan[0] else Access.ESCAPE
        values[argument] = emitter.expression(argument.value, access)
    emitter.out.spend(len(arranged) // 8)
    holder = emitter.analysis.target_of(node.callee)
    assert isinstance(holder, Symbol)
    operands = [values[argument] for argument in arranged]

    def call(*arguments: str | Operand) -> str:
        captures = "()" if holder.is_global else f"{emitter.frame.variable(holder)}[2]"
        return f"{emitter.global_name('f', callee)}({listed(captures, emitter.identity_if_needed(node), *arguments)})"

    if callee in emitter.effects.recursive and emitter.frame.body not in emitter.effects.recursive:
        return emit_recursive_call(emitter, node, operands, call)
    return emitter.out.compute(call(*operands, *(loan[1] if loan else ())), ANY, node.span)


def _call_builtin(
    emitter: Emitter, node: tree.Call, builtin: Builtin, arranged: list[tree.Entry | None], drawn_at_once: bool
) -> Operand:
    parameters = dict(zip(arranged, builtin.parameters, strict=True))
    values, spans = {}, {}
    for argument in node.arguments:
        parameter, span = parameters[argument], argument.value.span
        is_borrowed = "borrows" in builtin.traits and argument is arranged[0]
        access = Access.INSPECT if builtin.only_inspects else Access.BORROW if is_borrowed else Access.ESCAPE
        access = access_during(emitter, argument.value, node, access)
        values[parameter.name] = _builtin_argument(emitter, builtin, parameter, argument.value, access)
        inner = emitter.analysis.callee_of(argument.value) if isinstance(argument.value, tree.Call) else None
        if isinstance(inner, Builtin):
            builtin = builtin.shortcuts.get(inner.name, builtin)
        spans[parameter.name] = span
        if parameter.called_with:
            _check_callback(emitter, node.callee.span.text, parameter.called_with.names, argument.value)
    if FLOATS in builtin.shortcuts and all(value.kind is float for value in values.values()):
        builtin = builtin.shortcuts[FLOATS]
    if LITERALS in builtin.shortcuts and all(value.value is not ... for value in values.values()):
        builtin = builtin.shortcuts[LITERALS]
    if builtin.role is Role.DRAWING and emitter.frame.body.kind == "block":
        emitter.report(cannot_draw(emitter.frame.body.name), node.callee.span)
    forbid_builtin(emitter, builtin, node.span)
    site = Site(node.span, node.callee.span.text, spans)
    return invoke_builtin(emitter, builtin, values, emitter.identity_if_needed(node), site, drawn_at_once)


def _builtin_argument(
    emitter: Emitter, builtin: Builtin, parameter: Parameter, node: tree.Expression, access: Access
) -> Operand:
    if isinstance(node, tree.Conditional) and parameter.annotation in (Color, Paint):
        # Each side of `on ? white : "#f80"` becomes a colour, so the result has one kind.
        return emit_conditional(emitter, node, partial(_builtin_argument, emitter, builtin, parameter, access=access))
    return checked_argument(emitter, builtin, parameter, emitter.expression(node, access), node.span)


def _check_callback(emitter: Emitter, caller: str, given: tuple[str, ...], node: tree.Expression) -> None:
    """Report a function that cannot take the arguments which a built-in will call it with."""
    target = emitter.analysis.target_of(node) if isinstance(node, tree.Name) else None
    function = target.function if isinstance(target, Symbol) else node
    if isinstance(target, Builtin) and target.returns is Curve and given == ("t",):
        hint = f"call it: `{target.name}(…)`"
        emitter.report(Fault(f"`{target.name}` makes a curve, but is not one", hint), node.span)
    if isinstance(function, tree.FunctionLiteral) and not function.ignores_arguments:
        try:
            arrange(signature_of(emitter.analysis.bodies[function]), list(given), {}, None)
        except Fault:
            count = "no arguments" if not given else f"{len(given)} argument{'s' * (len(given) > 1)}"
            hint = f"write it as `{given[0]} => …`" if len(given) == 1 else f"write it as `({', '.join(given)}) => …`"
            span = node.span._replace(end=function.body.span.start - 1) if node is function else node.span
            emitter.report(Fault(f"`{caller}` calls this function with {count}", hint), span)


def check_result_is_used(emitter: Emitter, node: tree.Call) -> None:
    """Report a call that stands as a statement but has no effect."""
    callee, name = emitter.analysis.callee_of(node), node.callee.span.text
    if isinstance(callee, Builtin):
        makes_drawable = callee.role is Role.DRAWABLE
        is_idle = callee.returns is not None and "acts" not in callee.traits
    else:
        makes_drawable = is_idle = callee is not None and only_makes_drawable(callee.node)
    if makes_drawable:
        emitter.report(Fault(f"`{name}` makes a drawable, which is not drawn", "put `draw` before it"), node.span)
    elif is_idle:
        changes = node.arguments and name.startswith("array::") and isinstance(node.arguments[0].value, tree.Name)
        first = node.arguments[0].value.span.text if changes else "let x"
        hint = f"it changes nothing itself, so keep its result: `{first[:30]} = {name}(…)`"
        emitter.report(Fault(f"the result of `{name}` is not used", hint), node.span)


def only_makes_drawable(function: tree.Node) -> bool:
    statements = function.body.statements if isinstance(function, tree.FunctionLiteral) else []
    only = statements[0] if len(statements) == 1 else None
    return isinstance(only, tree.Return) and isinstance(only.value, tree.DrawableLiteral)
