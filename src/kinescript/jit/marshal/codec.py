"""Converts between values and slots.

Conversion happens on every entry, so the converters are generated as straight-line Python for each layout. No text from
the script is part of that source: the names of fields are passed in as constants, like everything else.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count
from struct import Struct
from typing import Any, Protocol

from kinescript.jit.errors import GuardFailure
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import (
    BOOL,
    EXACT_INTS,
    NUMBER,
    SHARED_HEADER,
    SYMBOL,
    TAG,
    AggregateLayout,
    ArrayLayout,
    Constant,
    HandleLayout,
    Layout,
    ScalarLayout,
    UnionLayout,
    struct_format,
)
from kinescript.runtime.values.model import Packed, Value

SlotValues = Sequence[Any]
"""The contents of one value's slots."""


class Heap(Protocol):
    """What a codec needs in order to convert arrays and handles; see `packed.Marshaller`."""

    @property
    def objects(self) -> Any: ...

    def place(self, array: Sequence[Value], element: "Codec") -> int: ...

    def fetch(self, address: int, length: int, element: "Codec") -> Sequence[Value]: ...


class Codec:
    """The converters of one layout, which are generated when they are first used."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.struct = Struct(struct_format(layout.slots))
        self.size = self.struct.size
        self.has_arrays, self.has_objects = "p" in layout.slots, "h" in layout.slots
        self._last_match = self

    def matches(self, other: "Codec") -> bool:
        """Say whether two codecs have the same layout. Comparing layouts is slow, so the last match is cached."""
        if other is not self._last_match and other is not self:
            if other.layout != self.layout:
                return False
            self._last_match = other
        return True

    @cached_property
    def flatten(self) -> Callable[[Value, Heap | None], SlotValues]:
        """The function from a value to its slots. It raises GuardFailure if the layout does not hold the value."""
        source = FunctionSource()
        return source.function("value, heap", tuple_of(source.flatten(self.layout, "value")))

    @cached_property
    def build(self) -> Callable[[SlotValues, Heap | None], Value]:
        """The function from slots to a value."""
        source = FunctionSource()
        return source.function("row, heap", source.build(self.layout, items_of("row")))


def tuple_of(items: Sequence[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def items_of(row: str) -> Iterator[str]:
    return (f"{row}[{position}]" for position in count())


class FunctionSource:
    """The source of a Python function that is being generated. The function must have a parameter `heap`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[str, Any] = {"GuardFailure": GuardFailure}

    def constant(self, value: Any) -> str:
        """Return a name by which the function can refer to an object."""
        self._names[name := f"k{len(self._names)}"] = value
        return name

    def variable(self, expression: str) -> str:
        """Add a statement that evaluates an expression, and return the name of its result."""
        self.lines.append(f"v{len(self.lines)} = {expression}")
        return f"v{len(self.lines) - 1}"

    def function(self, parameters: str, result: str) -> Callable[..., Any]:
        exec("\n ".join([f"def convert({parameters}):", *self.lines, f"return {result}"]), self._names)
        function: Callable[..., Any] = self._names.pop("convert")
        return function

    def _guard(self, fails: str) -> None:
        self.lines.append(f"if {fails}: raise GuardFailure")

    def _unpack(self, expression: str, length: int) -> list[str]:
        names = [f"v{len(self.lines)}_{position}" for position in range(length)]
        self.lines.append(f"{tuple_of(names)} = {expression}")
        return names

    def flatten(self, layout: Layout, value: str) -> list[str]:
        """Add guards that the variable `value` fits a layout, and return an expression for each slot."""
        match layout:
            case Constant():
                self._guard(
                    f"{value} is not {self.constant(layout.value)} and not {self.constant(layout.is_value)}({value})"
                )
                return []
            case HandleLayout():
                self._guard(f"heap is None or not isinstance({value}, {self.constant(layout.cls)})")
                return [f"heap.objects.handle_of({value})"]
            case ScalarLayout():
                return self._flatten_scalar(layout, value)
            case AggregateLayout():
                parts = zip(layout.parts, self._parts(layout, value), strict=True)
                return [slot for part, name in parts for slot in self.flatten(part, name)]
            case ArrayLayout():
                is_packed = f" and not isinstance({value}, {self.constant(Packed)})" * (layout.cls is list)
                self._guard(f"heap is None or type({value}) is not {self.constant(layout.cls)}{is_packed}")
                address = self.variable(f"heap.place({value}, {self.constant(Codec(layout.element))})")
                return [address, f"len({value})", str(SHARED_HEADER)]
            case UnionLayout():
                return self._unpack(f"{self.constant(_UnionCodec(layout).flatten)}({value}, heap)", len(layout.slots))

    def _flatten_scalar(self, layout: ScalarLayout, value: str) -> list[str]:
        if layout is NUMBER:
            self._guard(f"type({value}) is not float and (type({value}) is not int or abs({value}) >= {EXACT_INTS})")
            return [value, f"type({value}) is int"]
        self._guard(f"type({value}) is not {self.constant(layout.cls)}")
        if layout is SYMBOL or layout is TAG:
            value = self.variable(
                f"{self.constant(symbols.known_number)}({value}) or {self.constant(symbols.number_of)}({value})"
            )
            self._guard(f"{value} is None")
        return [value]

    def _parts(self, layout: AggregateLayout, value: str) -> list[str]:
        other_class = f"type({value}) is not {self.constant(layout.cls)}"
        if layout.cls is dict:
            self._guard(f"{other_class} or (*{value},) != {self.constant(layout.keys)}")
            return self._unpack(f"{value}.values()", len(layout.parts))
        if issubclass(layout.cls, list | tuple):
            self._guard(f"{other_class} or len({value}) != {len(layout.parts)}")
            return self._unpack(value, len(layout.parts))
        self._guard(other_class)
        return [self.variable(f"{value}.{key}") for key in layout.keys]

    def build(self, layout: Layout, slots: Iterator[str]) -> str:
        """Return an expression for a value, taking the expressions for its slots from `slots`."""
        match layout:
            case Constant():
                return self.constant(layout.value)
            case HandleLayout():
                return f"heap.objects[{next(slots)}]"
            case ScalarLayout():
                return self._build_scalar(layout, slots)
            case AggregateLayout():
                return self._build_aggregate(layout, [self.build(part, slots) for part in layout.parts])
            case ArrayLayout():
                address, length, _ = next(slots), next(slots), next(slots)
                items = f"heap.fetch({address}, {length}, {self.constant(Codec(layout.element))})"
                return items if layout.cls is list else f"{self.constant(layout.cls)}({items})"
            case UnionLayout():
                index, options = next(slots), [self.build(option, slots) for option in layout.options]
                tests = (f"{option} if {index} == {position} else " for position, option in enumerate(options[:-1]))
                return f"({''.join(tests)}{options[-1]})"

    def _build_scalar(self, layout: ScalarLayout, slots: Iterator[str]) -> str:
        value = next(slots)
        if layout is NUMBER:
            return f"(int({value}) if {next(slots)} else {value})"
        if layout is SYMBOL or layout is TAG:
            return f"{self.constant(symbols.symbols)}[{value}]"
        return f"({value} != 0)" if layout is BOOL else value

    def _build_aggregate(self, layout: AggregateLayout, parts: list[str]) -> str:
        if layout.cls is dict:
            fields = (f"{self.constant(key)}: {part}" for key, part in zip(layout.keys, parts, strict=True))
            return f"{{{', '.join(fields)}}}"
        if layout.cls is list:
            return f"[{', '.join(parts)}]"
        if layout.cls is tuple:
            return tuple_of(parts)
        if issubclass(layout.cls, tuple):
            return f"tuple.__new__({self.constant(layout.cls)}, {tuple_of(parts)})"
        return self.constant(layout.cls) + tuple_of(parts)


class _UnionCodec:
    """Flattens a value as the first option of a union that holds it, with blanks for the others."""

    def __init__(self, layout: UnionLayout) -> None:
        blank = [SHARED_HEADER if slot == "p" else 0 for slot in layout.slots[1:]]
        ends = list(accumulate((len(option.slots) for option in layout.options), initial=0))
        self._options = [
            ((index, *blank[: ends[index]]), Codec(option), blank[ends[index + 1] :])
            for index, option in enumerate(layout.options)
        ]

    def flatten(self, value: Value, heap: Heap | None) -> SlotValues:
        for before, codec, after in self._options:
            try:
                return *before, *codec.flatten(value, heap), *after
            except GuardFailure:
                continue
        raise GuardFailure
