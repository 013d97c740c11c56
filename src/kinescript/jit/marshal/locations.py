"""Locations: the places outside a region that it reads on entry and writes on exit.

The translator treats a location as one more variable. Reading it first makes it an input, and changing it makes it an
output. A location's `expression` is the Python that reads it, in terms of `run` and the region's `arguments`.
"""

from dataclasses import dataclass
from typing import Literal

from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.codec import FunctionSource
from kinescript.jit.marshal.run_fields import RunField
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Value

Arguments = tuple[Value, ...]


@dataclass(frozen=True)
class RegionVariable:
    """One of the variables that the region is passed, or the part of it that the indexes in `path` lead to."""

    position: int
    path: tuple[int, ...] = ()

    def expression(self, source: FunctionSource) -> str:
        return "arguments" + "".join(f"[{step}]" for step in (self.position, *self.path))


@dataclass(frozen=True)
class RoutineParameter(RegionVariable):
    """A parameter of an outlined function."""


@dataclass(frozen=True)
class PropValue:
    """The value of a script's `prop`, a global that lasts from frame to frame."""

    name: str

    def expression(self, source: FunctionSource) -> str:
        return f"{run_fields.PROPS}[{source.constant(self.name)}]"


@dataclass(frozen=True)
class PendingState:
    """The next value of the state whose identity is in a variable, or `...` if that state is not being kept."""

    identity: RegionVariable

    def expression(self, source: FunctionSource) -> str:
        identity = self.identity.expression(source)
        return f"{run_fields.PENDING}.get({identity}, {run_fields.SLOTS}.get({identity}, ...))"


@dataclass(frozen=True)
class PendingWritten:
    """Whether a pending state was assigned. Unlike a prop, it must not be stored back otherwise."""

    pending: PendingState

    def expression(self, source: FunctionSource) -> str:
        return "False"


@dataclass(frozen=True)
class StoredStates:
    """A view of all the states of the declaration with this `key`.

    The view is their sorted "identities", their "values" in that order, or whether they are all "unwritten" in this
    run.
    """

    key: int
    part: Literal["identities", "values", "unwritten"]

    def expression(self, source: FunctionSource) -> str:
        identities, pending = f"{run_fields.DECLARED_BY}({self.key})", run_fields.PENDING
        return {
            "identities": f"{identities}.packed",
            "values": f"[*map({run_fields.SLOTS}.__getitem__, {identities}.listed)]",
            "unwritten": f"not {pending} or {pending}.keys().isdisjoint({identities}.listed)",
        }[self.part]


@dataclass(frozen=True)
class TableLength:
    """The length of one of the run's containers."""

    table: RunField

    def expression(self, source: FunctionSource) -> str:
        return f"len({self.table})"


@dataclass(frozen=True)
class ReturnValue:
    """What a `return` inside the region or the function gave, or `...` if there was none."""

    def expression(self, source: FunctionSource) -> str:
        return "..."


Location = (
    RegionVariable | RunField | PropValue | PendingState | PendingWritten | StoredStates | TableLength | ReturnValue
)


def read_location(location: Location, run: Run, arguments: Arguments) -> Value:
    source = FunctionSource()
    return source.function("run, arguments", location.expression(source))(run, arguments)
