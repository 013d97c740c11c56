"""Arrays as native code reads and leaves them."""

import ctypes
import math
from array import array as machine_array
from collections.abc import Hashable, Iterator, Sequence
from operator import is_
from struct import Struct, iter_unpack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.native import symbols
from kinescript.native.layouts import (
    BOOL,
    FLOAT,
    INT,
    NUMERIC,
    TEXT,
    Either,
    Group,
    Heap,
    Layout,
    Misfit,
    Scalar,
    struct_format,
)
from kinescript.native.objects import Objects
from kinescript.runtime.storage import CONTAINER_SIZE, count_elements
from kinescript.runtime.values import Packed, Value

Slots = NDArray[np.int64]

MOST_CONVERTED = 300
"""Slots of a packed array that has another layout than is wanted."""
LONGEST_LIST = 16
"""An array up to this long comes back as a list, which the plain tier reads faster."""


class PackedArray(Packed):
    __slots__ = ("_element", "_length", "address", "data", "heap", "layout")

    def __init__(self, layout: Layout, data: Slots, heap: "Transfer | None" = None) -> None:
        self.layout = layout
        self.data = data
        self.heap = heap
        """Holds what its elements refer to."""
        self.address = data.ctypes.data
        self._element = Struct(struct_format(layout.slots))
        self._length = len(data) // len(layout.slots)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            table = self.data.reshape(self._length, len(self.layout.slots))
            return PackedArray(self.layout, table[index].flatten(), self.heap)
        slots = self._element.unpack_from(self.data.data, range(self._length)[index] * self._element.size)
        return self.layout.build(iter(slots), self.heap)

    def __iter__(self) -> Iterator[Value]:
        if self.layout is FLOAT or self.layout is INT:
            numbers: list[float] = self.data.view(np.float64 if self.layout is FLOAT else np.int64).tolist()
            return iter(numbers)
        return (self.layout.build(iter(slots), self.heap) for slots in self._element.iter_unpack(self.data.data))

    @property
    def element_count(self) -> int:
        if self.heap or _varies_in_size(self.layout):
            return count_elements(list(self), set())
        return CONTAINER_SIZE + self._length * (1 + _parts_in(self.layout))

    def copy(self) -> "PackedArray":
        return PackedArray(self.layout, self.data.copy(), self.heap)

    def put(self, index: int, value: Value) -> bool:
        slots: list[Any] = []
        try:
            self.layout.flatten(value, slots, None)
        except Misfit:
            return False
        self._element.pack_into(self.data.data, index * self._element.size, *slots)
        return True

    def as_points(self) -> bytes | None:
        layout = self.layout
        if not isinstance(layout, Group) or not self._length:
            return None
        keys = ("x", "y") if layout.cls is list and len(layout.parts) == 2 else layout.keys
        table, points = self.data.reshape(self._length, -1), np.empty((self._length, 2))
        for axis, key in enumerate("xy"):
            if key not in keys or (part := layout.parts[keys.index(key)]) not in NUMERIC:
                return None
            column = table[:, sum(len(before.slots) for before in layout.parts[: keys.index(key)])]
            points[:, axis] = column if part is INT else column.view(np.float64)
        return points.tobytes()


def _varies_in_size(layout: Layout) -> bool:
    return isinstance(layout, Either) or (isinstance(layout, Group) and any(map(_varies_in_size, layout.parts)))


def _parts_in(layout: Layout) -> int:
    return CONTAINER_SIZE + sum(1 + _parts_in(part) for part in layout.parts) if isinstance(layout, Group) else 0


def pack_list(items: Sequence[Value], element: Layout, heap: Heap) -> Slots:
    table = np.empty((len(items), len(element.slots)), np.int64)
    if len(items):
        for position, (slot, column) in enumerate(zip(element.slots, _columns_of(items, element, heap), strict=True)):
            (table.view(np.float64) if slot == "d" else table)[:, position] = column
    return table.ravel()


def _columns_of(items: Sequence[Value], layout: Layout, heap: Heap) -> list[Sequence[Any]]:
    """The values of each slot. Going by columns leaves most of the looping to Python's own functions."""
    if isinstance(layout, Group | Scalar) and set(map(type, items)) == {layout.cls}:
        if layout in (FLOAT, INT, BOOL):
            return [items]
        if layout is TEXT and None not in (numbers := list(map(symbols.known_number, items))):
            return [numbers]
        if isinstance(layout, Group) and issubclass(layout.cls, dict | list | tuple):
            is_record = layout.cls is dict
            if set(map(tuple if is_record else len, items)) != {layout.keys if is_record else len(layout.parts)}:
                raise Misfit
            parts = zip(*(map(dict.values, items) if is_record else items), strict=True)
            return [column for each in zip(parts, layout.parts, strict=True) for column in _columns_of(*each, heap)]
    slots: list[Any] = []
    for item in items:
        layout.flatten(item, slots, heap)
    return [slots[position :: len(layout.slots)] for position in range(len(layout.slots))]


