"""Converts between values and slots. It is on the way into and out of every loop, so each layout gets its own Python.

No text of the script's is part of that source: the names of fields are constants, like all else.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count
from struct import Struct
from typing import Any, Protocol

from kinescript.native import symbols
from kinescript.native.failures import Misfit
from kinescript.native.layouts import (
    BOOL,
    EXACT_INTS,
    NUMBER,
    SHARED_HEADER,
    TAG,
    TEXT,
    Either,
    Fixed,
    Group,
    Layout,
    Opaque,
    Scalar,
    Vector,
    struct_format,
)
from kinescript.runtime.values import Packed, Value

Row = Sequence[Any]
"""The slots of one value."""


class Heap(Protocol):
    """Moves arrays and objects into and out of native code's reach."""

    @property
    def objects(self) -> Any: ...

    def place(self, array: Sequence[Value], element: "Codec") -> int: ...

    def fetch(self, address: int, length: int, element: "Codec") -> Sequence[Value]: ...


class Codec:
    """That of one layout."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.struct = Struct(struct_format(layout.slots))
        self.size = self.struct.size
        self.has_arrays, self.has_objects = "p" in layout.slots, "h" in layout.slots
        self._twin = self

    def is_like(self, other: "Codec") -> bool:
        """Comparing layouts is slow, and an array mostly comes from where the last one did."""
        if other is not self._twin and other is not self:
            if other.layout != self.layout:
                return False
            self._twin = other
        return True

    @cached_property
    def flatten(self) -> Callable[[Value, Heap | None], Row]:
        """It raises Misfit for a value that the layout does not hold."""
        source = Source()
        return source.function("value, heap", listed(source.flattened(self.layout, "value")))

    @cached_property
    def build(self) -> Callable[[Row, Heap | None], Value]:
        source = Source()
        return source.function("row, heap", source.built(self.layout, items_of("row")))


def listed(items: Sequence[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def items_of(row: str) -> Iterator[str]:
    return (f"{row}[{position}]" for position in count())


class Source:
    """A Python function that is being written. It has a parameter `heap`."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[str, Any] = {"Misfit": Misfit}

    def constant(self, value: Any) -> str:
        self._names[name := f"k{len(self._names)}"] = value
        return name

    def variable(self, expression: str) -> str:
        self.lines.append(f"v{len(self.lines)} = {expression}")
        return f"v{len(self.lines) - 1}"

    def function(self, parameters: str, result: str) -> Callable[..., Any]:
        exec("\n ".join([f"def convert({parameters}):", *self.lines, f"return {result}"]), self._names)
        function: Callable[..., Any] = self._names.pop("convert")
        return function

    def _unless(self, misfits: str) -> None:
        self.lines.append(f"if {misfits}: raise Misfit")

    def _unpacked(self, expression: str, length: int) -> list[str]:
        names = [f"v{len(self.lines)}_{position}" for position in range(length)]
        self.lines.append(f"{listed(names)} = {expression}")
        return names

    def flattened(self, layout: Layout, value: str) -> list[str]:
        """Check the value of a variable, and give an expression for each of its slots."""
        match layout:
            case Fixed():
                self._unless(
                    f"{value} is not {self.constant(layout.value)} and not {self.constant(layout.is_value)}({value})"
                )
                return []
            case Opaque():
                self._unless(f"heap is None or not isinstance({value}, {self.constant(layout.cls)})")
                return [f"heap.objects.handle_of({value})"]
            case Scalar():
                return self._flattened_scalar(layout, value)
            case Group():
                parts = zip(layout.parts, self._parts(layout, value), strict=True)
                return [slot for part, name in parts for slot in self.flattened(part, name)]
            case Vector():
                is_packed = f" and not isinstance({value}, {self.constant(Packed)})" * (layout.cls is list)
                self._unless(f"heap is None or type({value}) is not {self.constant(layout.cls)}{is_packed}")
                address = self.variable(f"heap.place({value}, {self.constant(Codec(layout.element))})")
                return [address, f"len({value})", str(SHARED_HEADER)]
            case Either():
                return self._unpacked(f"{self.constant(_Options(layout).flatten)}({value}, heap)", len(layout.slots))

    def _flattened_scalar(self, layout: Scalar, value: str) -> list[str]:
        if layout is NUMBER:
            self._unless(f"type({value}) is not float and (type({value}) is not int or abs({value}) >= {EXACT_INTS})")
            return [value, f"type({value}) is int"]
        self._unless(f"type({value}) is not {self.constant(layout.cls)}")
        if layout is TEXT or layout is TAG:
            value = self.variable(
                f"{self.constant(symbols.known_number)}({value}) or {self.constant(symbols.number_of)}({value})"
            )
            self._unless(f"{value} is None")
        return [value]

    def _parts(self, layout: Group, value: str) -> list[str]:
        other_class = f"type({value}) is not {self.constant(layout.cls)}"
        if layout.cls is dict:
            self._unless(f"{other_class} or (*{value},) != {self.constant(layout.keys)}")
            return self._unpacked(f"{value}.values()", len(layout.parts))
        if issubclass(layout.cls, list | tuple):
            self._unless(f"{other_class} or len({value}) != {len(layout.parts)}")
            return self._unpacked(value, len(layout.parts))
        self._unless(other_class)
        return [self.variable(f"{value}.{key}") for key in layout.keys]

    def built(self, layout: Layout, slots: Iterator[str]) -> str:
        """An expression for a value, from those for its slots."""
        match layout:
            case Fixed():
                return self.constant(layout.value)
            case Opaque():
                return f"heap.objects[{next(slots)}]"
            case Scalar():
                return self._built_scalar(layout, slots)
            case Group():
                return self._built_group(layout, [self.built(part, slots) for part in layout.parts])
            case Vector():
                address, length, _ = next(slots), next(slots), next(slots)
                items = f"heap.fetch({address}, {length}, {self.constant(Codec(layout.element))})"
                return items if layout.cls is list else f"{self.constant(layout.cls)}({items})"
            case Either():
                index, options = next(slots), [self.built(option, slots) for option in layout.options]
                tests = (f"{option} if {index} == {position} else " for position, option in enumerate(options[:-1]))
                return f"({''.join(tests)}{options[-1]})"

    def _built_scalar(self, layout: Scalar, slots: Iterator[str]) -> str:
        value = next(slots)
        if layout is NUMBER:
            return f"(int({value}) if {next(slots)} else {value})"
        if layout is TEXT or layout is TAG:
            return f"{self.constant(symbols.symbols)}[{value}]"
        return f"({value} != 0)" if layout is BOOL else value

    def _built_group(self, layout: Group, parts: list[str]) -> str:
        if layout.cls is dict:
            fields = (f"{self.constant(key)}: {part}" for key, part in zip(layout.keys, parts, strict=True))
            return f"{{{', '.join(fields)}}}"
        if layout.cls is list:
            return f"[{', '.join(parts)}]"
        if layout.cls is tuple:
            return listed(parts)
        if issubclass(layout.cls, tuple):
            return f"tuple.__new__({self.constant(layout.cls)}, {listed(parts)})"
        return self.constant(layout.cls) + listed(parts)


class _Options:
    def __init__(self, layout: Either) -> None:
        blank = [SHARED_HEADER if slot == "p" else 0 for slot in layout.slots[1:]]
        ends = list(accumulate((len(option.slots) for option in layout.options), initial=0))
        self._options = [
            ((index, *blank[: ends[index]]), Codec(option), blank[ends[index + 1] :])
            for index, option in enumerate(layout.options)
        ]

    def flatten(self, value: Value, heap: Heap | None) -> Row:
        for before, codec, after in self._options:
            try:
                return *before, *codec.flatten(value, heap), *after
            except Misfit:
                continue
        raise Misfit
