"""Finds the statements that can update a value in place, so that building one piece by piece is linear.

    a = array::push(a, v)      a built-in that has an in-place form, given the place that its result goes to
    a = add(a, v)              a function that updates a parameter and returns it, given a local variable
    return array::push(a, v)   either of those, given that parameter
    s += "text"                an append to a local string, which `s = s + t` and `s = "\\(s)…"` are too

Their variables are marked as mutated, so the emitter tracks what they own; see `runtime.state.ownership`.
"""

from collections import defaultdict

from kinescript.compiler.analysis.model import Analysis, Body, Symbol
from kinescript.library.registry import Builtin
from kinescript.syntax import tree


class _Writes(list[tree.Assignment | tree.Return]):
    """A body's assignments and returns."""


def _writes_of(body: Body) -> _Writes:
    return _Writes(node for node in body.nodes if isinstance(node, tree.Assignment | tree.Return))


def find_updates(analysis: Analysis, recursive: set[Body]) -> None:
    """Fill in `updates`, `appends` and each body's `updated`. Recursive functions are outlined, and update nothing."""
    assignments: defaultdict[Symbol, list[tree.Assignment]] = defaultdict(list)
    waiting: list[tuple[tree.Assignment | tree.Return, Body]] = []
    for symbol in analysis.symbols.values():  # Symbols and bodies may be reused from an earlier compile.
        symbol.is_updated = symbol.is_appended_to = False
    for body in (*(module.main for module in analysis.modules), *analysis.bodies.values()):
        body.updated = None
        for node in body.summary(_Writes, _writes_of):
            if isinstance(node, tree.Assignment) and isinstance(named := analysis.target_of(node.target), Symbol):
                assignments[named].append(node)
            if isinstance(node, tree.Assignment) or (isinstance(node, tree.Return) and body not in recursive):
                waiting += [(node, body)] if isinstance(node.value, tree.Call | tree.Name) else []
    for symbol, nodes in assignments.items():
        if symbol.kind == "let":
            _find_appends(analysis, symbol, nodes)
    waiting = [(node, body) for node, body in waiting if node not in analysis.appends]
    while len(rest := [each for each in waiting if not _mark(analysis, *each)]) < len(waiting):
        waiting = rest  # A function that has turned out to update its parameter may make its callers do so.


def _mark(analysis: Analysis, node: tree.Assignment | tree.Return, body: Body) -> bool:
    """Record a statement if it is an update, and say whether it is."""
    value = _updated_by(analysis, node.value) if isinstance(node.value, tree.Call) else node.value
    if value is None or not isinstance(symbol := analysis.variable_of(value), Symbol):
        return False
    is_local = isinstance(value, tree.Name) and symbol.body is body and symbol.kind in ("let", "parameter", "element")
    if isinstance(node, tree.Return):
        parameters = body.node.parameters if isinstance(body.node, tree.FunctionLiteral) else []
        is_parameter = is_local and any(each.name is symbol.word for each in parameters)
        if not is_parameter or body.updated not in (None, symbol) or (value is node.value and not symbol.is_mutated):
            return False
        body.updated = symbol
    else:
        callee = analysis.callee_of(node.value) if isinstance(node.value, tree.Call) and not node.operator else None
        can_update = is_local or isinstance(callee, Builtin)  # A script's function could read a prop midway.
        if not (callee and can_update and _is_same_place(analysis, value, node.target)):
            return False
    symbol.is_updated = True
    analysis.updates[node] = value
    return True


def _updated_by(analysis: Analysis, call: tree.Call) -> tree.Expression | None:
    """Return the argument that a call can update in place."""
    callee = analysis.callee_of(call)
    if isinstance(callee, Builtin) and callee.in_place:
        position, name = 0, callee.parameters[0].name
    elif isinstance(callee, Body) and callee.updated and isinstance(callee.node, tree.FunctionLiteral):
        position, name = [each.name for each in callee.node.parameters].index(callee.updated.word), callee.updated.name
    else:
        return None
    arguments = enumerate(call.arguments)
    return next(
        (each.value for at, each in arguments if (each.name.text == name if each.name else at == position)), None
    )


def _is_same_place(analysis: Analysis, read: tree.Expression, written: tree.Expression) -> bool:
    """The keys of an updated part are evaluated once rather than twice, so they may call only pure built-ins."""
    callees = (analysis.callee_of(node) for node in tree.walk(read) if isinstance(node, tree.Call))
    return read.span.text == written.span.text and all(
        isinstance(callee, Builtin) and callee.is_constant and not callee.calls_back for callee in callees
    )


def _find_appends(analysis: Analysis, symbol: Symbol, assignments: list[tree.Assignment]) -> None:
    assert symbol.declaration is not None
    pieces = {node: _appended(analysis, symbol, node) for node in assignments}
    is_always_string = _is_string(analysis, symbol.declaration.value) and all(
        piece or _is_string(analysis, node.value) for node, piece in pieces.items()
    )
    for node, piece in pieces.items():
        is_sum = node.operator or isinstance(node.value, tree.OperatorChain)
        if piece and (is_always_string or (is_sum and _is_string(analysis, piece))):
            analysis.appends[node] = piece
            symbol.is_appended_to = True


def _appended(analysis: Analysis, symbol: Symbol, node: tree.Assignment) -> tree.Expression | None:
    """Return what an assignment adds to the end of its variable, supposing that to be a string."""
    if node.operator:
        return node.value if node.operator.text == "+" else None
    match node.value:
        case tree.OperatorChain(operands=[first, *rest], operators=operators):
            if analysis.target_of(first) is symbol and all(each.text == "+" for each in operators):
                return tree.OperatorChain(node.value.span, operators[1:], rest) if len(rest) > 1 else rest[0]
        case tree.Interpolation(parts=[tree.Literal(value=""), first, *rest]) if analysis.target_of(first) is symbol:
            return tree.Interpolation(node.value.span, rest)
    return None


def _is_string(analysis: Analysis, node: tree.Expression) -> bool:
    """Say whether an expression is sure to give a string, if it gives anything."""
    match node:
        case tree.Literal(value=str()) | tree.Interpolation():
            return True
        case tree.OperatorChain():
            return node.operators[0].text == "+" and any(_is_string(analysis, each) for each in node.operands)
        case tree.Conditional():
            return all(_is_string(analysis, side) for side in (node.then, node.otherwise))
        case tree.Call():
            return isinstance(callee := analysis.callee_of(node), Builtin) and callee.returns is str
    return False
