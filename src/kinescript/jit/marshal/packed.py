"""Arrays in native form, as the slots of their elements end to end.

On entry a list is packed, and the copy is cached for as long as the list is unchanged. On exit a long array stays
packed, as a `PackedArray` that the baseline tier can read and write. So an array that goes from one region to the next,
or from frame to frame, is never converted.
"""

import ctypes
import math
import struct
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import compress, repeat, starmap
from operator import is_not
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.jit.errors import GuardFailure
from kinescript.jit.marshal.codec import Codec, Heap
from kinescript.jit.marshal.handles import HandleTable
from kinescript.jit.types.layouts import (
    BOOL,
    FLOAT,
    INT,
    NUMERIC,
    SHARED_HEADER,
    SYMBOL,
    AggregateLayout,
    ArrayLayout,
    Layout,
    UnionLayout,
)
from kinescript.jit.types.symbols import known_number
from kinescript.runtime.state.storage import CONTAINER_SIZE, count_elements
from kinescript.runtime.values.model import Color, Packed, Value

Slots = NDArray[np.int64]

MAX_LIST_LENGTH = 16
"""An array up to this long comes back as a list, which the baseline tier reads faster."""
MAX_CONVERTED_SLOTS = 300
"""A packed array in another layout is converted up to this size. A larger one fails the guard."""
POINT = AggregateLayout(list, (), (FLOAT, FLOAT))

_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_READ_ONLY = 0x100


def memory_at(address: int, size: int) -> memoryview:
    """Return a view of raw memory. The view keeps nothing alive, so it must be read at once."""
    return _view(address, size, _READ_ONLY) if size else memoryview(b"")


