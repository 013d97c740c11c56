"""Containers in native code: reading, writing, and converting from one layout to a wider one.

New arrays come from the arena, and are never freed. Each has a header slot: its capacity while one variable of the
script owns it, minus that while a built-in is filling it, and 0 once it is shared. A write to a shared array copies it.
"""

from abc import ABC, abstractmethod
from array import array
from functools import reduce

from kinescript.native import symbols
from kinescript.native.arithmetic import Arithmetic, atom
from kinescript.native.code import ARENA, TYPES, Code, double
from kinescript.native.codec import Codec
from kinescript.native.failures import ERROR, Misfit, Unsupported
from kinescript.native.inference import general, holds, join, layout_of, vector_of
from kinescript.native.layouts import (
    BOOL,
    INT,
    MOST_PARTS,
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
)
from kinescript.native.packed import Transfer
from kinescript.native.terms import (
    Atom,
    Block,
    Choice,
    Later,
    Parts,
    Term,
    cannot,
    from_slots,
    layout_of_term,
    opened,
    slots_of,
    taken_apart,
)
from kinescript.runtime.values import is_array

SHARED = f"inttoptr (i64 {SHARED_HEADER} to ptr)"
OWNED, FILLING = 1, -1
BLANKS = {"q": "0", "h": "0", "d": double(0.0), "b": "false", "p": SHARED}


