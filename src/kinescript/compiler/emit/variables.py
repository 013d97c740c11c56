"""Emits reads and writes of variables and their parts.

Arrays and records are values, but a variable may write in place into one that it owns (see `runtime.state.ownership`).
So for each variable that is mutated anywhere, a read that lets its value escape also gives up that ownership.

    a local      a Python local           a state    a Python local, with its next value in `run.pending`
    a constant   a literal or a global    a prop     an entry of `run.props`
    a param      a global                 a dynamic  an entry of `run.dynamic`, which is replaced on each write
"""

from kinescript.base.diagnostics import Span
from kinescript.compiler.analysis.model import Symbol
from kinescript.compiler.emit import operators, timelines
from kinescript.compiler.emit.arguments import kind_of
from kinescript.compiler.emit.builder import ANY, Operand, as_tuple
from kinescript.compiler.emit.builtins import builtin_as_value
from kinescript.compiler.emit.emitter import Access, Emitter
from kinescript.library.registry import Builtin, Role
from kinescript.runtime.state import ownership
from kinescript.syntax import tree


def emit_read(emitter: Emitter, node: tree.Expression, access: Access) -> Operand:
    """Emit the read of a variable, or of a chain of indexes on any expression."""
    root, key_nodes = tree.root_and_keys(node)
    is_variable = isinstance(root, tree.Name | tree.Next)
    owner = owner_at(emitter, root) if is_variable else None
    # A key might write into an owned variable in place, so that is read after its keys.
    base = None if owner else read_root(emitter, root) if is_variable else emitter.expression(root)
    keys = emit_keys(emitter, key_nodes)
    whole = timelines.read_state(emitter, root, base or read_root(emitter, root), keys, access)
    value = descend(emitter, whole, keys, key_nodes)
    if isinstance(target := emitter.analysis.target_of(root), Symbol) and target.is_appended_to:
        access = Access.ESCAPE  # Built-ins scan a new string for free, so the append after any read pays for a copy.
    if owner is None or access is Access.INSPECT:
        return value
    out = emitter.out
    if keys:  # Only the part that was read becomes shared, and a number has nothing to share.
        shared = out.apply(ownership.share, *owner, value, as_tuple(*keys))
        out.emit(f"if {operators.not_number(value)}: {value.code} = {shared}")
    else:
        out.emit(out.apply(ownership.lend if access is Access.BORROW else ownership.share, *owner, value))
    return value


def emit_keys(emitter: Emitter, nodes: list[tree.Expression]) -> list[Operand]:
    return [emitter.out.atom(emitter.expression(node)) for node in nodes]


def descend(emitter: Emitter, value: Operand, keys: list[Operand], nodes: list[tree.Expression]) -> Operand:
    """Index a value by each key in turn."""
    for key, node in zip(keys, nodes, strict=True):
        value = operators.element(emitter.out, value, key, node.span)
    return value


def read_root(emitter: Emitter, root: tree.Expression) -> Operand:
    out, target = emitter.out, emitter.analysis.target_of(root)
    assert target is not None
    if isinstance(target, Builtin):
        return _read_builtin(emitter, target, root.span)
    if isinstance(root, tree.Next):
        return out.compute(f"run.pending.get({emitter.frame.slot(target)}, {emitter.frame.variable(target)})", ANY)
    if target.kind == "prop":
        return out.compute(f"run.props[{out.constant(target.storage_key).code}]", ANY, root.span)
    if target.is_global:
        kind, value, _ = emitter.constants.get(target) or (ANY, ..., 0)
        return Operand(emitter.global_name("g", target), kind) if value is ... else out.constant(value)
    name = emitter.frame.variable(target)
    if target.kind == "dynamic":
        return out.compute(f"run.dynamic.get({_dynamic_key(emitter, target)}, {name})", ANY)
    kind = emitter.kinds.of(target)
    return Operand(name, kind if target.is_assigned and target.kind != "state" else out.refinements.get(name, kind))


def _read_builtin(emitter: Emitter, builtin: Builtin, span: Span) -> Operand:
    if builtin.is_callable:
        return builtin_as_value(emitter, builtin, span)
    if builtin.is_constant:
        return emitter.out.constant(builtin.function())
    code = emitter.out.apply(builtin.function, *["run"] * builtin.takes_run)
    if builtin.role is Role.DYNAMIC:
        code = f"run.dynamic.get({_dynamic_key(emitter, builtin)}, {code})"
    return emitter.out.compute(code, kind_of(builtin.returns), span)


def _dynamic_key(emitter: Emitter, target: Symbol | Builtin) -> str:
    if isinstance(target, Builtin):
        return emitter.out.constant(target.name).code
    assert target.declaration is not None
    return str(emitter.keyed_sites[target.declaration].key)


def owner_at(emitter: Emitter, root: tree.Expression) -> tuple[str, str] | None:
    """Return the code for the table and the key that record a variable's ownership, or None if it needs no record."""
    target = emitter.analysis.target_of(root)
    if isinstance(root, tree.Next) and isinstance(target, Symbol) and target.is_mutated:
        return "run.owned", emitter.frame.slot(target)
    return owner_of(emitter, target) if isinstance(target, Symbol) else None


