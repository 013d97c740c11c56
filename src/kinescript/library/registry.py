"""Each built-in is declared once, as a typed Python function; this module reads the declaration.

The compiler's checks, the reference page and the editor's completion all come from the `Builtin` record.

    @builtin("math::lerp", "lerp")
    def lerp(a: Annotated[float, "The value at 0."], ...) -> float:
        '''One sentence, then any details.

        Example:
            show(lerp(0, 10, 0.5))  // expect: 5
        '''

- Leading `run: Run` and `identity: Identity` parameters are supplied by the compiler.
- Every other parameter is `Annotated[type, "its doc"]`, perhaps with a `Range` or `CalledWith`. It arrives checked
  and converted: `float` takes ints too, `Color` takes CSS strings and records, `Literal[...]` is a choice of
  strings, and `T | None = None` may be left out. A trailing underscore is dropped from its name (`from_`).
- A size is marked `STOPS_AT_ZERO`, and so never arrives negative, or else its doc says that it flips.
- Errors are `Fault`s. A built-in that loops calls `run.budget.charge` first.
- The first line of the module's docstring is the subject's title in the reference.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, cached_property
from importlib import import_module
from pkgutil import walk_packages
from textwrap import dedent
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from kinescript.runtime.values.model import Callee, Color, Drawable, Value

F = TypeVar("F", bound=Callable[..., Any])

REQUIRED: Any = ...
"""The default of a required parameter that follows an optional one."""


class Role(Enum):
    FUNCTION = auto()
    """It returns a value or, if that is None, has an effect."""
    DRAWING = auto()
    """It adds commands to the display list. Its floats are checked to be finite."""
    DRAWABLE = auto()
    """A call makes a drawable; the Python function runs when that is drawn or measured."""
    VALUE = auto()
    """It is read without a call, like `$TIME_SEC`."""
    DYNAMIC = auto()
    """It is a dynamic variable. The Python function returns its default, and the return type is its kind."""


@dataclass(frozen=True)
class Range:
    """The numbers that a parameter accepts. `least` and `most` are inclusive, and `above` and `below` exclusive."""

    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    def holds(self, value: float) -> bool:
        too_low = (self.least is not None and value < self.least) or (self.above is not None and value <= self.above)
        too_high = (self.most is not None and value > self.most) or (self.below is not None and value >= self.below)
        return not (too_low or too_high)


STOPS_AT_ZERO = object()
"""This marks a size. A spring overshoots on its way to 0, so a negative size is clamped, not refused."""


FLOATS = "(floats)"
"""The key of a shortcut that serves when every argument is known to be a float."""

LITERALS = "(literals)"
"""The key of a shortcut that serves when every argument is a literal."""

OR_SECONDS = object()
"""Marks a curve, for which a number of seconds will do. The number arrives as `ease::in_out` of it."""


class CalledWith:
    """The names of the arguments that a built-in passes to a callback parameter."""

    def __init__(self, *names: str) -> None:
        self.names = names


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    """The type, without `Annotated` and `| None`."""
    doc: str
    default: Value
    """The default, or `...` if the parameter is required."""
    range: Range | None
    called_with: CalledWith | None
    stops_at_zero: bool
    is_curve: bool

    @property
    def takes_function(self) -> bool:
        return self.annotation is Callee and not self.is_curve

    @property
    def takes_code(self) -> bool:
        """Whether it takes a function or a drawable, either of which a block can be."""
        return self.takes_function or self.annotation is Drawable


@dataclass(frozen=True, eq=False)
class Builtin:
    names: tuple[str, ...]
    function: Callable[..., Any]
    role: Role
    constant: bool
    """Whether it depends on nothing but its arguments, although it takes the run."""
    traits: frozenset[str]
    """Its effects, as `compiler.analysis.effects` names them, and three more: "acts" if its result may be dropped,
    "borrows" if it keeps only parts of its first argument, and "lone_argument_is_last".
    """
    steps: int = 0
    """What a call costs, beyond what the function charges."""
    shortcuts: dict[str, "Builtin"] = field(default_factory=dict)
    """Its faster variants, by the name of the built-in that an argument must be written as a call of."""

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def overload(self) -> "Builtin | None":
        """Its second form, which a call with fewer arguments gets."""
        return _overloads.get(self)

    @property
    def in_place(self) -> Callable[..., Any] | None:
        """Its form for `a = name(a, …)`; see `in_place`."""
        return _in_place.get(self.name)

    def parameter(self, key: str | int) -> Parameter | None:
        """Return the parameter with this name or position."""
        return next((each for position, each in enumerate(self.parameters) if key in (position, each.name)), None)

    @cached_property
    def block_parameter(self) -> Parameter | None:
        """The parameter for a trailing block: the last that takes code, unless it is optional and has arguments."""
        fitting = (
            each
            for each in reversed(self.parameters)
            if each.takes_code and (each.default is ... or not (each.called_with and each.called_with.names))
        )
        return next(fitting, None)

    @property
    def is_callable(self) -> bool:
        return self.role not in (Role.VALUE, Role.DYNAMIC)

    @property
    def is_constant(self) -> bool:
        """Whether it depends on nothing but its arguments."""
        return self.constant or self.role is Role.DRAWABLE or (not self.takes_run and self.role is not Role.DYNAMIC)

    @cached_property
    def calls_back(self) -> bool:
        return any(parameter.annotation is Callee for parameter in self.parameters)

    @cached_property
    def only_inspects(self) -> bool:
        """Whether it is sure to keep no part of its arguments, so that their owner need not give them up."""
        plain_result = self.role is Role.FUNCTION and self.returns in (None, int, float, int | float, bool, str)
        return (plain_result or self.role is Role.DRAWING) and not self.calls_back

    @cached_property
    def _python_parameters(self) -> tuple[str, ...]:
        code = self.function.__code__
        return code.co_varnames[: code.co_argcount]

    @cached_property
    def takes_run(self) -> bool:
        return "run" in self._python_parameters[:1]

    @cached_property
    def takes_identity(self) -> bool:
        return "identity" in self._python_parameters[:2]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters that a call may pass: the function's own, followed by the ignored ones."""
        return (*self.own_parameters, *(parameter for parameter, applies in _ignored if applies(self.name)))

    @cached_property
    def own_parameters(self) -> tuple[Parameter, ...]:
        names = self._python_parameters[self.takes_run + self.takes_identity :]
        given = self.function.__defaults__ or ()
        defaults = (...,) * (len(names) - len(given)) + given
        hints = self.function.__annotations__
        return tuple(_parameter(name, hints[name], default) for name, default in zip(names, defaults, strict=True))

    @property
    def returns(self) -> Any:
        return self.function.__annotations__["return"]

    @property
    def subject(self) -> str:
        return (sys.modules[self.function.__module__].__doc__ or "").partition("\n")[0].rstrip(".")

    @property
    def doc(self) -> str:
        first, _, rest = (self.function.__doc__ or "").partition("Example:")[0].partition("\n")
        return f"{first}\n{dedent(rest)}".strip()

    @property
    def example(self) -> str:
        return dedent((self.function.__doc__ or "").partition("Example:")[2]).strip()


