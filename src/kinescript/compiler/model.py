"""What name resolution finds out about a script and its imports."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kinescript.diagnostics import ScriptError, Span
from kinescript.library.registry import Builtin
from kinescript.syntax import tree


@dataclass(eq=False)
class Body:
    """Code that becomes one Python function."""

    kind: str
    """"main", "function", "drawable", "block" (an `on_*` one) or "initialiser"."""
    name: str
    node: tree.Node
    parent: "Body | None"
    path: str
    """The file and the named functions that it stands in."""
    captures: dict["Symbol", None] = field(default_factory=dict)
    own_name: "Symbol | None" = None
    has_measurement: bool = False
    nodes: list[tree.Node] = field(default_factory=list)
    """Its calls, names, assignments and so on, without those of the functions inside it."""
    traits: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Symbol:
    word: tree.Word
    kind: str
    """A declaration's keyword, or "parameter", or "element" for a loop's variable."""
    body: Body
    declaration: tree.Declaration | None = None
    visible: Span | None = None
    """Where it can be named, unless it is global."""
    is_global: bool = False
    is_timeless: bool = False
    """A param, a constant, or a function that depends on nothing else."""
    is_assigned: bool = False
    is_written_into: bool = False
    """Whether a part of it is assigned, or pushed onto."""
    is_kept: bool = False
    """Whether it is ever read other than to look inside it."""

    @property
    def name(self) -> str:
        return self.word.text

    @property
    def function(self) -> tree.FunctionLiteral | None:
        """The function that it always holds."""
        value = self.declaration.value if self.declaration and self.kind in ("fn", "let") else None
        return value if isinstance(value, tree.FunctionLiteral) and not self.is_assigned else None


class Use(NamedTuple):
    node: tree.Name
    symbol: Symbol
    body: Body
    is_early: bool
    """Whether it stands above the declaration."""


@dataclass(eq=False)
class Item:
    """A top-level statement, or one entry of `canvas`."""

    node: tree.Statement | tree.Entry
    body: Body
    symbol: Symbol | None = None
    uses: list[Use] = field(default_factory=list)
    """Of other top-level names."""
    depends_on_time: bool = False
    """Whether it draws, or reads anything but its uses and built-ins that depend only on their arguments."""


@dataclass(eq=False)
class Module:
    name: str
    """Its path from the script's folder; empty for the script itself."""
    script: tree.Script
    main: Body
    items: list[Item] = field(default_factory=list)
    imports: dict[str, "Module"] = field(default_factory=dict)
    globals: dict[str, Symbol] = field(default_factory=dict)


@dataclass(eq=False)
class Analysis:
    modules: list[Module] = field(default_factory=list)
    """Each after those that it imports, so the script itself is last."""
    targets: dict[tree.Name, Symbol | Builtin] = field(default_factory=dict)
    symbols: dict[tree.Word, Symbol] = field(default_factory=dict)
    bodies: dict[tree.Node, Body] = field(default_factory=dict)
    labels: dict[tree.Node, str] = field(default_factory=dict)
    """Every site that may have an identity, in source order, with what it is and where it stands."""
    errors: list[ScriptError] = field(default_factory=list)

    def target_of(self, expression: tree.Node) -> Symbol | Builtin | None:
        name = expression.name if isinstance(expression, tree.Next) else expression
        return self.targets.get(name) if isinstance(name, tree.Name) else None

    def callee_of(self, call: tree.Call) -> Body | Builtin | None:
        """What a call is known to call."""
        target = self.target_of(call.callee) if isinstance(call.callee, tree.Name) else None
        if isinstance(target, Symbol):
            return self.bodies[target.function] if target.function else None
        return target if target and target.is_callable else None