def owner_of(emitter: Emitter, symbol: Symbol) -> tuple[str, str] | None:
    if not symbol.is_mutated or symbol.kind in ("state", "dynamic"):
        return None
    if symbol.kind == "prop":
        return "run.owned", emitter.out.constant(symbol.storage_key).code
    if symbol.body is not emitter.frame.body:
        return None
    emitter.frame.uses_owned = True
    return "owned", str(emitter.out.variables[emitter.frame.variables[symbol]])


def declare(emitter: Emitter, symbol: Symbol, kind: type) -> str:
    """Make the Python variable for a symbol, which the caller must assign."""
    name = emitter.frame.variables[symbol] = emitter.out.variable()
    emitter.kinds.widen(symbol, ANY if symbol.is_mutated and kind is not str else kind)
    return name


def bind(emitter: Emitter, symbol: Symbol, value: Operand) -> None:
    """Declare a variable and assign its first value."""
    emitter.out.assign(declare(emitter, symbol, value.kind), value)
    forget_ownership(emitter, symbol)
    if symbol.kind == "dynamic":
        _set_dynamic(emitter, symbol, emitter.frame.variable(symbol))


def forget_ownership(emitter: Emitter, symbol: Symbol) -> None:
    if owner := owner_of(emitter, symbol):
        emitter.out.emit(emitter.out.apply(ownership.forget, *owner))


def _set_dynamic(emitter: Emitter, target: Symbol | Builtin, code: str) -> None:
    emitter.out.spend(emitter.analysis.dynamic_count)  # The write copies every dynamic variable.
    emitter.out.emit(f"run.dynamic = {{**run.dynamic, {_dynamic_key(emitter, target)}: {code}}}")


def emit_assignment(emitter: Emitter, node: tree.Assignment) -> None:
    """Emit an assignment: as a store into a part or as a write of the whole variable."""
    out = emitter.out
    root, key_nodes = tree.root_and_keys(node.target)
    keys = emit_keys(emitter, key_nodes)
    planned = timelines.state_in_timeline(emitter, root)
    if node.operator:
        whole = timelines.read_state(emitter, root, read_root(emitter, root), keys, Access.INSPECT)
        current = descend(emitter, whole, keys, key_nodes)
        change = emitter.expression(node.value)
        value = operators.binary(out, node.operator.text, current, change, node.span, node.value.span)
    else:
        value = emitter.expression(node.value)
    if planned is None:
        _store(emitter, root, keys, value, node)
        return
    value = out.atom(operators.finite(out, value, node.value.span))
    with out.compound(f"if {timelines.in_timeline(emitter)}") as line:
        timelines.write_state(emitter, planned, keys, value, node.span)
    with out.into(line.otherwise):
        _store(emitter, root, keys, value, node)


def _store(emitter: Emitter, root: tree.Expression, keys: list[Operand], value: Operand, node: tree.Assignment) -> None:
    out, owner = emitter.out, owner_at(emitter, root)
    if keys:
        value = operators.finite(out, value, node.value.span)
        out.spend(2 * len(keys))
        arguments = *(owner or ("{}", "0")), read_root(emitter, root), as_tuple(*keys), value
        value = out.compute(out.apply(ownership.store, "run", *arguments), ANY, node.target.span)
        if not owner:  # With no record of ownership, the new container must count as shared at once.
            out.emit(out.apply(ownership.share, "{}", "0", value))
    elif owner:
        out.emit(out.apply(ownership.forget, *owner))
    write_root(emitter, root, value, node)


def may_change(emitter: Emitter, root: tree.Expression, during: tree.Node) -> bool:
    """Say whether evaluating `during` might write the prop or the state at `root`."""
    target = emitter.analysis.target_of(root)
    return isinstance(target, Symbol) and target.kind in ("prop", "state") and emitter.effects.may_write(during, target)


def access_during(emitter: Emitter, node: tree.Expression, during: tree.Node, wanted: Access) -> Access:
    """Return `wanted`, or ESCAPE if the variable that `node` reads might be written while `during` runs."""
    root = tree.root_and_keys(node)[0]
    target = emitter.analysis.target_of(root)
    if not isinstance(target, Symbol) or not target.is_mutated:
        return wanted
    may_be_written = target in emitter.effects.written_in(during) or may_change(emitter, root, during)
    return Access.ESCAPE if may_be_written else wanted


def write_root(emitter: Emitter, root: tree.Expression, value: Operand, node: tree.Assignment) -> None:
    out, target = emitter.out, emitter.analysis.target_of(root)
    assert target is not None
    if isinstance(target, Builtin):
        value = emitter.convert(value, target.returns, f"`{target.name}`", node.value.span)
        _set_dynamic(emitter, target, operators.finite(out, value, node.value.span).code)
    elif target.kind == "dynamic":
        _set_dynamic(emitter, target, value.code)
    elif target.kind == "state":
        out.assign(f"run.pending[{emitter.frame.slot(target)}]", operators.finite(out, value, node.value.span))
    elif target.kind == "prop":
        timelines.forbid_prop_assignment(emitter, target, node.target.span)
        value = operators.finite(out, value, node.value.span)
        out.emit(f"run.props[{out.constant(target.storage_key).code}] = {value.code}")
        out.emit("run.wrote_prop = True")
    else:
        emitter.kinds.widen(target, value.kind)
        out.assign(emitter.frame.write(emitter.frame.variables[target], target), value)
