"""Animates display lists: subtracts one from another, and adds a fraction of the difference to later ones.

A command is found again by a key made of its identity, its kind, how many numbers it owns, and how many commands
before it had the same. Only the values that changed are kept, so a frame pays for what moves.

Colours move premultiplied, as in CSS, so that one which fades in from `transparent` keeps its hue all the way.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.commands import ALPHA, COMMAND, RED, STOP_SIZE, VALUES
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Rect, Stop

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Commands = NDArray[np.void]

# These odd 63-bit numbers have no pattern, and keep the parts of a key apart.
KIND_STRIDE = 0x2545F4914F6CDD1D
COUNT_STRIDE = 0x1B03738712FAD5C9
REPEAT_STRIDE = 0x5851F42D4C957F2D

KEPT_INDICES = 2
COMMAND_WORDS = COMMAND.itemsize // 8
VALUES_START = COMMAND_WORDS - VALUES
CHANNELS = np.arange(-3, 1)
"""These are the places of red, green, blue and alpha, counted from alpha."""
LEAST_ALPHA = 1e-9

LARGEST_OFFSET = 1e290
"""A larger change just appears, so that no sum of offsets is infinite."""

_IS_SIZE = np.array([[column in kind.sizes for column in range(VALUES)] for kind in commands.KINDS])


class CommandIndex:
    """An index that finds a list's commands by key."""

    def __init__(self, plain_keys: Ints) -> None:
        self.plain_keys = plain_keys
        order = np.argsort(plain_keys, kind="stable")
        ordered = plain_keys[order]
        repeats = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        self.keys = plain_keys.copy()
        self.keys[order] += repeats.astype(np.int64) * REPEAT_STRIDE
        self._order = np.argsort(self.keys) if repeats.any() else order
        self._sorted = self.keys[self._order]

    def find(self, keys: Ints) -> Ints:
        """Return the position of each key's command, or -1."""
        if not len(self._sorted) or not len(keys):
            return np.full(len(keys), -1)
        nearest = np.minimum(np.searchsorted(self._sorted, keys), len(self._sorted) - 1)
        return np.where(self._sorted[nearest] == keys, self._order[nearest], -1)


class Indexer:
    """Keeps the last few indices, since runs and rehearsals take turns and differ in their commands."""

    def __init__(self) -> None:
        self._recent: deque[CommandIndex] = deque(maxlen=KEPT_INDICES)

    def index(self, scene: DisplayList) -> CommandIndex:
        listed = scene.commands
        keys = listed["identity"] + listed["kind"] * np.int64(KIND_STRIDE)
        if len(scene.numbers):
            keys += listed["count"] * np.int64(COUNT_STRIDE)
        for known in self._recent:
            if len(keys) == len(known.plain_keys) and (keys == known.plain_keys).all():
                return known
        self._recent.appendleft(CommandIndex(keys))
        return self._recent[0]


@dataclass(frozen=True, eq=False)
class Cells:
    """A sparse table: `amounts[i]` belongs to number `places[i]` of the command with `keys[i]`."""

    keys: Ints
    places: Ints
    amounts: Floats
    is_alpha: NDArray[np.bool_]
    """This marks the last of a colour's four cells. They are premultiplied, and all kept even if only some move."""

    def only(self, wanted: NDArray[np.bool_]) -> "Cells":
        if wanted.all():
            return self
        return Cells(self.keys[wanted], self.places[wanted], self.amounts[wanted], self.is_alpha[wanted])

    def __add__(self, other: "Cells") -> "Cells":
        if not len(other.keys):
            return self
        return Cells(
            np.concatenate((self.keys, other.keys)),
            np.concatenate((self.places, other.places)),
            np.concatenate((self.amounts, other.amounts)),
            np.concatenate((self.is_alpha, other.is_alpha)),
        )

    def without(self, other: "Cells") -> "Cells":
        return self.only(~np.isin(self.keys + self.places, other.keys + other.places))