def _parameter(name: str, hint: Any, default: Value) -> Parameter:
    annotation, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    doc = next((note for note in reversed(notes) if isinstance(note, str)), "")
    bounds = next((note for note in notes if isinstance(note, Range)), None)
    called_with = next((note for note in notes if isinstance(note, CalledWith)), None)
    marks = STOPS_AT_ZERO in notes, OR_SECONDS in notes
    return Parameter(name.removesuffix("_"), without_none(annotation), doc, default, bounds, called_with, *marks)


def without_none(annotation: Any) -> Any:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return Union[tuple(option for option in get_args(annotation) if option is not NoneType)]  # noqa: UP007


_declared: dict[str, Builtin] = {}
_overloads: dict[Builtin, Builtin] = {}
_in_place: dict[str, Callable[..., Any]] = {}
_refused: dict[str, str] = {}
_ignored: list[tuple[Parameter, Callable[[str], bool]]] = []


def builtin(
    *names: str,
    role: Role = Role.FUNCTION,
    constant: bool = False,
    traits: tuple[str, ...] = (),
    steps: int = 0,
    doc: str = "",
    example: str = "",
) -> Callable[[F], F]:
    """Declare a function as the built-in with these names, of which the first is the one that the docs teach.

    `doc` and `example` stand in for the docstring of a function that is made once for each of a family of built-ins.
    """

    def declare(function: F) -> F:
        if doc:
            function.__doc__ = f"{doc}\n\nExample:\n{example}"
        record = Builtin(names, function, role, constant, frozenset(traits), steps)
        for name in names:
            if _declared.setdefault(name, record) is not record:
                raise ValueError(f"the built-in `{name}` is declared twice")
        return function

    return declare


