"""The results of name resolution, as side tables over the syntax tree. Only calls' arguments are ever changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from kinescript.base.diagnostics import ScriptError, Span
from kinescript.library.registry import Builtin
from kinescript.runtime.program import FilmFacts
from kinescript.syntax import tree
from kinescript.syntax.incremental import Lease

T = TypeVar("T")


@dataclass(eq=False)
class Body:
    """A piece of script that becomes one Python function."""

    kind: str
    """One of "main", "function", "drawable", "block" (such as `on_frame`) and "initialiser" (of a prop or param)."""
    name: str
    """What messages and call stacks call it."""
    node: tree.Node
    parent: "Body | None"
    path: str
    """The file and the named functions that enclose it."""
    captures: dict["Symbol", None] = field(default_factory=dict)
    """The variables of enclosing bodies that it uses, as an ordered set."""
    own_name: "Symbol | None" = None
    """The symbol that its `fn` or `drawable` declaration binds, if it has one."""
    has_measurement: bool = False
    updated: "Symbol | None" = None
    """The parameter that it updates and returns, whose ownership a caller may lend it."""
    nodes: list[tree.Node] = field(default_factory=list)
    """Its calls, names, assignments and other nodes, without those of the functions nested in it."""
    variables: list[tree.Name] = field(default_factory=list)
    """Its uses of the script's own names, whether it reads or assigns them."""
    sites: list[tree.Node] = field(default_factory=list)
    """Those of its nodes that have labels."""
    children: list["Body"] = field(default_factory=list)
    """The functions and drawables that are written directly in it."""
    traits: set[str] = field(default_factory=set)
    """What it may do, with all that it may call; see `effects`."""
    summaries: dict[type, Any] = field(default_factory=dict)
    """What later passes have found in its own nodes, by class. They outlast an edit that keeps its `meanings`."""
    meanings: list[object] = field(default_factory=list)
    """What its variables stood for when the summaries were made. A summary may rely on nothing else outside it."""

    def summary(self, kind: type[T], summarise: Callable[["Body"], T]) -> T:
        if kind not in self.summaries:
            self.summaries[kind] = summarise(self)
        found: T = self.summaries[kind]
        return found


@dataclass(eq=False)
class Symbol:
    """A name that the script declares."""

    word: tree.Word
    kind: str
    """The declaration's keyword, or "parameter", or "element" for a loop's variable."""
    body: Body
    declaration: tree.Declaration | None = None
    visible: Span | None = None
    """The text in which the name is in scope, unless it is global."""
    is_global: bool = False
    """Whether every function can use it without capturing it."""
    is_constant: bool = False
    """Whether it is a param, or a `let` or a function that depends only on other constants."""
    is_assigned: bool = False
    has_stores: bool = False
    """Whether a part of its value is ever assigned."""
    is_updated: bool = False
    """Whether it is ever updated in place; see `updates`."""
    is_appended_to: bool = False
    """Whether it is a local string that grows in place."""
    escapes: bool = False
    """Whether its value is ever read other than to look inside it."""

    @property
    def name(self) -> str:
        return self.word.text

    @property
    def is_mutated(self) -> bool:
        return self.has_stores or self.is_updated or self.is_appended_to

    @property
    def storage_key(self) -> str:
        """The key of a prop or a param among the others, which a live edit does not change."""
        return f"{self.body.path}::{self.name}" if self.body.path else self.name

    @property
    def function(self) -> tree.FunctionLiteral | None:
        """The function that the symbol always holds, if there is one."""
        value = self.declaration.value if self.declaration and self.kind in ("fn", "let") else None
        return value if isinstance(value, tree.FunctionLiteral) and not self.is_assigned else None


class Use(NamedTuple):
    """One reference to a symbol."""

    node: tree.Name
    symbol: Symbol
    body: Body
    is_early: bool
    """Whether the reference stands above the declaration."""


@dataclass(eq=False)
class TopLevelItem:
    """A top-level statement, or one entry of `canvas`."""

    node: tree.Statement | tree.Entry
    body: Body
    symbol: Symbol | None = None
    uses: list[Use] = field(default_factory=list)
    """Its references to other top-level names."""
    depends_on_time: bool = False
    """Whether it draws, keeps state, or uses a built-in that is not a pure function."""


@dataclass(eq=False)
class Module:
    """One file of the program."""

    name: str
    """The file's path from the script's folder, which is empty for the script itself."""
    script: tree.Script
    main: Body
    items: list[TopLevelItem] = field(default_factory=list)
    imports: dict[str, "Module"] = field(default_factory=dict)
    globals: dict[str, Symbol] = field(default_factory=dict)


@dataclass(eq=False)
class Analysis:
    """All that is known about a script and its imports."""

    lease: Lease = field(default_factory=Lease)
    """Releasing this lets later analyses reuse the trees. Only the errors and the remarks may be read afterwards."""
    modules: list[Module] = field(default_factory=list)
    """The files, each after those that it imports, so the script itself is last."""
    targets: dict[tree.Name, Symbol | Builtin] = field(default_factory=dict)
    """What each use of a name refers to."""
    symbols: dict[tree.Word, Symbol] = field(default_factory=dict)
    """The symbol that each declared word introduces."""
    bodies: dict[tree.Node, Body] = field(default_factory=dict)
    labels: dict[tree.Node, str] = field(default_factory=dict)
    """Every site that may have an identity, in source order, with a label for what and where it is."""
    updates: dict[tree.Node, tree.Expression] = field(default_factory=dict)
    """The assignments and returns that may work in place, each with the variable or part that it updates."""
    appends: dict[tree.Node, tree.Expression] = field(default_factory=dict)
    """The assignments that append to a string, each with what it appends."""
    film: FilmFacts | None = None
    in_timelines: set[Body] = field(default_factory=set)
    """The bodies that may run in a timeline."""
    lengths: set[tree.Node] = field(default_factory=set)
    """In a film, the variables that are read only for the `length` of their value, or of a part of it."""
    errors: list[ScriptError] = field(default_factory=list)
    remarks: list[ScriptError] = field(default_factory=list)
    """What is valid, but probably not what was meant."""
    block_statements: dict[tuple[str, int], ScriptError] = field(default_factory=dict)
    """The blocks that were parsed as trailing but are statements, by file and offset, each with a remark."""
    kit_members: set[tuple[str, str]] = field(default_factory=set)
    """The declarations of the standard kit that the program uses, by module and name. No others are loaded."""

    @cached_property
    def dynamic_count(self) -> int:
        return sum(symbol.kind == "dynamic" for symbol in self.symbols.values())

    def target_of(self, expression: tree.Node) -> Symbol | Builtin | None:
        """Return what a name, or `next` and a name, refers to. Any other expression has no target."""
        name = expression.name if isinstance(expression, tree.Next) else expression
        return self.targets.get(name) if isinstance(name, tree.Name) else None

    def variable_of(self, expression: tree.Expression) -> Symbol | Builtin | None:
        """Return the variable at the root of a chain of indexes, such as the `a` of `a[i].x`."""
        return self.target_of(tree.root_and_keys(expression)[0])

    def callee_of(self, call: tree.Call) -> Body | Builtin | None:
        """Return what a call always calls, or None if that is known only at run time."""
        target = self.target_of(call.callee) if isinstance(call.callee, tree.Name) else None
        if isinstance(target, Symbol):
            return self.bodies[target.function] if target.function else None
        return target if target and target.is_callable else None