NO_CELLS = Cells(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0, np.bool_))


@dataclass(frozen=True, eq=False)
class CommandOffsets:
    """What to add to the commands' `values` and to their pooled `numbers`."""

    values: Cells
    numbers: Cells
    _placed: dict[CommandIndex, "Placed"] = field(default_factory=dict, init=False)

    @cached_property
    def count(self) -> int:
        return len(self.values.keys) + len(self.numbers.keys)

    @property
    def reach(self) -> float:
        return float(max(np.abs(cells.amounts).max(initial=0.0) for cells in (self.values, self.numbers)))

    def without(self, other: "CommandOffsets") -> "CommandOffsets":
        return CommandOffsets(self.values.without(other.values), self.numbers.without(other.numbers))

    def placed_in(self, index: CommandIndex, scene: DisplayList) -> "Placed":
        if index not in self._placed:
            if len(self._placed) >= KEPT_INDICES:
                del self._placed[next(iter(self._placed))]
            in_values, in_numbers = index.find(self.values.keys), index.find(self.numbers.keys)
            values, numbers = self.values.only(in_values >= 0), self.numbers.only(in_numbers >= 0)
            owners = in_values[in_values >= 0]
            places = owners * COMMAND_WORDS + values.places + VALUES_START
            moves = values.amounts != 0  # Some of a colour's channels may not.
            is_whole = values is self.values and numbers is self.numbers
            self._placed[index] = Placed(
                None if is_whole else CommandOffsets(values, numbers),
                places[moves],
                values.amounts[moves],
                places[_are_sizes(scene, owners, values.places)],
                places[values.is_alpha],
                in_numbers[in_numbers >= 0],
                numbers,
            )
        return self._placed[index]


def _are_sizes(scene: DisplayList, owners: Ints, columns: Ints) -> NDArray[np.bool_]:
    kinds = scene.commands["kind"][owners]
    is_box = (kinds == commands.RECT) & (scene.commands["flags"][owners] & commands.LAYOUT_BOX != 0)
    found: NDArray[np.bool_] = _IS_SIZE[kinds, columns] | (
        is_box & ((columns == Rect.WIDTH) | (columns == Rect.HEIGHT))
    )
    return found


class Placed(NamedTuple):
    """Offsets whose keys have been looked up in one list."""

    remaining: CommandOffsets | None
    """These are the offsets that were found, or None if all were."""
    places: Ints
    """These index the commands as one array of float64s."""
    amounts: Floats
    sizes: Ints
    """These are the places that stop at 0."""
    alphas: Ints
    """These are the places of the moving colours' alphas."""
    owners: Ints
    numbers: Cells


def add_offsets(scene: DisplayList, moving: list[tuple[Placed, float]]) -> None:
    """Move a list that nobody else has seen yet, by a weighted sum of offsets."""
    if not moving:
        return
    cells = scene.commands.view(np.float64)
    _add(cells, [(placed.places, placed.amounts * weight, placed.alphas) for placed, weight in moving])
    numbers = []
    for placed, weight in moving:
        if len(placed.sizes):
            cells[placed.sizes] = np.maximum(cells[placed.sizes], 0.0)
        if len(placed.owners):
            places = scene.commands["start"][placed.owners] + placed.numbers.places
            numbers.append((places, placed.numbers.amounts * weight, places[placed.numbers.is_alpha]))
    if numbers:
        _add(scene.numbers, numbers)


def _add(target: Floats, shifts: list[tuple[Ints, Floats, Ints]]) -> None:
    """Each shift is some places, what to add there, and where the alphas of the colours among them lie."""
    places, amounts, alphas = shifts[0] if len(shifts) == 1 else map(np.concatenate, zip(*shifts, strict=True))
    if len(alphas):
        _scale_colors(target, alphas, np.multiply)
    if len(shifts) == 1:
        target[places] += amounts
    else:
        np.add.at(target, places, amounts)
    if len(alphas):
        _scale_colors(target, alphas, _divide)


