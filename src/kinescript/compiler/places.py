"""Emits reads and writes of variables and their parts, and keeps track of ownership (see `runtime.ownership`)."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from functools import cached_property

from kinescript.compiler import operators
from kinescript.compiler.arguments import convert, kind_of
from kinescript.compiler.builder import ANY, Operand, as_tuple, either
from kinescript.compiler.context import Context
from kinescript.compiler.model import Symbol
from kinescript.compiler.resolver import pushed_value
from kinescript.diagnostics import Fault, Span
from kinescript.library.registry import Builtin, Role
from kinescript.runtime import ownership
from kinescript.runtime.values import Array
from kinescript.syntax import tree


class Access(Enum):
    KEEP = auto()
    """The reader may keep the value."""
    BORROW = auto()
    """It may keep parts, but is done with the value itself before that is next written."""
    LOOK = auto()


class Places(Context, ABC):
    constants: dict[Symbol, Operand]

    @abstractmethod
    def expression(self, node: tree.Expression, access: Access = Access.KEEP) -> Operand: ...

    @abstractmethod
    def builtin_as_value(self, builtin: Builtin, span: Span) -> Operand: ...

    def read(self, node: tree.Expression, access: Access) -> Operand:
        """A variable, or a chain of indexes on anything."""
        root, key_nodes = tree.root_and_keys(node)
        is_variable = isinstance(root, tree.Name | tree.Next)
        owner = self._owner(root) if is_variable else None
        # A key might write into an owned variable in place, so that is read after its keys.
        base = None if owner else self._read_root(root) if is_variable else self.expression(root)
        keys = self._keys(key_nodes)
        value = self._descend(base or self._read_root(root), keys, key_nodes)
        if owner is None or access is Access.LOOK:
            return value
        if keys:
            shared = self.out.apply(ownership.share, *owner, value, as_tuple(*keys))
            self.out.emit(f"if {operators.not_number(value)}: {value.code} = {shared}", None)
        else:
            self.out.emit(
                self.out.apply(ownership.lend if access is Access.BORROW else ownership.share, *owner, value), None
            )
        return value

    def _keys(self, nodes: list[tree.Expression]) -> list[Operand]:
        return [self.out.atom(self.expression(node)) for node in nodes]

    def _descend(self, value: Operand, keys: list[Operand], nodes: list[tree.Expression]) -> Operand:
        for key, node in zip(keys, nodes, strict=True):
            value = operators.element(self.out, value, key, node.span)
        return value

    def _read_root(self, root: tree.Expression) -> Operand:
        out, target = self.out, self.analysis.target_of(root)
        assert target is not None
        if isinstance(target, Builtin):
            return self._read_builtin(target, root.span)
        if isinstance(root, tree.Next):
            return out.compute(
                f"run.pending.get({self.frame.slots[target]}, {self.frame.variables[target]})", ANY, None
            )
        if target.kind == "prop":
            return out.compute(f"run.props[{out.constant(self.prop_name(target)).code}]", ANY, root.span)
        if target.is_global:
            return self.constants.get(target) or Operand(self.global_name("g", target))
        name = self.frame.variables[target]
        if target.kind == "dynamic":
            return out.compute(f"run.dynamic.get({self._dynamic_key(target)}, {name})", ANY, None)
        kind = self.kinds.get(target, ANY)
        return Operand(name, kind if target.is_assigned and target.kind != "state" else out.facts.get(name, kind))

    def _read_builtin(self, builtin: Builtin, span: Span) -> Operand:
        if builtin.is_callable:
            return self.builtin_as_value(builtin, span)
        if builtin.is_constant:
            return self.out.constant(builtin.function())
        code = self.out.apply(builtin.function, *["run"] * builtin.takes_run)
        if builtin.role is Role.DYNAMIC:
            code = f"run.dynamic.get({self._dynamic_key(builtin)}, {code})"
        return self.out.compute(code, kind_of(builtin.returns), span)

    def _dynamic_key(self, target: Symbol | Builtin) -> str:
        if isinstance(target, Builtin):
            return self.out.constant(target.name).code
        assert target.declaration is not None
        return str(self.marks[target.declaration].key)

    def _owner(self, root: tree.Expression) -> tuple[str, str] | None:
        """Where the ownership of a variable is noted, if it is ever written into."""
        target = self.analysis.target_of(root)
        if isinstance(root, tree.Next) and isinstance(target, Symbol) and target.is_written_into:
            return "run.owned", self.frame.slots[target]
        return self.owner_of(target) if isinstance(target, Symbol) else None

    def owner_of(self, symbol: Symbol) -> tuple[str, str] | None:
        if not symbol.is_written_into or symbol.kind in ("state", "dynamic"):
            return None
        if symbol.kind == "prop":
            return "run.owned", self.out.constant(self.prop_name(symbol)).code
        if symbol.body is not self.frame.body:
            return None
        self.frame.uses_owned = True
        return "owned", self.frame.variables[symbol][1:]

    def declare(self, symbol: Symbol, kind: type) -> str:
        """A new variable, for the caller to assign."""
        name = self.frame.variables[symbol] = self.out.variable()
        self._note_kind(symbol, ANY if symbol.is_written_into else kind)
        return name

    def bind(self, symbol: Symbol, value: Operand) -> None:
        self.out.emit(f"{self.declare(symbol, value.kind)} = {value.code}", None)
        self.forget(symbol)
        if symbol.kind == "dynamic":
            self._set_dynamic(symbol, self.frame.variables[symbol])

    def forget(self, symbol: Symbol) -> None:
        if owner := self.owner_of(symbol):
            self.out.emit(self.out.apply(ownership.forget, *owner), None)

    def _note_kind(self, symbol: Symbol, kind: type) -> None:
        known = self.kinds.get(symbol)
        self.kinds[symbol] = kind if known is None else either(known, kind)
        self.widened |= known is not None and self.kinds[symbol] is not known

    @cached_property
    def _dynamic_count(self) -> int:
        return sum(symbol.kind == "dynamic" for symbol in self.analysis.symbols.values())

    def _set_dynamic(self, target: Symbol | Builtin, code: str) -> None:
        self.out.spend(self._dynamic_count)  # They are all copied.
        self.out.emit(f"run.dynamic = {{**run.dynamic, {self._dynamic_key(target)}: {code}}}", None)

    def assign(self, node: tree.Assignment) -> None:
        out = self.out
        root, key_nodes = tree.root_and_keys(node.target)
        keys = self._keys(key_nodes)
        owner = self._owner(root)
        pushed = pushed_value(self.analysis, node) if owner else None
        if pushed and owner and not self._may_change(root, pushed):
            value = operators.finite(out, self.expression(pushed), pushed.span)
            whole = self._read_root(root)
            convert(out, self._descend(whole, keys, key_nodes), Array, "what is pushed onto", node.value.span)
            code = out.apply(ownership.append, "run", *owner, whole, as_tuple(*keys), value)
            self._write_root(root, out.compute(code, ANY, node.value.span), node)
            return
        if node.operator:
            current = self._descend(self._read_root(root), keys, key_nodes)
            change = self.expression(node.value)
            value = operators.binary(out, node.operator.text, current, change, node.span, node.value.span)
        else:
            value = self.expression(node.value)
        if keys:
            value = operators.finite(out, value, node.value.span)
            out.spend(2 * len(keys))
            arguments = *(owner or ("{}", "0")), self._read_root(root), as_tuple(*keys), value
            value = out.compute(out.apply(ownership.store, "run", *arguments), ANY, node.target.span)
            if not owner:
                out.emit(out.apply(ownership.share, "{}", "0", value), None)
        elif owner:
            out.emit(out.apply(ownership.forget, *owner), None)
        self._write_root(root, value, node)

    def _may_change(self, root: tree.Expression, during: tree.Node) -> bool:
        """Whether evaluating a node might write the stored variable at `root`."""
        target = self.analysis.target_of(root)
        return (
            isinstance(target, Symbol) and target.kind in ("prop", "state") and self.effects.may_write(during, target)
        )

    def access_during(self, node: tree.Expression, during: tree.Node, wanted: Access) -> Access:
        """`wanted`, unless the variable that `node` reads might be written while `during` runs."""
        root = tree.root_and_keys(node)[0]
        target = self.analysis.target_of(root)
        if not isinstance(target, Symbol) or not target.is_written_into:
            return wanted
        return Access.KEEP if target in self.effects.written_in(during) or self._may_change(root, during) else wanted

    def _write_root(self, root: tree.Expression, value: Operand, node: tree.Assignment) -> None:
        out, target = self.out, self.analysis.target_of(root)
        assert target is not None
        if isinstance(target, Builtin):
            try:
                value = convert(out, value, target.returns, f"`{target.name}`", node.value.span)
            except Fault as fault:
                self.report(fault, node.value.span)
            self._set_dynamic(target, operators.finite(out, value, node.value.span).code)
        elif target.kind == "dynamic":
            self._set_dynamic(target, value.code)
        elif target.kind == "state":
            out.emit(
                f"run.pending[{self.frame.slots[target]}] = {operators.finite(out, value, node.value.span).code}", None
            )
        elif target.kind == "prop":
            value = operators.finite(out, value, node.value.span)
            out.emit(f"run.props[{out.constant(self.prop_name(target)).code}] = {value.code}", None)
            out.emit("run.wrote_prop = True", None)
        else:
            self._note_kind(target, value.kind)
            out.emit(f"{self.frame.variables[target]} = {value.code}", None)
