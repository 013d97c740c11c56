"""Arrays as native code reads and leaves them."""

import ctypes
from collections.abc import Iterator, Sequence
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.native.layouts import BOOL, FLOAT, INT, NUMERIC, Group, Heap, Layout, Misfit, struct_format
from kinescript.runtime.storage import CONTAINER_SIZE
from kinescript.runtime.values import Packed, Value

Slots = NDArray[np.int64]

LONGEST_LIST = 16
"""An array up to this long comes back as a list, which the plain tier reads faster."""


class PackedArray(Packed):
    __slots__ = ("_element", "_length", "address", "data", "layout")

    def __init__(self, layout: Layout, data: Slots) -> None:
        self.layout = layout
        self.data = data
        self.address = data.ctypes.data
        self._element = Struct(struct_format(layout.slots))
        self._length = len(data) // len(layout.slots)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return PackedArray(self.layout, self.data.reshape(self._length, len(self.layout.slots))[index].flatten())
        slots = self._element.unpack_from(self.data.data, range(self._length)[index] * self._element.size)
        return self.layout.build(iter(slots), None)

    def __iter__(self) -> Iterator[Value]:
        if self.layout is FLOAT or self.layout is INT:
            numbers: list[float] = self.data.view(np.float64 if self.layout is FLOAT else np.int64).tolist()
            return iter(numbers)
        return (self.layout.build(iter(slots), None) for slots in self._element.iter_unpack(self.data.data))

    @property
    def element_count(self) -> int:
        return CONTAINER_SIZE + self._length * (1 + _parts_in(self.layout))

    def copy(self) -> "PackedArray":
        return PackedArray(self.layout, self.data.copy())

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


def _parts_in(layout: Layout) -> int:
    return CONTAINER_SIZE + sum(1 + _parts_in(part) for part in layout.parts) if isinstance(layout, Group) else 0


def pack_list(items: Sequence[Value], element: Layout, heap: Heap) -> Slots:
    if element in (FLOAT, INT, BOOL) and set(map(type, items)) <= {element.cls}:  # type: ignore[union-attr]
        return np.array(items, np.float64 if element is FLOAT else np.int64).view(np.int64)
    slots: list[Any] = []
    for item in items:
        element.flatten(item, slots, heap)
    width = len(element.slots)
    rows = map(Struct(struct_format(element.slots)).pack, *(slots[n::width] for n in range(width))) if width else ()
    return np.frombuffer(b"".join(rows), np.int64)


class Transfer:
    """The `Heap` of one entry into native code. It keeps alive whatever that code can see."""

    def __init__(self, cache: dict[int, Any] | None = None) -> None:
        self._cache = {} if cache is None else cache
        self._alive: list[object] = []
        self._nested: dict[int, _Copy] = {}
        """Lists of arrays, which are packed anew for each entry."""
        self._fetched: dict[tuple[int, int, int], Sequence[Value]] = {}
        """An array that is referred to many times comes back as one."""

    def place(self, array: Sequence[Value], element: Layout) -> int:
        if isinstance(array, PackedArray) and array.layout == element:
            self._alive.append(array)
            return array.address
        if isinstance(array, PackedArray) and len(array) > 1000:
            raise Misfit  # Compiling for this layout costs less than converting in every frame.
        cache = self._nested if type(array) is PackedArray or "p" in element.slots else self._cache
        known = cache.get(id(array))
        if known is None or known.element != element:
            known = cache[id(array)] = _Copy(array, element, pack_list(array, element, self))
        known.is_fresh = True
        self._alive.append(known)
        return known.address

    def fetch(self, address: int, length: int, element: Layout) -> Sequence[Value]:
        if (key := (address, length, id(element))) not in self._fetched:
            self._fetched[key] = self._copied_out(address, length, element)
        return self._fetched[key]

    def _copied_out(self, address: int, length: int, element: Layout) -> Sequence[Value]:
        data = np.empty(length * len(element.slots), np.int64)
        ctypes.memmove(data.ctypes.data, address, data.nbytes)
        if length > LONGEST_LIST and element.slots and "p" not in element.slots:
            return PackedArray(element, data)
        rows = Struct(struct_format(element.slots)).iter_unpack(data.data) if data.size else [()] * length
        return [element.build(iter(slots), self) for slots in rows]


class _Copy:
    """A list, packed. Holding the list keeps its `id` from being reused; a write in place drops this from the cache."""

    def __init__(self, array: Sequence[Value], element: Layout, data: Slots) -> None:
        self.array, self.element, self.data, self.address = array, element, data, data.ctypes.data
        self.is_fresh = True


def drop_stale_copies(cache: dict[int, Any]) -> None:
    """Forget the copies that were not used since the last call."""
    for key, copy in list(cache.items()):
        if not copy.is_fresh:
            del cache[key]
        copy.is_fresh = False
