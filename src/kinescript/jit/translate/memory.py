"""Emits operations on containers, and conversions from one layout to a wider one.

A small container is an aggregate, so reading or replacing a part of it emits nothing. An array of varying length lives
in memory, and is copied on write. New arrays come from the arena, which is emptied on the next entry. Each array points
to a header slot that says who may write to it in place:

    capacity   one of the script's variables owns it
    -capacity  a built-in is filling it
    0          it is shared, so a write must copy it first
"""

from array import array
from collections.abc import Callable, Iterable
from functools import reduce

from kinescript.jit.errors import ERROR, GuardFailure, Unsupported
from kinescript.jit.llvm.builder import ARENA, TYPES, double
from kinescript.jit.marshal.codec import Codec
from kinescript.jit.marshal.packed import Marshaller
from kinescript.jit.translate.arithmetic import Arithmetic, as_scalar
from kinescript.jit.types import symbols
from kinescript.jit.types.inference import array_of, generalise, join, layout_of, subsumes
from kinescript.jit.types.layouts import (
    BOOL,
    INT,
    MAX_PARTS,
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
)
from kinescript.jit.types.values import (
    AbstractValue,
    Aggregate,
    ArrayRef,
    LazyString,
    Scalar,
    TaggedUnion,
    as_aggregate,
    expand,
    from_slots,
    slots_of,
    static_layout,
    unsupported,
)
from kinescript.runtime.values.model import is_array

SHARED_HEADER_POINTER = f"inttoptr (i64 {SHARED_HEADER} to ptr)"
OWNED, FILLING = 1, -1
"""The two kinds of owner, as the sign of the header."""
BLANKS = {"q": "0", "h": "0", "d": double(0.0), "b": "false", "p": SHARED_HEADER_POINTER}
"""What each kind of slot holds in the unused options of a union."""


