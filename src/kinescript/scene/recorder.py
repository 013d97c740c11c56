"""Collects the commands of one display list."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import addressof, c_char
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.scene.commands import COMMAND, pack_command, pack_place
from kinescript.scene.display_list import DisplayList

COMMAND_SIZE = COMMAND.itemsize
CACHE_LINE = 64
NO_STORE: NDArray[np.uint8] = np.empty(0, np.uint8)


class Recorder:
    """Python appends packed commands to a byte string, and native code writes them in place, into `room_for`."""

    __slots__ = ("_address", "_expected", "_filled", "_recent", "_store", "emit", "numbers", "observer", "resources")

    def __init__(self) -> None:
        self._expected = 0
        self.observer: Callable[[int], int] | None = None
        """From the next list on, this gets the identity of each command that Python adds, and may change it."""
        self.start_list()

    def start_list(self) -> None:
        self._recent = bytearray()
        self._store = NO_STORE
        self._address = self._filled = 0
        self.emit: Callable[[bytes], None] = self._emit_observed if self.observer else self._recent.extend
        self.numbers = bytearray()
        self.resources: list[Any] = []

    def _emit_observed(self, packed: bytes) -> None:
        added = np.frombuffer(packed, COMMAND).copy()
        if self.observer:
            added["identity"] = [self.observer(identity) for identity in added["identity"].tolist()]
        self._recent.extend(added.tobytes())

    def add(
        self,
        kind: int,
        identity: int,
        a: float = 0.0,
        b: float = 0.0,
        c: float = 0.0,
        d: float = 0.0,
        e: float = 0.0,
        f: float = 0.0,
        stroke_width: float = 0.0,
        color: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0),
        opacity: float = 1.0,
        flags: int = 0,
        start: int = 0,
        count: int = 0,
        resource: int = 0,
        option: int = 0,
    ) -> None:
        """Add one command, with `a` to `f` as its geometry."""
        red, green, blue, alpha = color
        self.emit(
            pack_command(
                identity, kind, flags, start, count, resource, option,
                a, b, c, d, e, f, stroke_width, red, green, blue, alpha, opacity,
            )
        )  # fmt: skip

    def add_numbers(self, numbers: tuple[float, ...]) -> int:
        """Add to the pool, and return the `start` for the command that will own them."""
        start = len(self.numbers) // 8
        self.numbers += pack(f"{len(numbers)}d", *numbers)
        return start

    def keep(self, resource: Any) -> int:
        self.resources.append(resource)
        return len(self.resources) - 1

    def extend(self, other: DisplayList, identity: int) -> None:
        """Add all the commands of another list at once, with `identity` added to each one's."""
        packed = bytearray(other.commands.data)
        added = np.frombuffer(packed, COMMAND)
        added["identity"] += identity
        added["resource"] += len(self.resources)
        self.resources += other.resources
        if len(other.numbers):
            added["start"] += len(self.numbers) // 8
            self.numbers += other.numbers.data
        self.emit(bytes(packed))

    def count(self) -> int:
        return (self._filled + len(self._recent)) // COMMAND_SIZE

    def room_for(self, count: int) -> tuple[int, int]:
        """Return the address and size of the memory after the last command, with space for at least `count` more."""
        end = self._filled + len(self._recent)
        if end + count * COMMAND_SIZE > len(self._store):
            memory = np.empty(
                max(end + count * COMMAND_SIZE, 2 * len(self._store), self._expected) + CACHE_LINE, np.uint8
            )
            address = addressof(c_char.from_buffer(memory.data))
            larger = memory[-address % CACHE_LINE :]
            if self._filled:
                larger[: self._filled] = self._store[: self._filled]
            self._store, self._address = larger, address + -address % CACHE_LINE
        if self._recent:
            memoryview(self._store)[self._filled : end] = self._recent  # type: ignore[arg-type]
            self._recent.clear()
            self._filled = end
        return self._address + end, len(self._store) - end

    def wrote_commands(self, count: int) -> None:
        self._filled += count * COMMAND_SIZE

    def excerpt(self, start: int, end: int | None, with_numbers: bool = True) -> DisplayList:
        """Return a copy of some of the commands so far."""
        first, last = start * COMMAND_SIZE, self._filled + len(self._recent) if end is None else end * COMMAND_SIZE
        recent = self._recent[max(first - self._filled, 0) : max(last - self._filled, 0)]
        listed = np.frombuffer(self._store[first : min(last, self._filled)].tobytes() + recent, COMMAND)
        numbers = bytes(self.numbers) if with_numbers and listed["count"].any() else b""
        return DisplayList(listed, np.frombuffer(numbers, np.float64), self.resources)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Record another list, and then go on with this one."""
        saved = [getattr(self, name) for name in self.__slots__]
        self.observer, self._expected = None, 0
        self.start_list()
        try:
            yield
        finally:
            for name, value in zip(self.__slots__, saved, strict=True):
                setattr(self, name, value)

    def finish_list(self) -> DisplayList:
        if self._filled:
            self.room_for(0)
            commands = self._store[: self._filled].view(COMMAND)
            self._expected = self._filled + self._filled // 8  # The next list then need not be moved as it grows.
        else:
            commands = np.frombuffer(self._recent, COMMAND)
        return DisplayList(commands, np.frombuffer(self.numbers, np.float64), self.resources)


def bare_command(kind: int) -> bytes:
    """Return a packed command that has no arguments."""
    return pack_place(0, kind, 0.0, 0.0)
