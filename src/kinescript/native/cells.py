"""What a loop reads from outside and leaves behind: its variables, the run's attributes, props and pending states."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from kinescript.runtime.run import Run
from kinescript.runtime.values import Value

Arguments = tuple[Value, ...]


@dataclass(frozen=True)
class Argument:
    """One of the loop's variables, or a part of one."""

    position: int
    path: tuple[int, ...] = ()

    def reader(self) -> Callable[[Run, Arguments], Value]:
        def read(run: Run, arguments: Arguments) -> Value:
            value = arguments[self.position]
            for step in self.path:
                value = value[step]
            return value

        return read


@dataclass(frozen=True)
class Attribute:
    """Of the run, or of a part of it: "steps", "devices.x"."""

    path: str

    def reader(self) -> Callable[[Run, Arguments], Value]:
        get = attrgetter(self.path)
        return lambda run, _: get(run)

    def write(self, run: Run, arguments: Arguments, value: Value) -> None:
        setattr(run, self.path, value)


@dataclass(frozen=True)
class Prop:
    name: str

    def reader(self) -> Callable[[Run, Arguments], Value]:
        return lambda run, _: run.props[self.name]

    def write(self, run: Run, arguments: Arguments, value: Value) -> None:
        run.props[self.name] = value
        run.owned.pop(self.name, None)


@dataclass(frozen=True)
class Pending:
    """The next value of the state whose identity is in `slot`; `...` if it is only measured, or was dropped."""

    slot: Argument

    def reader(self) -> Callable[[Run, Arguments], Value]:
        identity = self.slot.reader()
        return lambda run, given: run.pending.get(identity(run, given), run.slots.get(identity(run, given), ...))

    def write(self, run: Run, arguments: Arguments, value: Value) -> None:
        identity = self.slot.reader()(run, arguments)
        run.pending[identity] = value
        run.owned.pop(identity, None)


@dataclass(frozen=True)
class Written:
    """Whether a Pending was assigned: unlike a prop, it must not be put back otherwise."""

    pending: Pending

    def reader(self) -> Callable[[Run, Arguments], Value]:
        return lambda run, _: False


@dataclass(frozen=True)
class Stored:
    """Of the states of one declaration: their "identities" in order, their "values", or whether "unwritten"."""

    key: int
    part: str

    def reader(self) -> Callable[[Run, Arguments], Value]:
        readers: dict[str, Callable[[Run, Arguments], Value]] = {
            "identities": lambda run, _: run.declared_by(self.key),
            "values": lambda run, _: list(map(run.slots.__getitem__, run.declared_by(self.key))),
            "unwritten": lambda run, _: not run.pending or run.pending.keys().isdisjoint(run.declared_by(self.key)),
        }
        return readers[self.part]


@dataclass(frozen=True)
class Length:
    """Of one of the run's lists."""

    path: str

    def reader(self) -> Callable[[Run, Arguments], Value]:
        get = attrgetter(self.path)
        return lambda run, _: len(get(run))


@dataclass(frozen=True)
class Parameter(Argument):
    """Of a function that is not inlined."""


@dataclass(frozen=True)
class Returned:
    """What a function or a loop's `return` gave, or `...`."""

    def reader(self) -> Callable[[Run, Arguments], Value]:
        return lambda run, _: ...


Cell = Argument | Attribute | Prop | Pending | Written | Stored | Length | Returned


class Log(NamedTuple):
    """Names a pool of what is to be added to one of the run's tables or lists."""

    table: str
    key: int = 0
    """Of the declaration, for states."""


def frozen(run: Run) -> Run:
    """The run as it is now, for the compiler to look at while the script goes on."""
    still = copy(run)
    still.props, still.pending, still.slots = dict(run.props), dict(run.pending), dict(run.slots)
    still.set_state_sites(dict(run.state_sites))
    still.devices, still.animator, still.repeats = copy(run.devices), copy(run.animator), copy(run.repeats)
    still.animator.numbers = copy(run.animator.numbers)
    return still