class PackedArray(Packed):
    """A script's array that stays in native form. An element becomes a Python object only when it is read."""

    __slots__ = ("_length", "address", "codec", "data", "heap")

    def __init__(self, codec: Codec, memory: bytes | memoryview, heap: "Marshaller | None" = None) -> None:
        self.codec, self.is_new = codec, False
        self.data = array("q")
        self.data.frombytes(memory)
        self.heap = heap
        """The owner of the arrays and handles that the elements refer to."""
        self.address = self.data.buffer_info()[0]
        self._length = len(memory) // codec.size

    @property
    def layout(self) -> Layout:
        return self.codec.layout

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        codec = self.codec
        if type(index) is slice:
            part = PackedArray(codec, self.table()[index].tobytes(), self.heap)
            # A small slice is unpacked, so that it does not keep alive all that the rest refers to.
            return list(part) if self.heap and 2 * len(part) < self._length else part
        if not -self._length <= index < self._length:
            raise IndexError(index)
        return codec.build(codec.struct.unpack_from(self.data, index * codec.size), self.heap)

    def __iter__(self) -> Iterator[Value]:
        return iter(_build_all(self.data, self.codec, self.heap))

    def table(self) -> Slots:
        """Return a NumPy view with a row of slots for each element."""
        return np.frombuffer(self.data, np.int64).reshape(self._length, self.codec.size // 8)

    def element_count(self, seen: set[int]) -> int:
        heap, levels, objects = self.heap, [_InnerArrays(self.layout, self.table(), 1)], 0
        if heap and id(heap.objects) not in seen:  # Copies and slices share a heap, which counts once.
            levels += heap.alive
            objects = count_elements(heap.objects, seen) - CONTAINER_SIZE - len(heap.objects)
        return objects + sum(
            CONTAINER_SIZE * arrays + len(table) + _parts_in(element, table) for element, table, arrays in levels
        )

    def copy(self) -> "PackedArray":
        return PackedArray(self.codec, memoryview(self.data).cast("B"), self.heap)

    def put(self, index: int, value: Value) -> bool:
        try:
            self.codec.struct.pack_into(self.data, index * self.codec.size, *self.codec.flatten(value, None))
        except GuardFailure:
            return False
        return True

    def as_points(self) -> bytes | None:
        layout = self.layout
        if not isinstance(layout, AggregateLayout) or not self._length:
            return None
        if layout == POINT:
            return self.data.tobytes()
        keys = ("x", "y") if layout.cls is list and len(layout.parts) == 2 else layout.keys
        table, points = self.table(), np.empty((self._length, 2))
        for axis, key in enumerate("xy"):
            if key not in keys or (part := layout.parts[keys.index(key)]) not in NUMERIC:
                return None
            column = table[:, sum(len(before.slots) for before in layout.parts[: keys.index(key)])]
            points[:, axis] = column if part is INT else column.view(np.float64)
        return points.tobytes()

    def as_colors(self) -> bytes | None:
        layout = self.layout
        is_color = isinstance(layout, AggregateLayout) and layout.cls is Color and layout.slots == "dddd"
        return self.data.tobytes() if is_color else None


def _parts_in(layout: Layout, table: Slots) -> int:
    """Count the containers in a table of values as `storage.count_elements` would count them unpacked."""
    if not isinstance(layout, AggregateLayout | UnionLayout):
        return 0
    is_aggregate = isinstance(layout, AggregateLayout)
    parts = layout.parts if isinstance(layout, AggregateLayout) else layout.options
    total, start = len(table) * (CONTAINER_SIZE + len(parts)) * is_aggregate, int(not is_aggregate)
    for index, part in enumerate(parts):
        if isinstance(part, AggregateLayout | UnionLayout):
            total += _parts_in(part, (table if is_aggregate else table[table[:, 0] == index])[:, start:])
        start += len(part.slots)
    return total


def rows_in(memory: "memoryview | array[int]", element: Codec) -> Iterator[tuple[Any, ...]]:
    """Unpack each element's slots.

    A memoryview is copied first, because CPython crashes if it collects an unfinished `iter_unpack` of one, and a
    traceback may hold such an iterator.
    """
    return element.struct.iter_unpack(memory.tobytes() if type(memory) is memoryview else memory)


def _build_all(memory: "memoryview | array[int]", element: Codec, heap: Heap | None) -> Iterable[Value]:
    if element.layout is FLOAT or element.layout is INT:
        return memoryview(memory).cast("B").cast("d" if element.layout is FLOAT else "q").tolist()
    return map(element.build, rows_in(memory, element), repeat(heap))


def _pack_all(items: Sequence[Value], element: Codec, heap: Heap) -> "array[Any]":
    layout = element.layout
    if (layout is FLOAT or layout is INT or layout is BOOL) and set(map(type, items)) <= {layout.cls}:
        return array("q", struct.pack(f"{len(items)}{'d' if layout is FLOAT else 'q'}", *items))
    if layout is SYMBOL and set(map(type, items)) == {str} and None not in (numbers := [*map(known_number, items)]):
        return array("q", struct.pack(f"{len(items)}q", *numbers))
    return array("q", b"".join(starmap(element.struct.pack, map(element.flatten, items, repeat(heap)))))


class Marshaller:
    """Converts arrays for one entry into native code, and keeps alive all the memory that the code can see."""

    __slots__ = ("_cache", "_fetched", "_max_converted", "alive", "copied", "objects")

    def __init__(self, objects: HandleTable, cache: dict[Any, Any] | None = None, is_nested: bool = False) -> None:
        self.objects = objects
        self.alive: list[Any] = []
        self.copied = 0
        """How many slots of arrays have been copied out of native memory."""
        self._max_converted = math.inf if is_nested else MAX_CONVERTED_SLOTS
        self._cache = {} if cache is None else cache
        self._fetched: dict[tuple[int, int, Codec], Sequence[Value]] = {}
        """The arrays fetched so far, so that one which is referred to many times comes back as one object."""

    def place(self, items: Sequence[Value], element: Codec) -> int:
        """Return the address of an array's packed elements, packing it if the cache has no copy."""
        if type(items) is PackedArray:
            if element.matches(items.codec):
                self.alive.append(items)
                if items.heap:
                    self.objects.include(items.heap.objects)
                return items.address
            if len(items.data) > self._max_converted:
                raise GuardFailure  # A variant for this layout costs less than converting in every frame.
        elif type(items) is array:
            self.alive.append(items)
            return items.buffer_info()[0]
        known = self._cache.get(id(items))
        if known is None or not element.matches(known.element):
            parts = Marshaller(self.objects, self._cache, is_nested=True) if element.has_arrays else self
            known = self._cache[id(items)] = _PackedList(items, element, parts)
        return self._keep_alive(known)

    def place_states(self, name: Hashable, items: list[Value], element: Codec) -> int:
        """Like `place`, for a list of states. The list is new each time, but most of its items are not."""
        known = self._cache.get(name)
        if known is None or not element.matches(known.element):
            known = self._cache[name] = _PackedStates(element)
        known.update(items, self.objects)
        return self._keep_alive(known)

    def _keep_alive(self, copy: "_PackedList | _PackedStates") -> int:
        copy.is_fresh = True
        self.alive.append(copy)
        return copy.address

    def fetch(self, address: int, length: int, element: Codec) -> Sequence[Value]:
        """Copy an array out of native memory: as a list if it is short, and otherwise packed."""
        if (key := (address, length, element)) not in self._fetched:
            self.copied += length * element.size >> 3
            is_long = length > MAX_LIST_LENGTH and element.size
            self._fetched[key] = (self.fetch_packed if is_long else self.fetch_list)(address, length, element)
        return self._fetched[key]

    def fetch_list(self, address: int, length: int, element: Codec) -> list[Value]:
        if not element.size:
            return [element.build((), self) for _ in range(length)]
        return list(_build_all(memory_at(address, length * element.size), element, self)) if length else []

    def fetch_packed(self, address: int, length: int, element: Codec) -> PackedArray:
        """Copy an array out of native memory as it is, with the arrays and handles that it refers to."""
        items = PackedArray(element, memory_at(address, length * element.size))
        items.is_new = True
        if element.has_objects or element.has_arrays:
            items.heap = Marshaller(HandleTable())
            self._transfer(items.table(), element.layout, items.heap)
        return items

    def _transfer(self, table: Slots, layout: Layout, target: "Marshaller") -> None:
        """Give `target` a copy of all that the rows of `table` refer to, and point the rows at the copies."""
        if columns := [position for position, slot in enumerate(layout.slots) if slot == "h"]:
            handles = set(table[:, columns].ravel().tolist()) & self.objects.keys()
            target.objects.update(zip(handles, map(self.objects.__getitem__, handles), strict=True))
        for column, element in _arrays_in(layout, 0):
            table[:, column + 2] = SHARED_HEADER
            inner = _gather(table[:, column], table[:, column + 1], element)
            target.alive.append(inner)
            self.copied += inner.table.size
            if inner.table.size:
                self._transfer(inner.table, element, target)


class _InnerArrays(NamedTuple):
    """The arrays that one field of a packed array's elements refers to, end to end."""

    element: Layout
    table: Slots
    arrays: int


def _arrays_in(layout: Layout, start: int) -> Iterator[tuple[int, Layout]]:
    """Yield the first slot and the element layout of each array in a layout."""
    if isinstance(layout, ArrayLayout):
        yield start, layout.element
    elif isinstance(layout, AggregateLayout | UnionLayout):
        start += isinstance(layout, UnionLayout)
        for part in layout.parts if isinstance(layout, AggregateLayout) else layout.options:
            yield from _arrays_in(part, start)
            start += len(part.slots)


def _gather(addresses: Slots, lengths: Slots, element: Layout) -> _InnerArrays:
    """Copy arrays into one table, each distinct array once, and change `addresses` to those of the copies."""
    width, (present,) = len(element.slots), np.nonzero(lengths)
    starts, sizes, which = addresses[present] >> 3, lengths[present] * width, None
    if not sizes.any():
        return _InnerArrays(element, np.empty((0, width), np.int64), len(present))
    if not (starts[1:] > starts[:-1]).all():
        starts, which = np.unique(starts, return_inverse=True)
        each, sizes = sizes, np.zeros(len(starts), np.int64)
        np.maximum.at(sizes, which, each)
    ends = sizes.cumsum()
    offsets, first = ends - sizes, int(starts[0])
    # This spans memory that is not ours, but only the arrays in it are read.
    memory = np.frombuffer(memory_at(8 * first, 8 * (int((starts + sizes).max()) - first)), np.int64)
    copies = memory.take(np.repeat(starts - first - offsets, sizes) + np.arange(ends[-1]))
    addresses[present] = copies.ctypes.data + 8 * (offsets if which is None else offsets[which])
    return _InnerArrays(element, copies.reshape(-1, width), len(starts))


class _PackedList:
    """The cached copy of a list. Holding the list stops its `id` being reused, and a write in place evicts it."""

    __slots__ = ("address", "data", "element", "is_fresh", "items", "parts")

    def __init__(self, items: Sequence[Value], element: Codec, parts: Marshaller) -> None:
        self.items, self.element, self.data = items, element, _pack_all(items, element, parts)
        self.address, self.parts = self.data.buffer_info()[0], parts.alive if element.has_arrays else None
        self.is_fresh = True


class _PackedStates:
    """The cached copy of a list of states. Stored values never change, so only new objects are packed again."""

    def __init__(self, element: Codec) -> None:
        self.element, self.address, self.is_fresh = element, 0, True
        self._items: list[Value] = []
        self._data = array("q")
        self._parts: list[object] = []

    def update(self, items: list[Value], objects: HandleTable) -> None:
        old, self._items, element = self._items, [], self.element
        if len(items) != len(old):
            old, self._parts = [self] * len(items), [None] * len(items)
            self._data = array("q", bytes(len(items) * element.size))
            self.address = self._data.buffer_info()[0]
        for position in compress(range(len(items)), map(is_not, items, old)):
            parts = Marshaller(objects, is_nested=True)
            element.struct.pack_into(self._data, position * element.size, *element.flatten(items[position], parts))
            self._parts[position] = parts.alive
        self._items = items


def drop_stale_copies(cache: dict[Any, Any]) -> None:
    """Evict the copies that have not been used since the last call."""
    for key, copy in list(cache.items()):
        if not copy.is_fresh:
            del cache[key]
        copy.is_fresh = False
