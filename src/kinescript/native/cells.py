"""What a loop reads from outside and leaves behind: its variables, the run's attributes, props and pending states.

A cell's `source` is a Python expression for its value, in terms of `run` and the loop's `arguments`.
"""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from kinescript.native.codec import Source
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value

Arguments = tuple[Value, ...]


@dataclass(frozen=True)
class Argument:
    """One of the loop's variables, or a part of one."""

    position: int
    path: tuple[int, ...] = ()

    def source(self, source: Source) -> str:
        return "arguments" + "".join(f"[{step}]" for step in (self.position, *self.path))


@dataclass(frozen=True)
class Parameter(Argument):
    """Of a function that is not inlined."""


@dataclass(frozen=True)
class Attribute:
    """Of the run, or of a part of it: "steps", "devices.x"."""

    path: str

    def source(self, source: Source) -> str:
        return f"run.{self.path}"


@dataclass(frozen=True)
class Prop:
    name: str

    def source(self, source: Source) -> str:
        return f"run.props[{source.constant(self.name)}]"


@dataclass(frozen=True)
class Pending:
    """The next value of the state whose identity is in `slot`; `...` if it is only measured, or was dropped."""

    slot: Argument

    def source(self, source: Source) -> str:
        return f"run.pending.get({self.slot.source(source)}, run.slots.get({self.slot.source(source)}, ...))"


@dataclass(frozen=True)
class Written:
    """Whether a Pending was assigned: unlike a prop, it must not be put back otherwise."""

    pending: Pending

    def source(self, source: Source) -> str:
        return "False"


@dataclass(frozen=True)
class Stored:
    """Of the states of one declaration: their "identities" in order, their "values", or whether "unwritten"."""

    key: int
    part: str

    def source(self, source: Source) -> str:
        identities = f"run.declared_by({self.key})"
        return {
            "identities": f"{identities}.packed",
            "values": f"[*map(run.slots.__getitem__, {identities}.listed)]",
            "unwritten": f"not run.pending or run.pending.keys().isdisjoint({identities}.listed)",
        }[self.part]


@dataclass(frozen=True)
class Length:
    """Of one of the run's lists."""

    name: str

    def source(self, source: Source) -> str:
        return f"len(run.{self.name})"


@dataclass(frozen=True)
class Returned:
    """What a function or a loop's `return` gave, or `...`."""

    def source(self, source: Source) -> str:
        return "..."


Cell = Argument | Attribute | Prop | Pending | Written | Stored | Length | Returned


class Log(NamedTuple):
    """Names a pool of what is to be added to one of the run's tables or lists."""

    table: str
    key: int = 0
    """Of the declaration, for states."""


def value_of(cell: Cell, run: Run, arguments: Arguments) -> Value:
    source = Source()
    return source.function("run, arguments", cell.source(source))(run, arguments)


def frozen(run: Run) -> Run:
    """The run as it is now, for the compiler to look at while the script goes on."""
    still = copy(run)
    still.props, still.pending, still.slots = dict(run.props), dict(run.pending), dict(run.slots)
    still.set_state_sites(dict(run.state_sites))
    still.devices, still.animator, still.repeats = copy(run.devices), copy(run.animator), copy(run.repeats)
    still.animator.numbers = copy(run.animator.numbers)
    return still