class Transfer:
    """The `Heap` of one entry into native code. It keeps alive whatever that code can see."""

    __slots__ = ("_cache", "_fetched", "_most_converted", "alive", "objects")

    def __init__(self, objects: Objects, cache: dict[Any, Any] | None = None, is_nested: bool = False) -> None:
        self.objects = objects
        self._most_converted = math.inf if is_nested else MOST_CONVERTED
        self.alive: list[object] = []
        self._cache = {} if cache is None else cache
        self._fetched: dict[tuple[int, int, int], Sequence[Value]] = {}
        """An array that is referred to many times comes back as one."""

    def handle_of(self, thing: Value) -> int:
        return self.objects.handle_of(thing)

    def object_of(self, handle: int) -> Value:
        return self.objects[handle]

    def place(self, array: Sequence[Value], element: Layout) -> int:
        if type(array) is PackedArray:
            if array.layout is element or array.layout == element:
                self.alive.append(array)
                if array.heap:
                    self.objects.update(array.heap.objects)
                return array.address
            if len(array.data) > self._most_converted:
                raise Misfit  # Compiling for this layout costs less than converting in every frame.
        elif type(array) is machine_array:
            self.alive.append(array)
            return array.buffer_info()[0]
        known = self._cache.get(id(array))
        if known is None or (known.element is not element and known.element != element):
            known = self._cache[id(array)] = _Copy(array, element, Transfer(self.objects, self._cache, is_nested=True))
        return self._kept(known)

    def place_again(self, name: Hashable, items: list[Value], element: Layout) -> int:
        """For a list that is new each time, but whose items mostly are not."""
        known = self._cache.get(name)
        if known is None or (known.element is not element and known.element != element):
            known = self._cache[name] = _Gathering(element)
        known.update(items, self.objects)
        return self._kept(known)

    def _kept(self, copy: "_Copy | _Gathering") -> int:
        copy.is_fresh = True
        self.alive.append(copy)
        return copy.address

    def fetch(self, address: int, length: int, element: Layout) -> Sequence[Value]:
        if (key := (address, length, id(element))) not in self._fetched:
            is_long = length > LONGEST_LIST and element.slots and "p" not in element.slots
            self._fetched[key] = (self.unbuilt if is_long else self.built)(address, length, element)
        return self._fetched[key]

    def built(self, address: int, length: int, element: Layout) -> list[Value]:
        data = ctypes.string_at(address, 8 * length * len(element.slots))
        if element is FLOAT or element is INT:
            return machine_array(element.slots, data).tolist()
        rows = iter_unpack(struct_format(element.slots), data) if data else [()] * length
        return [element.build(iter(slots), self) for slots in rows]

    def unbuilt(self, address: int, length: int, element: Layout) -> PackedArray:
        """Elements that are made when they are read. What they refer to is fetched now."""
        data = np.empty(length * len(element.slots), np.int64)
        array = PackedArray(element, data)
        ctypes.memmove(array.address, address, data.nbytes)
        if "h" in element.slots or "p" in element.slots:
            array.heap = heap = Transfer(Objects())
            table = data.reshape(length, -1)
            handles = set(table[:, _positions(element.slots, "h")].ravel().tolist()) & self.objects.keys()
            heap.objects.update(zip(handles, map(self.objects.__getitem__, handles), strict=True))
            if "p" in element.slots:
                places = map(tuple, table[:, _positions(element.slots.replace("pqp", "ppq"), "p")].tolist())
                for index in dict(zip(places, range(length), strict=True)).values():
                    self.built(address + 8 * index * len(element.slots), 1, element)
                heap._fetched = self._fetched
        return array


def _positions(slots: str, kind: str) -> list[int]:
    return [column for column, slot in enumerate(slots) if slot == kind]


class _Copy:
    """A list, packed. Holding the list keeps its `id` from being reused; a write in place drops this from the cache."""

    def __init__(self, array: Sequence[Value], element: Layout, parts: Transfer) -> None:
        self.array, self.element, self.data = array, element, pack_list(array, element, parts)
        self.address, self.parts = self.data.ctypes.data, parts.alive
        self.is_fresh = True


class _Gathering:
    """Stored values, which never change, packed one by one."""

    def __init__(self, element: Layout) -> None:
        self.element, self.address, self.is_fresh = element, 0, True
        self._pack = Struct(struct_format(element.slots)).pack
        self._items: list[Value] = []
        self._rows: dict[int, tuple[bytes, Transfer]] = {}

    def update(self, items: list[Value], objects: Objects) -> None:
        if len(items) == len(self._items) and all(map(is_, items, self._items)):
            return
        known = self._rows
        rows = [known.get(id(item)) or self._row(item, objects) for item in items]
        self._data = machine_array("q", b"".join([row[0] for row in rows]))
        self._items, self._rows = items, dict(zip(map(id, items), rows, strict=True))
        self.address = self._data.buffer_info()[0]

    def _row(self, item: Value, objects: Objects) -> tuple[bytes, Transfer]:
        slots: list[Any] = []
        self.element.flatten(item, slots, parts := Transfer(objects, is_nested=True))
        return self._pack(*slots), parts


def drop_stale_copies(cache: dict[Any, Any]) -> None:
    """Forget the copies that were not used since the last call."""
    for key, copy in list(cache.items()):
        if not copy.is_fresh:
            del cache[key]
        copy.is_fresh = False
