"""Arrays as native code reads and leaves them."""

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

from kinescript.native.codec import Codec, Heap
from kinescript.native.failures import Misfit
from kinescript.native.layouts import BOOL, FLOAT, INT, NUMERIC, SHARED_HEADER, TEXT, Either, Group, Layout, Vector
from kinescript.native.objects import Objects
from kinescript.native.symbols import known_number
from kinescript.runtime.storage import CONTAINER_SIZE, count_elements
from kinescript.runtime.values import Packed, Value

Slots = NDArray[np.int64]

LONGEST_LIST = 16
"""An array up to this long comes back as a list, which the plain tier reads faster."""
MOST_CONVERTED = 300
"""Slots of a packed array that has another layout than is wanted."""
POINT = Group(list, (), (FLOAT, FLOAT))

_view = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)
_READ_ONLY = 0x100


def memory_at(address: int, size: int) -> memoryview:
    """To be read at once: it keeps nothing alive."""
    return _view(address, size, _READ_ONLY) if size else memoryview(b"")


class PackedArray(Packed):
    __slots__ = ("_length", "address", "codec", "data", "heap")

    def __init__(self, codec: Codec, memory: bytes | memoryview, heap: "Transfer | None" = None) -> None:
        self.codec, self.is_new = codec, False
        self.data = array("q")
        self.data.frombytes(memory)
        self.heap = heap
        """Holds what its elements refer to."""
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
            # A small part should not keep alive all that the rest refers to.
            return list(part) if self.heap and 2 * len(part) < self._length else part
        if not -self._length <= index < self._length:
            raise IndexError(index)
        return codec.build(codec.struct.unpack_from(self.data, index * codec.size), self.heap)

    def __iter__(self) -> Iterator[Value]:
        return iter(_built(self.data, self.codec, self.heap))

    def table(self) -> Slots:
        return np.frombuffer(self.data, np.int64).reshape(self._length, self.codec.size // 8)

    def element_count(self, seen: set[int]) -> int:
        heap, levels, objects = self.heap, [_Inner(self.layout, self.table(), 1)], 0
        if heap and id(heap.objects) not in seen:  # Its copies and slices have the same heap.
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
        except Misfit:
            return False
        return True

    def as_points(self) -> bytes | None:
        layout = self.layout
        if not isinstance(layout, Group) or not self._length:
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


def _parts_in(layout: Layout, table: Slots) -> int:
    """What the containers in some values count for, from a row of slots for each."""
    if not isinstance(layout, Group | Either):
        return 0
    is_group = isinstance(layout, Group)
    parts = layout.parts if isinstance(layout, Group) else layout.options
    total, start = len(table) * (CONTAINER_SIZE + len(parts)) * is_group, int(not is_group)
    for index, part in enumerate(parts):
        if isinstance(part, Group | Either):
            total += _parts_in(part, (table if is_group else table[table[:, 0] == index])[:, start:])
        start += len(part.slots)
    return total


def rows_in(memory: "memoryview | array[int]", element: Codec) -> Iterator[tuple[Any, ...]]:
    """Python crashes if it collects an unfinished `iter_unpack` of a memoryview, as a traceback may hold one."""
    return element.struct.iter_unpack(memory.tobytes() if type(memory) is memoryview else memory)


def _built(memory: "memoryview | array[int]", element: Codec, heap: Heap | None) -> Iterable[Value]:
    if element.layout is FLOAT or element.layout is INT:
        return memoryview(memory).cast("B").cast("d" if element.layout is FLOAT else "q").tolist()
    return map(element.build, rows_in(memory, element), repeat(heap))


def _packed(items: Sequence[Value], element: Codec, heap: Heap) -> "array[Any]":
    layout = element.layout
    if (layout is FLOAT or layout is INT or layout is BOOL) and set(map(type, items)) <= {layout.cls}:
        return array("q", struct.pack(f"{len(items)}{'d' if layout is FLOAT else 'q'}", *items))
    if layout is TEXT and set(map(type, items)) == {str} and None not in (numbers := [*map(known_number, items)]):
        return array("q", struct.pack(f"{len(items)}q", *numbers))
    return array("q", b"".join(starmap(element.struct.pack, map(element.flatten, items, repeat(heap)))))


class Transfer:
    """The `Heap` of one entry into native code. It keeps alive whatever that code can see."""

    __slots__ = ("_cache", "_fetched", "_most_converted", "alive", "copied", "objects")

    def __init__(self, objects: Objects, cache: dict[Any, Any] | None = None, is_nested: bool = False) -> None:
        self.objects = objects
        self.alive: list[Any] = []
        self.copied = 0
        """The slots of the arrays that it has brought back."""
        self._most_converted = math.inf if is_nested else MOST_CONVERTED
        self._cache = {} if cache is None else cache
        self._fetched: dict[tuple[int, int, Codec], Sequence[Value]] = {}
        """An array that is referred to many times comes back as one."""

    def place(self, items: Sequence[Value], element: Codec) -> int:
        if type(items) is PackedArray:
            if element.is_like(items.codec):
                self.alive.append(items)
                if items.heap:
                    self.objects.update(items.heap.objects)
                return items.address
            if len(items.data) > self._most_converted:
                raise Misfit  # Compiling for this layout costs less than converting in every frame.
        elif type(items) is array:
            self.alive.append(items)
            return items.buffer_info()[0]
        known = self._cache.get(id(items))
        if known is None or not element.is_like(known.element):
            parts = Transfer(self.objects, self._cache, is_nested=True) if element.has_arrays else self
            known = self._cache[id(items)] = _Copy(items, element, parts)
        return self._kept(known)

    def place_again(self, name: Hashable, items: list[Value], element: Codec) -> int:
        """For a list that is new each time, but whose items mostly are not."""
        known = self._cache.get(name)
        if known is None or not element.is_like(known.element):
            known = self._cache[name] = _Gathering(element)
        known.update(items, self.objects)
        return self._kept(known)

    def _kept(self, copy: "_Copy | _Gathering") -> int:
        copy.is_fresh = True
        self.alive.append(copy)
        return copy.address

    def fetch(self, address: int, length: int, element: Codec) -> Sequence[Value]:
        if (key := (address, length, element)) not in self._fetched:
            self.copied += length * element.size >> 3
            is_long = length > LONGEST_LIST and element.size
            self._fetched[key] = (self.unbuilt if is_long else self.built)(address, length, element)
        return self._fetched[key]

    def built(self, address: int, length: int, element: Codec) -> list[Value]:
        if not element.size:
            return [element.build((), self) for _ in range(length)]
        return list(_built(memory_at(address, length * element.size), element, self)) if length else []

    def unbuilt(self, address: int, length: int, element: Codec) -> PackedArray:
        """Elements that are made when they are read. What they refer to is fetched now."""
        items = PackedArray(element, memory_at(address, length * element.size))
        items.is_new = True
        if element.has_objects or element.has_arrays:
            items.heap = Transfer(Objects())
            self._hand_over(items.table(), element.layout, items.heap)
        return items

    def _hand_over(self, table: Slots, layout: Layout, heir: "Transfer") -> None:
        """Give another heap what some rows of slots refer to, and point them there."""
        if columns := [position for position, slot in enumerate(layout.slots) if slot == "h"]:
            handles = set(table[:, columns].ravel().tolist()) & self.objects.keys()
            heir.objects.update(zip(handles, map(self.objects.__getitem__, handles), strict=True))
        for column, element in _arrays_in(layout, 0):
            table[:, column + 2] = SHARED_HEADER
            inner = _gathered(table[:, column], table[:, column + 1], element)
            heir.alive.append(inner)
            self.copied += inner.table.size
            if inner.table.size:
                self._hand_over(inner.table, element, heir)


class _Inner(NamedTuple):
    """The arrays in one place of a packed array's elements, end to end."""

    element: Layout
    table: Slots
    arrays: int


def _arrays_in(layout: Layout, start: int) -> Iterator[tuple[int, Layout]]:
    """The first slot and the element of each."""
    if isinstance(layout, Vector):
        yield start, layout.element
    elif isinstance(layout, Group | Either):
        start += isinstance(layout, Either)
        for part in layout.parts if isinstance(layout, Group) else layout.options:
            yield from _arrays_in(part, start)
            start += len(part.slots)


def _gathered(addresses: Slots, lengths: Slots, element: Layout) -> _Inner:
    """Copy some arrays, each of them once, and change their addresses to those of the copies."""
    width, (present,) = len(element.slots), np.nonzero(lengths)
    starts, sizes, which = addresses[present] >> 3, lengths[present] * width, None
    if not sizes.any():
        return _Inner(element, np.empty((0, width), np.int64), len(present))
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
    return _Inner(element, copies.reshape(-1, width), len(starts))


class _Copy:
    """A list, packed. Holding the list keeps its `id` from being reused; a write in place drops this from the cache."""

    __slots__ = ("address", "data", "element", "is_fresh", "items", "parts")

    def __init__(self, items: Sequence[Value], element: Codec, parts: Transfer) -> None:
        self.items, self.element, self.data = items, element, _packed(items, element, parts)
        self.address, self.parts = self.data.buffer_info()[0], parts.alive if element.has_arrays else None
        self.is_fresh = True


class _Gathering:
    """Stored values, which never change, packed one by one."""

    def __init__(self, element: Codec) -> None:
        self.element, self.address, self.is_fresh = element, 0, True
        self._items: list[Value] = []
        self._data = array("q")
        self._parts: list[object] = []

    def update(self, items: list[Value], objects: Objects) -> None:
        old, self._items, element = self._items, [], self.element
        if len(items) != len(old):
            old, self._parts = [self] * len(items), [None] * len(items)
            self._data = array("q", bytes(len(items) * element.size))
            self.address = self._data.buffer_info()[0]
        for position in compress(range(len(items)), map(is_not, items, old)):
            parts = Transfer(objects, is_nested=True)
            element.struct.pack_into(self._data, position * element.size, *element.flatten(items[position], parts))
            self._parts[position] = parts.alive
        self._items = items


def drop_stale_copies(cache: dict[Any, Any]) -> None:
    """Forget the copies that were not used since the last call."""
    for key, copy in list(cache.items()):
        if not copy.is_fresh:
            del cache[key]
        copy.is_fresh = False