def _scale_colors(target: Floats, alphas: Ints, by: Callable[[Floats, Floats], Floats]) -> None:
    """Multiply or divide red, green and blue by their alpha. A colour that is listed twice is scaled once."""
    translucent = alphas[target[alphas] != 1.0, np.newaxis]
    if len(translucent):
        channels = translucent + CHANNELS[:3]
        target[channels] = by(target[channels], target[translucent])


def _divide(channels: Floats, alphas: Floats) -> Floats:
    return channels / np.maximum(alphas, LEAST_ALPHA)


def difference(before: DisplayList, after: DisplayList, indexer: Indexer) -> CommandOffsets:
    """Return the offsets that make `after` look like `before`."""
    old_index, index = indexer.index(before), indexer.index(after)
    old, new, keys = before.commands, after.commands, index.keys
    if index is not old_index:
        found = old_index.find(keys)
        old, new, keys = old[found[found >= 0]], new[found >= 0], keys[found >= 0]
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = _number_cells(old, new, keys, before.numbers, after.numbers) if len(after.numbers) else NO_CELLS
        return CommandOffsets(_value_cells(old, new, keys), numbers)


def _value_cells(old: Commands, new: Commands, keys: Ints) -> Cells:
    old_values, new_values = old.view(np.float64), new.view(np.float64)
    changed = np.flatnonzero(old_values.view(np.int64) != new_values.view(np.int64))
    changed = changed[changed % COMMAND_WORDS >= VALUES_START]
    owners, places = np.divmod(changed - VALUES_START, COMMAND_WORDS)
    is_color = (places >= RED) & (places <= ALPHA)
    cells = _plain_cells(keys[owners], places, np.where(is_color, 0.0, old_values[changed] - new_values[changed]))
    if not is_color.any():
        return cells
    owners = owners[is_color]
    owners = owners[np.diff(owners, prepend=-1) != 0]
    colors = (each["values"][owners, RED : ALPHA + 1] for each in (old, new))
    return cells + _color_cells(keys[owners], np.full(len(owners), ALPHA), *colors)


def _number_cells(old: Commands, new: Commands, keys: Ints, old_pool: Floats, new_pool: Floats) -> Cells:
    counts = new["count"].astype(np.int64)
    owners = np.repeat(np.arange(len(new)), counts)
    places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    before, after = old_pool[old["start"][owners] + places], new_pool[new["start"][owners] + places]
    stops = np.flatnonzero(commands.each_among(new["kind"], commands.GRADIENTS)[owners])
    alphas = stops[Stop.ALPHA :: STOP_SIZE]
    channels = alphas[:, np.newaxis] + CHANNELS
    amounts = before - after
    amounts[channels] = 0.0
    colors = _color_cells(keys[owners[alphas]], places[alphas], before[channels], after[channels])
    return _plain_cells(keys[owners], places, amounts) + colors


def _plain_cells(keys: Ints, places: Ints, amounts: Floats) -> Cells:
    cells = Cells(keys, places, amounts, np.zeros(len(keys), np.bool_))
    return cells.only((amounts != 0) & (np.abs(amounts) < LARGEST_OFFSET))


def _color_cells(keys: Ints, alpha_places: Ints, old: Floats, new: Floats) -> Cells:
    """`old` and `new` have a line of four channels for each key."""
    amounts = old * old[:, 3:] - new * new[:, 3:]
    amounts[:, 3] = old[:, 3] - new[:, 3]
    sizes = np.abs(amounts).sum(axis=1)
    places = alpha_places[:, np.newaxis] + CHANNELS
    cells = Cells(keys.repeat(4), places.ravel(), amounts.ravel(), np.tile(CHANNELS == 0, len(keys)))
    return cells.only(((sizes > 0) & (sizes < LARGEST_OFFSET)).repeat(4))
