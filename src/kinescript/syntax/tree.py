"""The syntax tree. Nodes compare by identity, so later stages can key their findings by node."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

from kinescript.base.diagnostics import ScriptError, Source, Span

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def node(cls: type[T]) -> type[T]:
    return dataclass(eq=False, repr=False)(cls)


@node
class Node:
    span: Span

    def children(self) -> Iterator["Node"]:
        """The nodes directly inside this one, in source order."""
        for value in vars(self).values():
            if isinstance(value, Node):
                yield value
            elif type(value) is list:
                yield from (item for item in value if isinstance(item, Node))


class Expression(Node):
    pass


class Statement(Node):
    pass


@node
class Word(Node):
    """A name that is not a use of a variable: one being declared, a field, an argument's name, an operator."""

    text: str


@node
class Block(Statement):
    statements: list[Statement]
    resolution: object = None
    """What the resolver keeps of an outermost function, for when this tree is reused."""


class Invalid(Expression):
    """A placeholder for an expression in which the parser has reported an error."""


@node
class Literal(Expression):
    value: int | float | bool | str


@node
class Interpolation(Expression):
    parts: list[Expression]


@node
class Name(Expression):
    text: str


@node
class Next(Expression):
    name: Name


@node
class Bounds(Expression):
    field: str
    """This is "width", "height", or "" for the record `@`."""


@node
class ArrayLiteral(Expression):
    items: list[Expression]


@node
class Entry(Node):
    """A record's field, or a call's argument (positional if it has no name)."""

    name: Word | None
    value: Expression


@node
class TrailingBlock(Entry):
    """The last argument of a call, written after it as a block.

    It is parsed as a function with no name. Only the callee can tell more, so the resolver gives it the name of its
    parameter, and makes it a drawable if that takes one.
    """

    can_stand_alone: bool = False
    """Whether it ends a statement that is whole without it, and so might be a block statement instead."""
    follows_value: bool = False
    """Whether it follows a bare name which that statement would store or return, as in `let f = g { … }`."""


@node
class RecordLiteral(Expression):
    entries: list[Entry]


@node
class TagLiteral(Expression):
    name: str
    payload: list[Expression]


@node
class Prefix(Expression):
    operator: str
    operand: Expression


@node
class OperatorChain(Expression):
    """A run of left-associative operators of one precedence, or one `**`. A long sum is flat, not a deep tree."""

    operators: list[Word]
    operands: list[Expression]


@node
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@node
class Call(Expression):
    callee: Expression
    arguments: list[Entry]


@node
class Index(Expression):
    """`base[key]`, and also `base.key`, whose key is a string literal."""

    base: Expression
    key: Expression


@node
class Parameter(Node):
    name: Word
    default: Expression | None


@node
class FunctionLiteral(Expression):
    parameters: list[Parameter]
    body: Block
    ignores_arguments: bool = False
    """This is true of a trailing block."""


@node
class DrawableLiteral(Expression):
    body: Block


@node
class Declaration(Statement):
    keyword: str
    """This is "let", "dynamic", "state", "prop", "param", or "fn" for a named function or drawable."""
    name: Word
    value: Expression
    low: Expression | None = None
    high: Expression | None = None


@node
class Assignment(Statement):
    target: Expression
    """A Name or Next, perhaps under some Index nodes."""
    operator: Word | None
    """The operator of a compound assignment: `+` for both `+=` and `++`."""
    value: Expression


@node
class CallStatement(Statement):
    call: Call


@node
class Draw(Statement):
    drawable: Expression


@node
class Measurement(Statement):
    width: Expression
    height: Expression


@node
class Return(Statement):
    value: Expression | None


class Break(Statement):
    pass


class Continue(Statement):
    pass


@node
class Branch(Node):
    condition: Expression
    body: Block


@node
class If(Statement):
    branches: list[Branch]
    otherwise: Block | None


@node
class Case(Node):
    """A case that matches any of `patterns`. A lone tag whose payload is all names declares them as `bindings`."""

    patterns: list[Expression]
    bindings: list[Word]
    body: Block


@node
class Switch(Statement):
    value: Expression
    cases: list[Case]
    default: Block | None


@node
class While(Statement):
    condition: Expression
    body: Block


@node
class Range(Node):
    start: Expression
    end: Expression
    step: Expression | None
    inclusive: bool


@node
class For(Statement):
    index: Word | None
    element: Word
    over: Expression | Range
    key: Expression | None
    body: Block


@node
class NamedBlock(Statement):
    """`render { }` or an `on_*` block."""

    name: Word
    body: Block


@node
class Canvas(Statement):
    entries: list[Entry]


@node
class Import(Statement):
    path: Literal
    alias: Word


@dataclass(eq=False)
class Script:
    source: Source
    body: Block
    errors: list[ScriptError]


def root_and_keys(expression: Expression) -> tuple[Expression, list[Expression]]:
    """Split `a[i].x` into `a` and `[i, "x"]`."""
    keys: list[Expression] = []
    while isinstance(expression, Index):
        keys.insert(0, expression.key)
        expression = expression.base
    return expression, keys


def walk(root: Node) -> Iterator[Node]:
    """Yield a node and all of its descendants, in no particular order."""
    waiting = [root]
    while waiting:
        current = waiting.pop()
        yield current
        for value in vars(current).values():  # This is `children`, in line for speed.
            if type(value) is list:
                waiting += value
            elif isinstance(value, Node):
                waiting.append(value)
