"""The state that all of emission shares: the module being built, the current function and the inferred kinds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from kinescript.base.diagnostics import Fault, ScriptError, Span
from kinescript.compiler.analysis.effects import Effects
from kinescript.compiler.analysis.model import Analysis, Body, Symbol
from kinescript.compiler.emit import arguments
from kinescript.compiler.emit.builder import ANY, EmittedLine, Operand, PythonBuilder, join_kinds
from kinescript.compiler.emit.unit import SharedNames, Unit
from kinescript.library.registry import Builtin
from kinescript.runtime.identity import MASK, MULTIPLIER
from kinescript.runtime.program import Closure, KeyedSite, Region, RegionKind, Relocation
from kinescript.runtime.values.model import Signature, Value
from kinescript.syntax import tree

LINES_PER_STEP = 250
"""An iteration or a call costs one more step for this many emitted lines, so a huge body cannot outlast the limit."""
MAX_INFERENCE_ROUNDS = 3
"""A chain of assignments can widen one more variable in every round, so inference gives up after this many."""


class Access(Enum):
    """What the consumer of an expression may do with its value. The less, the fewer copies later writes make."""

    ESCAPE = auto()
    """The consumer may keep the value."""
    BORROW = auto()
    """The consumer may keep parts, but has finished with the value itself before its variable is next written."""
    INSPECT = auto()
    """The consumer keeps nothing."""


class KindTable:
    """The inferred kind of each local variable. Kinds only widen, and carry over to the next round of emission."""

    def __init__(self, captured: dict[Symbol, type]) -> None:
        self._captured, self._kinds, self._rounds = captured, dict(captured), 0
        self._has_widened = False
        """Whether code emitted in this round may rely on a kind that has proved too narrow."""

    def of(self, symbol: Symbol) -> type:
        return self._kinds.get(symbol, ANY)

    def widen(self, symbol: Symbol, kind: type) -> None:
        """Record that a variable may hold a value of `kind`."""
        known = self._kinds.get(symbol)
        self._kinds[symbol] = kind if known is None else join_kinds(known, kind)
        self._has_widened |= known is not None and self._kinds[symbol] is not known

    def end_round(self) -> bool:
        """Say whether the round that has ended was the last. After too many, assume nothing of what is assigned."""
        has_widened, self._has_widened, self._rounds = self._has_widened, False, self._rounds + 1
        if self._rounds == MAX_INFERENCE_ROUNDS:
            self._kinds = {symbol: ANY for symbol in self._kinds if symbol.is_assigned} | self._captured
        return not has_widened


@dataclass(eq=False)
class IdentityScope:
    """The identity scope of a call or a loop iteration. It is computed only if a site inside needs an identity."""

    variable: str
    is_used: bool = False


@dataclass(eq=False)
class RegionBuilder:
    """A JIT region as it is emitted. The fields that `runtime.program.Region` also has mean the same."""

    span: Span
    kind: RegionKind
    lines: list[EmittedLine] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """The Python variables that the region reads or writes."""
    written: dict[str, Symbol | None] = field(default_factory=dict)
    """The Python variables that the region writes, each with the script's variable that it holds, if any."""
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


@dataclass(eq=False)
class FunctionState:
    """The Python function that is being emitted.

    A JIT region must be passed the variables that it uses. So code that names a variable declared by an earlier
    statement gets the name through `variable`, `slot`, `use` or `write`, which tell the enclosing regions.
    """

    body: Body
    scopes: list[IdentityScope]
    variables: dict[Symbol, str] = field(default_factory=dict)
    """The Python variable that holds each of the script's variables."""
    slots: dict[Symbol, str] = field(default_factory=dict)
    """The Python variable that holds the identity of each state."""
    epilogue: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    """The statements to run before each return, last first, each with the variables that it reads."""
    regions: list[RegionBuilder] = field(default_factory=list)
    """The JIT regions that enclose the code being emitted."""
    uses_owned: bool = False
    """Whether the function needs the variable `owned`, which records the ownership of its locals."""
    uncharged_lines: int = 0
    """How many of the function's lines belong to JIT entries, and so cost no steps."""

    def variable(self, symbol: Symbol) -> str:
        return self.use(self.variables[symbol])

    def slot(self, symbol: Symbol) -> str:
        return self.use(self.slots[symbol])

    def use(self, name: str) -> str:
        for region in self.regions:
            region.used.add(name)
        return name

    def write(self, name: str, symbol: Symbol | None = None) -> str:
        for region in self.regions:
            region.written[name] = symbol
        return self.use(name)


class Constant(NamedTuple):
    """What is known of a constant or a param at compile time."""

    kind: type
    value: Value
    """This is `...` unless the value is written in line."""
    fingerprint: Hashable
    """This differs if the other two do. The value itself could be exponentially slow to compare."""