class Memory(Arithmetic, ABC):
    def __init__(self, code: Code, constants: Transfer) -> None:
        super().__init__(code)
        self._constants = constants

    @abstractmethod
    def made(self, string: Later) -> Term:
        """Have Python make it."""

    def converted(self, term: Term, layout: Layout) -> Term:
        """The same value in a layout that holds it."""
        match layout:
            case Opaque() if isinstance(term, Later):
                return self.made(term)
            case Opaque() if isinstance(term, Fixed):
                return Atom(layout, str(self._constants.objects.handle_of(term.value)))
            case Scalar():
                return self.widened(term, layout)
            case Group():
                group = taken_apart(term.value) if isinstance(term, Fixed) else term
                if isinstance(group, Parts) and len(group.parts) == len(layout.parts):
                    return Parts(layout.cls, list(map(self.converted, group.parts, layout.parts)), layout.keys)
            case Vector():
                return self._as_vector(term, layout)
            case Either():
                return self._as_choice(term, layout)
            case Fixed() if layout == term:
                return term
        raise cannot(term, "a variable or an array holds values of different kinds")

    def _as_choice(self, term: Term, layout: Either) -> Choice:
        """A blank is a valid value, so every option of a narrower choice can be converted without a test."""
        if isinstance(term, Choice) and term.layout == layout:
            return term
        options = [from_slots(option, map(BLANKS.__getitem__, option.slots)) for option in layout.options]
        taken: set[int] = set()
        index = ""
        for old, option in enumerate(term.options if isinstance(term, Choice) else [term]):
            own = layout_of_term(option)
            new = next((position for position, wider in enumerate(layout.options) if holds(wider, own)), None)
            if new is None:
                raise Unsupported("a variable or an array holds values of different kinds")
            option = self.converted(option, layout.options[new])
            if isinstance(term, Choice) and index:
                is_it = self.code.op(f"icmp eq i64 {term.index}, {old}")
                index = self.code.op(f"select i1 {is_it}, i64 {new}, i64 {index}")
                option = self.select(is_it, option, options[new]) if new in taken else option
            index, options[new] = index or str(new), option
            taken.add(new)
        return Choice(layout, index, options)

    def as_block(self, term: Term) -> Block:
        if isinstance(term, Parts) and term.cls is list and term.parts:
            return self._as_vector(term, vector_of([layout_of_term(part) for part in term.parts]))
        if isinstance(term, Fixed) and (is_array(term.value) or isinstance(term.value, tuple | array)):
            items = term.value if is_array(term.value) else list(term.value)
            if isinstance(layout := layout_of(items), Group) and layout.parts:
                layout = vector_of(layout.parts)
            if isinstance(layout, Vector):
                return self._as_vector(Fixed(items), layout)
        if not isinstance(term, Block):
            raise cannot(term, "an array holds values of different kinds")
        return term

    def _as_vector(self, term: Term, layout: Vector) -> Block:
        if isinstance(term, Fixed):
            try:
                address = self._constants.place(term.value, Codec(layout.element))
            except Misfit:
                raise Unsupported("an array holds values of different kinds") from None
            return Block(layout, f"inttoptr (i64 {address} to ptr)", str(len(term.value)), SHARED)
        if isinstance(term, Parts):
            self.release(term)
            made = self._allocate(layout, str(len(term.parts)))
            for position, part in enumerate(term.parts):
                self._put(made, str(position), part)
            return made
        if not isinstance(term, Block):
            raise cannot(term)
        if term.layout == layout:
            return term
        self.release(term)
        made = self._allocate(layout, term.length)
        with self.code.counting(term.length) as index:
            self._put(made, index, self.get(term, index))
        return made

    def _allocate(self, layout: Vector, length: str) -> Block:
        size = self._of_ints("*", length, str(len(layout.element.slots)), wrapping=False)
        self.code.guard(self.code.op(f"icmp ult i64 {size}, {2**40}"), "an array is too large")
        return Block(layout, self.code.take(ARENA, size), length, SHARED)

    def _address(self, block: Block, index: str) -> str:
        return self.code.at(block.address, self.code.op(f"mul nsw i64 {index}, {len(block.layout.element.slots)}"))

    def get(self, block: Block, index: str) -> Term:
        element = block.layout.element
        return from_slots(element, iter(self.code.load(self._address(block, index), element.slots)))

    def _put(self, block: Block, index: str, value: Term) -> None:
        element = block.layout.element
        values = slots_of(self.converted(value, element))
        self.code.store(self._address(block, index), element.slots, values)

    def _checked_index(self, block: Block, key: Term) -> str:
        index = self.as_int(key)
        self.code.guard(self.code.op(f"icmp ult i64 {index}, {block.length}"), ERROR)
        return index

    def length(self, term: Term) -> Term:
        if isinstance(term, Parts):
            return Fixed(len(term.parts))
        if not isinstance(term, Block):
            raise cannot(term)
        return Atom(INT, term.length)

    def element(self, container: Term, key: Term) -> Term:
        if isinstance(container, Parts) and isinstance(key, Fixed):
            try:
                if isinstance(key.value, slice):
                    return Parts(list if container.cls is list else tuple, container.parts[key.value])
                return container.parts[container.keys.index(key.value) if container.cls is dict else key.value]
            except (IndexError, ValueError, TypeError):
                raise Unsupported(ERROR) from None
        if isinstance(record := opened(container), Parts) and record.cls is dict and record.parts:
            self.code.guard(atom(self.has_field(record, key)).value, ERROR)
            tests = self._names_field(record, key)
            return reduce(
                lambda other, n: self.select(tests[n], record.parts[n], other), range(1, len(tests)), record.parts[0]
            )
        if isinstance(container, Parts) and container.cls is not dict and 0 < len(container.parts) <= 4:
            index = self.as_int(key)
            self.code.guard(self.code.op(f"icmp ult i64 {index}, {len(container.parts)}"), ERROR)
            chosen = container.parts[0]
            for position, part in enumerate(container.parts[1:], 1):
                chosen = self.select(self.code.op(f"icmp eq i64 {index}, {position}"), part, chosen)
            return chosen
        block = self.as_block(container)
        if isinstance(key, Fixed) and type(key.value) is int and key.value < 0:
            key = self.binary("+", self.length(block), key)
        return self.get(block, self._checked_index(block, key))

    def _names_field(self, record: Parts, key: Term) -> list[str]:
        return [atom(self.compare("==", key, Fixed(name))).value for name in record.keys]

    def has_field(self, record: Parts, key: Term) -> Term:
        if isinstance(key, Fixed):
            return Fixed(key.value in record.keys)
        return Atom(BOOL, reduce(lambda a, b: self.code.op(f"or i1 {a}, {b}"), self._names_field(record, key), "false"))

    def select(self, condition: str, then: Term, otherwise: Term) -> Term:
        layout = join(layout_of_term(then), layout_of_term(otherwise))
        sides = zip(layout.slots, *(slots_of(self.converted(side, layout)) for side in (then, otherwise)), strict=True)
        chosen = [self.code.op(f"select i1 {condition}, {TYPES[slot]} {a}, {TYPES[slot]} {b}") for slot, a, b in sides]
        return from_slots(layout, iter(chosen))

    def overwrite(self, block: Block, key: Term, value: Term) -> None:
        self._put(block, self._checked_index(block, key), value)

    def with_element(self, container: Term, key: Term, value: Term) -> Term:
        """A container with one element replaced. The key has been checked."""
        small = opened(container)
        if isinstance(small, Parts) and isinstance(key, Fixed):
            position = small.keys.index(key.value) if small.cls is dict else key.value
            return Parts(small.cls, [*small.parts[:position], value, *small.parts[position + 1 :]], small.keys)
        if isinstance(small, Parts) and small.cls is dict:
            tests = self._names_field(small, key)
            return Parts(
                dict, [self.select(test, value, old) for test, old in zip(tests, small.parts, strict=True)], small.keys
            )
        block = self.owned(self._holding(container, value))
        self.overwrite(block, key, value)
        return block

    def appended(self, container: Term, value: Term, owner: int) -> Term:
        small = opened(container)
        if isinstance(small, Parts) and len(small.parts) < MOST_PARTS:
            return Parts(list, [*small.parts, value])
        block = self._holding(container, value)
        length = self.code.op(f"add nsw i64 {block.length}, 1")
        block = self._with_room(block, length, self.code.op(f"shl i64 {length}, 1"), owner)
        self._put(block, block.length, value)
        return Block(block.layout, block.address, length, block.header)

    def repeated(self, value: Term, count: Term) -> Term:
        if isinstance(count, Fixed) and count.value <= 4:
            return Parts(list, [value] * count.value)
        made = self._allocate(vector_of([layout_of_term(value)]), self.as_int(count))
        value = self.converted(value, made.layout.element)
        with self.code.counting(made.length) as index:
            self._put(made, index, value)
        return made

    def joined(self, pieces: list[Term]) -> Term:
        """Arrays end to end."""
        smalls = [opened(piece) for piece in pieces]
        if all(isinstance(small, Parts) for small in smalls):
            return Parts(list, [part for small in smalls if isinstance(small, Parts) for part in small.parts])
        blocks = [self.as_block(small) for small in smalls if not isinstance(small, Parts) or small.parts]
        length = reduce(lambda a, b: self.code.op(f"add i64 {a}, {b}"), (block.length for block in blocks))
        made, start = self._allocate(vector_of([block.layout.element for block in blocks]), length), "0"
        for block in blocks:
            with self.code.counting(block.length) as index:
                self._put(made, self.code.op(f"add i64 {start}, {index}"), self.get(block, index))
            start = self.code.op(f"add i64 {start}, {block.length}")
        return made

    def _holding(self, container: Term, value: Term) -> Block:
        """The array, in a layout that can hold a value too."""
        block = self.as_block(container)
        return self._as_vector(block, Vector(join(block.layout.element, general(layout_of_term(value), in_array=True))))

    def owned(self, term: Term) -> Block:
        block = self.as_block(term)
        return self._with_room(block, block.length, block.length, OWNED)

    def _with_room(self, block: Block, needed: str, wanted: str, owner: int) -> Block:
        """The array itself if it has that owner and the capacity, or else a copy that has."""
        code, where, header = self.code, self.code.local("p"), self.code.local("p")
        code.store(where, "p", [block.address])
        code.store(header, "p", [block.header])
        capacity = code.op(f"mul i64 {code.load(block.header, 'q')[0]}, {owner}")
        with code.when(code.op(f"icmp slt i64 {capacity}, {needed}")):
            fresh_header, fresh = code.take(ARENA, 1), self._allocate(block.layout, wanted)
            size = code.op(f"mul i64 {block.length}, {8 * len(block.layout.element.slots)}")
            copy = ("ptr", fresh.address), ("ptr", block.address), ("i64", size), ("i1", "false")
            code.call("void", "llvm.memcpy.p0.p0.i64", *copy)
            code.store(fresh_header, "q", [code.op(f"mul i64 {wanted}, {owner}")])
            code.store(where, "p", [fresh.address])
            code.store(header, "p", [fresh_header])
        return Block(Vector(block.layout.element), code.load(where, "p")[0], block.length, code.load(header, "p")[0])

    def release(self, term: Term, only_parts: bool = False) -> None:
        """Mark every array in a value as shared. Those inside a shared one are so already."""
        if isinstance(term, Parts | Choice):
            for part in term.parts if isinstance(term, Parts) else term.options:
                self.release(part)
        elif isinstance(term, Block) and term.header != SHARED:
            code = self.code
            with code.when(code.op(f"icmp sgt i64 {code.load(term.header, 'q')[0]}, 0")):
                if not only_parts:
                    code.store(term.header, "q", ["0"])
                if "p" in term.layout.element.slots:
                    with code.counting(term.length) as index:
                        self.release(self.get(term, index))

    def symbol_facts(self, symbol: Term, column: int, slots: str) -> list[str]:
        """From the symbol's row of `symbols.table`."""
        if atom(symbol).layout not in (TEXT, TAG):
            raise cannot(symbol)
        code, table = self.code, f"inttoptr (i64 {symbols.table().ctypes.data} to ptr)"
        return code.load(
            code.at(code.at(table, code.op(f"mul i64 {atom(symbol).value}, {symbols.COLUMNS}")), column), slots
        )