class MemoryModel:
    def __init__(
        self, math: Arithmetic, constants: Marshaller, materialise: Callable[[LazyString], AbstractValue]
    ) -> None:
        self.ir, self.math = math.ir, math
        self._constants = constants
        self._materialise = materialise

    def convert(self, value: AbstractValue, layout: Layout) -> AbstractValue:
        """Return the same value in a layout that holds it."""
        match layout:
            case HandleLayout() if isinstance(value, LazyString):
                return self._materialise(value)
            case HandleLayout() if isinstance(value, Constant):
                handle = self._constants.objects.handle_of(value.value)  # It is an address, for `llvm.relocation`.
                return Scalar(layout, f"ptrtoint (ptr inttoptr (i64 {handle} to ptr) to i64)")
            case ScalarLayout():
                return self.math.widen(value, layout)
            case AggregateLayout():
                whole = as_aggregate(value.value) if isinstance(value, Constant) else value
                if isinstance(whole, Aggregate) and len(whole.parts) == len(layout.parts):
                    return Aggregate(layout.cls, list(map(self.convert, whole.parts, layout.parts)), layout.keys)
            case ArrayLayout():
                return self._to_array(value, layout)
            case UnionLayout():
                return self._to_union(value, layout)
            case Constant() if layout == value:
                return value
        raise unsupported(value, "a variable or an array holds values of different kinds")

    def flatten(self, values: Iterable[AbstractValue], layouts: Iterable[Layout]) -> list[str]:
        """Convert each value to its layout, and return the SSA values of all their slots."""
        return [slot for value in map(self.convert, values, layouts) for slot in slots_of(value)]

    def _to_union(self, value: AbstractValue, layout: UnionLayout) -> TaggedUnion:
        """Convert to a union. Blanks are valid values, so a narrower union's options convert with no branch."""
        if isinstance(value, TaggedUnion) and value.layout == layout:
            return value
        options = [from_slots(option, map(BLANKS.__getitem__, option.slots)) for option in layout.options]
        taken: set[int] = set()
        index = ""
        for old, option in enumerate(value.options if isinstance(value, TaggedUnion) else [value]):
            own = static_layout(option)
            new = next((position for position, wider in enumerate(layout.options) if subsumes(wider, own)), None)
            if new is None:
                raise Unsupported("a variable or an array holds values of different kinds")
            option = self.convert(option, layout.options[new])
            if isinstance(value, TaggedUnion) and index:
                is_it = self.ir.op(f"icmp eq i64 {value.index}, {old}")
                index = self.ir.op(f"select i1 {is_it}, i64 {new}, i64 {index}")
                option = self.select(is_it, option, options[new]) if new in taken else option
            index, options[new] = index or str(new), option
            taken.add(new)
        return TaggedUnion(layout, index, options)

    def as_array(self, value: AbstractValue) -> ArrayRef:
        """Return a sequence as an array in memory, in whichever layout holds its elements."""
        if isinstance(value, Aggregate) and value.cls is list and value.parts:
            return self._to_array(value, array_of([static_layout(part) for part in value.parts]))
        if isinstance(value, Constant) and (is_array(value.value) or isinstance(value.value, tuple | array)):
            items = value.value if is_array(value.value) else list(value.value)
            if isinstance(layout := layout_of(items), AggregateLayout) and layout.parts:
                layout = array_of(layout.parts)
            if isinstance(layout, ArrayLayout):
                return self._to_array(Constant(items), layout)
        if not isinstance(value, ArrayRef):
            raise unsupported(value, "an array holds values of different kinds")
        return value

    def _to_array(self, value: AbstractValue, layout: ArrayLayout) -> ArrayRef:
        if isinstance(value, Constant):
            try:
                address = self._constants.place(value.value, Codec(layout.element))
            except GuardFailure:
                raise Unsupported("an array holds values of different kinds") from None
            return ArrayRef(layout, f"inttoptr (i64 {address} to ptr)", str(len(value.value)), SHARED_HEADER_POINTER)
        if isinstance(value, Aggregate):
            self.share(value)
            made = self._allocate(layout, str(len(value.parts)))
            for position, part in enumerate(value.parts):
                self._store(made, str(position), part)
            return made
        if not isinstance(value, ArrayRef):
            raise unsupported(value)
        if value.layout == layout:
            return value
        self.share(value)
        made = self._allocate(layout, value.length)
        with self.ir.counted_loop(value.length) as index:
            self._store(made, index, self.load(value, index))
        return made

    def _allocate(self, layout: ArrayLayout, length: str) -> ArrayRef:
        size = self.math.int_operation("*", length, str(len(layout.element.slots)), wrapping=False)
        self.ir.guard(self.ir.op(f"icmp ult i64 {size}, {2**40}"), "an array is too large")
        return ArrayRef(layout, self.ir.take(ARENA, size), length, SHARED_HEADER_POINTER)

    def _address(self, items: ArrayRef, index: str) -> str:
        return self.ir.at(items.address, self.ir.op(f"mul nsw i64 {index}, {len(items.layout.element.slots)}"))

    def load(self, items: ArrayRef, index: str) -> AbstractValue:
        """Read an element, with no check of the index."""
        element = items.layout.element
        return from_slots(element, iter(self.ir.load(self._address(items, index), element.slots)))

    def _store(self, items: ArrayRef, index: str, value: AbstractValue) -> None:
        element = items.layout.element
        values = slots_of(self.convert(value, element))
        self.ir.store(self._address(items, index), element.slots, values)

    def _checked_index(self, items: ArrayRef, key: AbstractValue) -> str:
        index = self.math.as_int(key)
        self.ir.guard(self.ir.op(f"icmp ult i64 {index}, {items.length}"), ERROR)
        return index

    def length(self, value: AbstractValue) -> AbstractValue:
        if isinstance(value, Aggregate):
            return Constant(len(value.parts))
        if not isinstance(value, ArrayRef):
            raise unsupported(value)
        return Scalar(INT, value.length)

    def element(self, container: AbstractValue, key: AbstractValue) -> AbstractValue:
        """Translate `container[key]`. A variable key into a small aggregate becomes a chain of selects."""
        if isinstance(container, Aggregate) and isinstance(key, Constant):
            try:
                if isinstance(key.value, slice):
                    return Aggregate(list if container.cls is list else tuple, container.parts[key.value])
                return container.parts[container.keys.index(key.value) if container.cls is dict else key.value]
            except (IndexError, ValueError, TypeError):
                raise Unsupported(ERROR) from None
        if isinstance(record := expand(container), Aggregate) and record.cls is dict and record.parts:
            self.ir.guard(as_scalar(self.has_field(record, key)).value, ERROR)
            tests = self._field_tests(record, key)
            return reduce(
                lambda other, n: self.select(tests[n], record.parts[n], other), range(1, len(tests)), record.parts[0]
            )
        if isinstance(container, Aggregate) and container.cls is not dict and 0 < len(container.parts) <= 4:
            index = self.math.as_int(key)
            self.ir.guard(self.ir.op(f"icmp ult i64 {index}, {len(container.parts)}"), ERROR)
            chosen = container.parts[0]
            for position, part in enumerate(container.parts[1:], 1):
                chosen = self.select(self.ir.op(f"icmp eq i64 {index}, {position}"), part, chosen)
            return chosen
        items = self.as_array(container)
        if isinstance(key, Constant) and type(key.value) is int and key.value < 0:
            key = self.math.binary("+", self.length(items), key)
        return self.load(items, self._checked_index(items, key))

    def _field_tests(self, record: Aggregate, key: AbstractValue) -> list[str]:
        return [as_scalar(self.math.compare("==", key, Constant(name))).value for name in record.keys]

    def has_field(self, record: Aggregate, key: AbstractValue) -> AbstractValue:
        if isinstance(key, Constant):
            return Constant(key.value in record.keys)
        return Scalar(BOOL, reduce(lambda a, b: self.ir.op(f"or i1 {a}, {b}"), self._field_tests(record, key), "false"))

    def select(self, condition: str, then: AbstractValue, otherwise: AbstractValue) -> AbstractValue:
        """Choose between two values of any layout, without a branch."""
        layout = join(static_layout(then), static_layout(otherwise))
        sides = zip(layout.slots, *(slots_of(self.convert(side, layout)) for side in (then, otherwise)), strict=True)
        chosen = [self.ir.op(f"select i1 {condition}, {TYPES[slot]} {a}, {TYPES[slot]} {b}") for slot, a, b in sides]
        return from_slots(layout, iter(chosen))

    def overwrite(self, items: ArrayRef, key: AbstractValue, value: AbstractValue) -> None:
        """Write an element in place, whoever owns the array."""
        self._store(items, self._checked_index(items, key), value)

    def with_element(self, container: AbstractValue, key: AbstractValue, value: AbstractValue) -> AbstractValue:
        """Return a container with one element replaced. The caller has checked the key."""
        old = expand(container)
        if isinstance(old, Aggregate) and isinstance(key, Constant):
            position = old.keys.index(key.value) if old.cls is dict else key.value
            return Aggregate(old.cls, [*old.parts[:position], value, *old.parts[position + 1 :]], old.keys)
        if isinstance(old, Aggregate) and old.cls is dict:
            fields = zip(self._field_tests(old, key), old.parts, strict=True)
            return Aggregate(dict, [self.select(test, value, part) for test, part in fields], old.keys)
        items = self.make_owned(self._widened_for(container, value))
        self.overwrite(items, key, value)
        return items

    def append(self, container: AbstractValue, value: AbstractValue, owner: int) -> AbstractValue:
        """Return an array with one more element. It grows in place if `owner` has it, and else doubles."""
        aggregate = expand(container)
        if isinstance(aggregate, Aggregate) and len(aggregate.parts) < MAX_PARTS:
            return Aggregate(list, [*aggregate.parts, value])
        items = self._widened_for(container, value)
        length = self.ir.op(f"add nsw i64 {items.length}, 1")
        items = self._reserve(items, length, self.ir.op(f"shl i64 {length}, 1"), owner)
        self._store(items, items.length, value)
        return ArrayRef(items.layout, items.address, length, items.header)

    def narrow(self, container: AbstractValue, start: AbstractValue, end: AbstractValue) -> AbstractValue:
        """Return some of an array's elements: in place if it is owned, with the room after `start`, and else a copy."""
        if isinstance(aggregate := expand(container), Aggregate) and not aggregate.parts:
            return aggregate
        ir, items, first = self.ir, self.as_array(container), self.math.as_int(start)
        (capacity,) = ir.load(items.header, "q")
        with ir.when(ir.op(f"icmp sgt i64 {capacity}, 0")):
            ir.store(items.header, "q", [ir.op(f"sub i64 {capacity}, {first}")])
        length = ir.op(f"sub i64 {self.math.as_int(end)}, {first}")
        return self.make_owned(ArrayRef(items.layout, self._address(items, first), length, items.header))

    def repeat(self, value: AbstractValue, count: AbstractValue) -> AbstractValue:
        """Translate `[value] * count`."""
        if isinstance(count, Constant) and count.value <= 4:
            return Aggregate(list, [value] * count.value)
        made = self._allocate(array_of([static_layout(value)]), self.math.as_int(count))
        value = self.convert(value, made.layout.element)
        with self.ir.counted_loop(made.length) as index:
            self._store(made, index, value)
        return made

    def concatenate(self, pieces: list[AbstractValue]) -> AbstractValue:
        """Return some arrays end to end."""
        pieces = [expand(piece) for piece in pieces]
        aggregates = [piece for piece in pieces if isinstance(piece, Aggregate)]
        if len(aggregates) == len(pieces):
            return Aggregate(list, [part for piece in aggregates for part in piece.parts])
        arrays = [self.as_array(piece) for piece in pieces if not isinstance(piece, Aggregate) or piece.parts]
        length = reduce(lambda a, b: self.ir.op(f"add i64 {a}, {b}"), (items.length for items in arrays))
        made, start = self._allocate(array_of([items.layout.element for items in arrays]), length), "0"
        for items in arrays:
            with self.ir.counted_loop(items.length) as index:
                self._store(made, self.ir.op(f"add i64 {start}, {index}"), self.load(items, index))
            start = self.ir.op(f"add i64 {start}, {items.length}")
        return made

    def _widened_for(self, container: AbstractValue, value: AbstractValue) -> ArrayRef:
        """Return an array in a layout whose elements can hold `value` too."""
        items = self.as_array(container)
        element = join(items.layout.element, generalise(static_layout(value), in_array=True))
        return self._to_array(items, ArrayLayout(element))

    def make_owned(self, value: AbstractValue) -> ArrayRef:
        items = self.as_array(value)
        return self._reserve(items, items.length, items.length, OWNED)

    def _reserve(self, items: ArrayRef, needed: str, wanted: str, owner: int) -> ArrayRef:
        """Return the array if `owner` has it with room for `needed`, or else a copy with room for `wanted`."""
        ir, where, header = self.ir, self.ir.local("p"), self.ir.local("p")
        ir.store(where, "p", [items.address])
        ir.store(header, "p", [items.header])
        capacity = ir.op(f"mul i64 {ir.load(items.header, 'q')[0]}, {owner}")
        with ir.when(ir.op(f"icmp slt i64 {capacity}, {needed}")):
            fresh_header, fresh = ir.take(ARENA, 1), self._allocate(items.layout, wanted)
            size = ir.op(f"mul i64 {items.length}, {8 * len(items.layout.element.slots)}")
            copy = ("ptr", fresh.address), ("ptr", items.address), ("i64", size), ("i1", "false")
            ir.call("void", "llvm.memcpy.p0.p0.i64", *copy)
            ir.store(fresh_header, "q", [ir.op(f"mul i64 {wanted}, {owner}")])
            ir.store(where, "p", [fresh.address])
            ir.store(header, "p", [fresh_header])
        (address,), (header,) = ir.load(where, "p"), ir.load(header, "p")
        return ArrayRef(ArrayLayout(items.layout.element), address, items.length, header)

    def share(self, value: AbstractValue, only_parts: bool = False) -> None:
        """Mark every array in a value as shared. The arrays inside a shared array are shared already."""
        if isinstance(value, Aggregate | TaggedUnion):
            for part in value.parts if isinstance(value, Aggregate) else value.options:
                self.share(part)
        elif isinstance(value, ArrayRef) and value.header != SHARED_HEADER_POINTER:
            ir = self.ir
            with ir.when(ir.op(f"icmp sgt i64 {ir.load(value.header, 'q')[0]}, 0")):
                if not only_parts:
                    ir.store(value.header, "q", ["0"])
                if "p" in value.layout.element.slots:
                    with ir.counted_loop(value.length) as index:
                        self.share(self.load(value, index))

    def symbol_columns(self, symbol: AbstractValue, column: int, slots: str) -> list[str]:
        """Load slots from a symbol's row of `symbols.table`, starting at `column`."""
        if as_scalar(symbol).layout not in (SYMBOL, TAG):
            raise unsupported(symbol)
        ir, table = self.ir, f"inttoptr (i64 {symbols.table().ctypes.data} to ptr)"
        row = ir.at(table, ir.op(f"mul i64 {as_scalar(symbol).value}, {symbols.COLUMNS}"))
        return ir.load(ir.at(row, column), slots)