def overload(name: str) -> Callable[[F], F]:
    """Declare a second form of a built-in, which has fewer parameters than the first requires."""

    def declare(function: F) -> F:
        _overloads[_declared[name]] = replace(_declared[name], function=function, shortcuts={})
        return function

    return declare


def shortcut(name: str, around: str) -> Callable[[F], F]:
    """Declare a faster way to do `name(…, around(…))`, or see FLOATS. It has the same parameters and result."""

    def declare(function: F) -> F:
        function.__annotations__ = _declared[name].function.__annotations__
        _declared[name].shortcuts[around] = replace(_declared[name], function=function, shortcuts={})
        return function

    return declare


def in_place(name: str) -> Callable[[F], F]:
    """Declare the form of a built-in that updates its first argument. It takes that variable's ownership record too."""

    def declare(function: F) -> F:
        _in_place[name] = function
        return function

    return declare


def constant(value: Value, doc: str, example: str, *names: str, module: str) -> None:
    """Declare a value that never changes."""

    def read() -> Value:
        return value

    read.__module__, read.__annotations__ = module, {"return": type(value)}
    builtin(*names, role=Role.VALUE, doc=doc, example=example)(read)


RGBA: Any = Color((float,) * 4)  # type: ignore[arg-type]
"""This describes a colour in what a memoised function `gives`."""


def memoised(gives: Any = None, reads_time: bool = False) -> Callable[[F], F]:
    """Mark a function that native code calls back in Python, once for each set of arguments.

    It may take the run, but only to charge steps, to reach files and, with `reads_time`, to read the time. If its
    annotation does not describe its result in full, `gives` does, with types in place of values: `{"words": [str],
    "at": (int, int)}`.
    """

    def mark(function: F) -> F:
        function.memoised = gives or function.__annotations__["return"], reads_time  # type: ignore[attr-defined]
        return function

    return mark


def refuse(reason: str, *names: str) -> None:
    """Give the reason why names from related languages are missing. `name*` is a prefix, and `name:` an argument."""
    _refused.update(dict.fromkeys(names, reason))


def ignore(name: str, hint: Any, default: Value, applies: Callable[[str], bool]) -> None:
    """Give the built-ins whose names pass `applies` a last parameter, which is checked but never reaches them."""
    _ignored.append((_parameter(name, hint, default), applies))


def refusal(name: str) -> str | None:
    builtins()
    matches = (why for key, why in _refused.items() if key == name or (key[-1] == "*" and name.startswith(key[:-1])))
    return next(matches, None)


def all_forms() -> list[Builtin]:
    """Return every built-in once, each followed by any overload."""
    return [form for each in dict.fromkeys(builtins().values()) for form in (each, each.overload) if form]


@cache
def builtins() -> dict[str, Builtin]:
    """Load the library, and return every built-in under each of its names."""
    package = sys.modules[__package__]
    for module in walk_packages(package.__path__, f"{__package__}."):
        import_module(module.name)
    return _declared
