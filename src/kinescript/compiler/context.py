"""What the parts of the emitter share: the program being emitted, and the function that they are in."""

from dataclasses import dataclass, field

from kinescript.compiler.builder import Builder, Line
from kinescript.compiler.effects import Effects
from kinescript.compiler.model import Analysis, Body, Symbol
from kinescript.diagnostics import Fault, ScriptError, Span
from kinescript.runtime.identity import MASK, MULTIPLIER
from kinescript.runtime.program import Mark, RegionKind
from kinescript.syntax import tree

LINES_PER_STEP = 250
"""A pass or a call costs one more step for this many emitted lines, so a huge body cannot outlast the limit."""


@dataclass(eq=False)
class Scope:
    """The identity scope of a function or loop pass. It is computed only if something asks for it."""

    variable: str
    is_used: bool = False


@dataclass(eq=False)
class Frame:
    """The Python function that is being emitted."""

    body: Body
    scopes: list[Scope]
    uses_owned: bool = False
    """Whether it needs the variable `owned`, for the ownership of its locals."""
    variables: dict[Symbol, str] = field(default_factory=dict)
    slots: dict[Symbol, str] = field(default_factory=dict)
    """The variable that holds the identity of each state."""
    epilogue: list[str] = field(default_factory=list)
    """To be run before each return."""
    gate_lines: int = 0


@dataclass(eq=False)
class PlannedRegion:
    lines: list[Line]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    span: Span
    kind: RegionKind


class Context:
    frame: Frame

    def __init__(
        self, analysis: Analysis, effects: Effects, marks: dict[tree.Node, Mark], kinds: dict[Symbol, type]
    ) -> None:
        self.analysis = analysis
        self.effects = effects
        self.marks = marks
        self.kinds = kinds
        """Of variables. They last from one attempt to the next, and only ever widen."""
        self.widened = False
        self.out = Builder()
        self.errors: list[ScriptError] = []
        self.regions: dict[str, PlannedRegion] = {}
        self._names: dict[object, str] = {}

    def report(self, fault: Fault, span: Span) -> None:
        self.errors.append(ScriptError(span, fault.message, fault.hint or None))

    def global_name(self, prefix: str, thing: object) -> str:
        return self._names.setdefault((prefix, thing), f"{prefix}{len(self._names)}")

    def prop_name(self, symbol: Symbol) -> str:
        """Its key among the props or params, which a live edit does not change."""
        return f"{symbol.body.path}::{symbol.name}" if symbol.body.path else symbol.name

    def identity(self, node: tree.Node) -> str:
        self.frame.scopes[-1].is_used = True
        return f"{self.frame.scopes[-1].variable} + {self.marks[node].key}"

    def identity_if_needed(self, node: tree.Node) -> str:
        return self.identity(node) if self.effects.needs_identity(self.effects.of(node)) else "0"

    def open_scope(self, scope: Scope, identity: str) -> None:
        self.out.emit(f"{scope.variable} = (({identity}) * {MULTIPLIER}) & {MASK}", None)

    def charge(self, lines: int, span: Span | None) -> None:
        self.out.emit(f"run.steps -= {1 + lines // LINES_PER_STEP}", span)
        self.out.emit("if run.steps < 0: run.overrun()", span)

    def forbid_when_sealed(self, refusal: str, span: Span) -> None:
        """Only a function can find itself in a handler: the script and drawables run nowhere else."""
        if self.frame.body.kind not in ("main", "drawable"):
            self.out.emit(f"if run.sealed: {refusal}", span)
