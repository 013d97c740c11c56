"""Abstract values that exist only during translation, such as a range or a bound method. They have no layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kinescript.jit.marshal.run_fields import RunField
from kinescript.jit.types.layouts import Constant
from kinescript.jit.types.values import AbstractValue, Scalar, VirtualValue
from kinescript.runtime.budget import Budget
from kinescript.runtime.run import Run


@dataclass(eq=False)
class RunRef(VirtualValue):
    """The run, or one of its components. `prefix` is the path from the run, ending in a dot."""

    prefix: str
    cls: type


RUN, BUDGET = RunRef("", Run), RunRef("budget.", Budget)
"""The two objects that emitted code and built-ins pass around."""


def lift(value: Any) -> AbstractValue:
    """Return the abstract value of a Python object that is known at compile time."""
    return RUN if isinstance(value, Run) else BUDGET if isinstance(value, Budget) else Constant(value)


@dataclass(eq=False)
class TableRef(VirtualValue):
    """One of the run's containers; see `tables`."""

    field: RunField


@dataclass(eq=False)
class Intrinsic(VirtualValue):
    """A callable with its own translation, such as a method of a table."""

    translate: Callable[..., AbstractValue]
    """The translation, which takes the translator and the call's arguments."""


@dataclass(eq=False)
class BoundMethod(VirtualValue):
    function: Callable[..., Any]
    owner: AbstractValue


@dataclass(eq=False)
class NumberType(VirtualValue):
    """The result of `type` for a NUMBER, which is `int` or `float` according to a flag."""

    is_int: Scalar


@dataclass(eq=False)
class RangeValue(VirtualValue):
    bounds: tuple[AbstractValue, ...]
    """The start, the end and the step."""


@dataclass(eq=False)
class Enumerated(VirtualValue):
    items: AbstractValue


@dataclass(eq=False)
class PackedCommand(VirtualValue):
    """A display-list command on its way from being packed to `run.recorder.emit`."""

    fields: Sequence[AbstractValue]


@dataclass(eq=False)
class KeySet(VirtualValue):
    """A set that is assumed never to be given the same key twice.

    Its keys, plus its salt, go into the pool of keys, which is checked for repeats when the code has finished.
    """

    salt: AbstractValue