@dataclass(eq=False)
class Emitter:
    """One round of emission of one unit. The other modules of this package are functions over it."""

    analysis: Analysis
    effects: Effects
    keyed_sites: dict[tree.Node, KeyedSite]
    kinds: KindTable
    emit_expression: Callable[["Emitter", tree.Expression, Access], Operand]
    emit_statement: Callable[["Emitter", tree.Statement], None]
    """The grammar is recursive and imports are not, so the two dispatchers are passed in."""
    out: PythonBuilder = field(default_factory=PythonBuilder)
    frame: FunctionState = field(init=False)
    constants: dict[Symbol, Constant] = field(default_factory=dict)
    """The constants and params that have been defined so far."""
    regions: dict[str, RegionBuilder] = field(default_factory=dict)
    """The finished JIT regions, by the global name of each one's entry."""
    function_names: dict[str, str] = field(default_factory=dict)
    """What a call stack calls each emitted function."""
    closures: dict[str, Closure] = field(default_factory=dict)
    """What a live edit needs to know of each of the script's functions, by its emitted name."""
    signatures: dict[Body, Signature] = field(default_factory=dict)
    reusable: dict[Hashable, Unit] = field(default_factory=dict)
    """The units that a later round or a later compile may reuse, by their fingerprints."""
    units: list[tuple[Unit, Relocation]] = field(default_factory=list)
    other_regions: int = 0
    """How many regions the rest of the program has so far."""
    unit: Body | None = None
    """The outermost function that this emits, or None if it emits what lies outside all functions."""
    builtin_values: dict[Builtin, Span] = field(default_factory=dict)
    """The built-ins that a unit uses as values, each with its first use."""
    imports: set[str] = field(default_factory=set)
    """The shared names that it has used."""
    shared_names: SharedNames = field(default_factory=SharedNames)
    _own_names: dict[object, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.frame = FunctionState(self.analysis.modules[-1].main, [])

    @property
    def region_count(self) -> int:
        return self.other_regions + len(self.regions)

    def for_unit(self, body: Body, kinds: KindTable) -> "Emitter":
        """Return an emitter for one round of an outermost function."""
        return Emitter(
            *(self.analysis, self.effects, self.keyed_sites, kinds, self.emit_expression, self.emit_statement),
            out=PythonBuilder(self.shared_names.suffix_of(body), self.out.size),
            constants=self.constants,
            other_regions=self.region_count,
            unit=body,
            shared_names=self.shared_names,
        )

    def finish(self, span: Span, size_before: int) -> Unit:
        out = self.out
        listing, sites, numbers = out.listing()
        regions = {
            name: Region(
                listing, [numbers[line] for line in each.lines], each.inputs, each.outputs, each.span, each.kind
            )
            for name, each in self.regions.items()
        }
        return Unit(
            *(span, listing, sites, out.support, regions, self.function_names, self.closures, self.builtin_values),
            imports=self.imports,
            size=out.size - size_before,
            line_count=out.line_count,
            unpaid_work=out.unpaid_work,
        )

    def expression(self, node: tree.Expression, access: Access = Access.ESCAPE) -> Operand:
        return self.emit_expression(self, node, access)

    def statement(self, node: tree.Statement) -> None:
        self.emit_statement(self, node)

    def report(self, fault: Fault, span: Span) -> None:
        self.analysis.errors.append(ScriptError(span, fault.message, fault.hint or None))

    def convert(self, value: Operand, annotation: object, what: str, span: Span) -> Operand:
        """Check and convert an operand, and report a literal that does not fit."""
        try:
            return arguments.convert(self.out, value, annotation, what, span)
        except Fault as fault:
            self.report(fault, span)
            return value

    def global_name(self, prefix: str, thing: object) -> str:
        """Name a global of the emitted module. The same prefix and thing always get the same name."""
        is_outermost = isinstance(thing, Body) and not (thing.parent and thing.parent.parent)
        if isinstance(thing, Symbol | Builtin) or (isinstance(thing, Body) and is_outermost):
            self.imports.add(name := prefix + self.shared_names.suffix_of(thing))
            return name
        return self._own_names.setdefault((prefix, thing), f"{prefix}{len(self._own_names)}{self.out.suffix}")

    def identity(self, node: tree.Node) -> str:
        """Return the code for a site's identity: the innermost scope plus the site's key."""
        scope = self.frame.scopes[-1]
        scope.is_used = True
        return f"{self.frame.use(scope.variable)} + {self.keyed_sites[node].key}"

    def identity_if_needed(self, node: tree.Node) -> str:
        return self.identity(node) if self.effects.needs_identity(self.effects.of(node)) else "0"

    def open_scope(self, scope: IdentityScope, identity: str) -> None:
        """Emit `runtime.identity.scope_of`, in line."""
        self.out.emit(f"{scope.variable} = (({identity}) * {MULTIPLIER}) & {MASK}")

    def charge(self, lines: int, span: Span | None) -> None:
        """Emit the step count and the limit check for an iteration or a call whose body has `lines` lines."""
        self.out.emit(f"budget.steps -= {1 + lines // LINES_PER_STEP}", span)
        self.out.emit("if budget.steps < 0: budget.overrun()", span)

    def forbid_when_restricted(self, failure: str, span: Span) -> None:
        """Emit `failure` for the case that this code runs in a handler, which the script and drawables never do."""
        if self.frame.body.kind not in ("main", "drawable"):
            self.out.emit(f"if run.restricted: {failure}", span)
