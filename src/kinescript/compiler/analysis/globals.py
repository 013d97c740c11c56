"""Decides which top-level names are global, what each function captures, and the order of definitions.

Props and params are global. So is a `let` that depends only on constants, and a function that uses only globals. Any
other top-level name is a local of the script's run, which functions capture by value.
"""

from kinescript.base.diagnostics import ScriptError
from kinescript.compiler.analysis.model import Analysis, Body, Module, Symbol, TopLevelItem, Use
from kinescript.library.registry import builtins
from kinescript.syntax import tree


def find_globals(analysis: Analysis, module: Module, candidates: dict[str, Symbol], uses: list[Use]) -> None:
    """Mark a file's globals, report the uses that needed a name to be one, and record every capture."""
    items = {
        item.symbol: item for item in module.items if item.symbol and candidates.get(item.symbol.name) is item.symbol
    }
    for symbol in items:
        symbol.is_global = symbol.kind in ("prop", "param", "fn")
        symbol.is_constant = symbol.kind == "param"
    for symbol, item in items.items():  # This is source order, so a constant depends only on earlier ones.
        if symbol.kind in ("let", "fn") and not symbol.is_assigned and not item.depends_on_time:
            needs = (use.symbol for use in item.uses if not (use.symbol is symbol and symbol.kind == "fn"))
            symbol.is_constant = all(needed.is_constant for needed in needs)
            symbol.is_global |= symbol.is_constant
    _demote_functions(items)
    module.globals = {symbol.name: symbol for symbol in items if symbol.is_global}

    for item in module.items:
        for use in item.uses:
            if not use.symbol.is_global and (use.is_early or item.body.kind != "main"):
                _report_not_global(analysis, use, item, items.get(use.symbol))
    for node, symbol, body, _ in uses:
        inner: Body | None = body
        while inner and inner is not symbol.body and not symbol.is_global and analysis.targets[node] is symbol:
            inner.captures[symbol] = None
            if inner.own_name is symbol:
                break
            inner = inner.parent


def _demote_functions(items: dict[Symbol, TopLevelItem]) -> None:
    """Make local each function that uses a name which is not global, and in turn those that use it."""
    users: dict[Symbol, list[Symbol]] = {}
    for symbol, item in items.items():
        for use in item.uses if symbol.kind == "fn" else ():
            if not (use.is_early and use.symbol.name in builtins()):  # Such a use can fall back on the built-in.
                users.setdefault(use.symbol, []).append(symbol)
    local = [symbol for symbol in users if not symbol.is_global]
    while local:
        for user in users.get(local.pop(), ()):
            if user.is_global:
                user.is_global = False
                local.append(user)


def _report_not_global(analysis: Analysis, use: Use, item: TopLevelItem, definition: TopLevelItem | None) -> None:
    """Report a use that needs its name to be global, unless a built-in of that name can take its place."""
    name = use.symbol.name
    if any(error.span == use.node.span for error in analysis.errors[-200:]):
        return
    if builtin := builtins().get(name):
        analysis.targets[use.node] = builtin
        return
    needs = (other.symbol.name for other in (definition.uses if definition else ()) if not other.symbol.is_global)
    needed = next(needs, None)
    reason = f"it uses `{needed}`, which is not global" if needed else "it may differ from run to run"
    if item.body.kind != "main":
        message = f"{item.body.name} sees only globals, and `{name}` is not one: {reason}"
        hint = "declare it with `prop`, or make it a constant of literals and params"
    elif item is definition:
        message, hint = f"`{name}` cannot be used in its own first value", None
    else:
        message, hint = f"`{name}` is used above its declaration", f"move it up: it is not global, because {reason}"
    analysis.errors.append(ScriptError(use.node.span, message, hint))


def is_definition(item: TopLevelItem) -> bool:
    """Say whether an item is evaluated once, before the first frame."""
    return item.body.kind == "initialiser" or bool(item.symbol and item.symbol.kind == "let" and item.symbol.is_global)


def order_definitions(analysis: Analysis) -> list[TopLevelItem]:
    """Sort the definitions topologically, with the canvas as early as it can be and props in source order."""
    items = [item for module in analysis.modules for item in module.items]
    by_symbol = {item.symbol: item for item in items if item.symbol and item.symbol.is_global}
    ordered: dict[TopLevelItem, None] = {}
    entered: set[TopLevelItem] = set()
    need_props: set[TopLevelItem] = set()

    def place(start: TopLevelItem) -> bool:
        """Add an item after all that it needs. Return False if it needs a prop and is not one itself."""
        path = [(start, iter(start.uses))]
        entered.add(start)
        while path:
            use = next(path[-1][1], None)
            if use is None:
                ordered[path.pop()[0]] = None
                continue
            needed = by_symbol.get(use.symbol)
            if (use.symbol.kind == "prop" or needed in need_props) and not (
                start.symbol and start.symbol.kind == "prop"
            ):
                need_props.update(item for item, _ in path)
                entered.difference_update(item for item, _ in path)
                return False
            if needed is None or use.symbol.kind == "prop" or needed in ordered:
                continue
            if needed not in entered:
                entered.add(needed)
                path.append((needed, iter(needed.uses)))
            elif use.symbol.kind != "fn":
                analysis.errors.append(ScriptError(use.node.span, f"`{use.symbol.name}` is defined by way of itself"))
        return True

    definitions = [item for item in items if is_definition(item)]
    props = [item for item in definitions if item.symbol and item.symbol.kind == "prop"]
    others = [item for item in definitions if not item.symbol]
    others += [item for item in definitions if item.symbol and item.symbol.kind != "prop"]
    late = [item for item in others if item not in ordered and not place(item)]
    for item in props:
        place(item)
    for item in late:
        if isinstance(item.node, tree.Entry) and item.node.name and item.node.name.text == "duration":
            ordered[item] = None
        elif item.body.kind == "initialiser":
            message = f"{item.body.name} cannot depend on a prop"
            analysis.errors.append(ScriptError(item.node.span, message, "use a param or a constant"))
    return [item for item in ordered if is_definition(item)]
