"""Builds an LLVM module as text. An SSA value is the text that names it, such as `%v12`, `3` or `true`.

A region becomes `i64 @region(ptr %inputs, ptr %outputs, ptr %pools)`. Its inputs and outputs are arrays of 8-byte
slots, whose types are given by the letters of `types.layouts`. It returns FINISHED, or `-1 - n` if pool `n` ran out of
room, or `1 + n` to bail out for `reasons[n]`.

Native code allocates only from *pools*, which are bump allocators. `%pools` holds three addresses for each: its next
free byte, its end and its start.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from struct import pack

from kinescript.jit.errors import Unsupported
from kinescript.runtime.program import Site

TYPES = {"q": "i64", "d": "double", "b": "i1", "p": "ptr", "h": "i64"}
"""The LLVM type of each kind of slot. A bool takes a whole slot in memory."""
MAX_INSTRUCTIONS = 40_000

MAX_POOLS = 64
COMMANDS, ARENA, KEYS = "commands", "arena", "keys"
"""The pools for display-list commands, for new arrays, and for keys that must be unique. The rest are write logs."""

FINISHED = 0
STACK_BYTES = 64_000
"""How much of the thread's stack recursion may take. It is well within the smallest that Python is safe on."""
BRANCH_WEIGHTS = '!0 = !{!"branch_weights", i32 100000, i32 1}\n!1 = !{!"branch_weights", i32 1, i32 2000}'
PARAMETERS = "ptr noalias %inputs, ptr noalias %outputs, ptr noalias %pools"


class TooLarge(Exception):
    """The module has passed MAX_INSTRUCTIONS or MAX_POOLS, and would take too long to compile."""


def double(value: float) -> str:
    """Write a float as an exact LLVM literal."""
    return f"0x{pack('>d', value).hex()}"


class IRBuilder:
    """Appends instructions to the basic block that `current` names.

    A function's `entry` block holds its allocas and the loads of its inputs, and falls through to `start`.
    """

    def __init__(self) -> None:
        self._blocks: dict[str, list[str]] = {"entry": [], "start": []}
        self.count = 0
        self._declarations: set[str] = set()
        self.current = "start"
        self.reasons: list[tuple[str, Site | None]] = []
        """Each distinct reason to bail out, with its site."""
        self.site: Site | None = None
        """The piece of script that is being translated."""
        self.pools: dict[Hashable, int] = {COMMANDS: 0, ARENA: 1}
        self.pools_used: set[Hashable] = set()
        self._routines: list[tuple[str, dict[str, list[str]]]] = []

    def name(self) -> str:
        self.count += 1
        if self.count > MAX_INSTRUCTIONS:
            raise TooLarge
        return f"%v{self.count}"

    def op(self, instruction: str) -> str:
        """Append an instruction, and return the SSA value of its result."""
        name = self.name()
        self._blocks[self.current].append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        """Append an instruction that has no result."""
        self._blocks[self.current].append(instruction)

    def call(self, returns: str, function: str, *arguments: tuple[str, str], attributes: str = "") -> str:
        """Call an external function, and declare it. Each argument is a type and a value."""
        self._declarations.add(f"declare {returns} @{function}({', '.join(t for t, _ in arguments)}) {attributes}")
        text = f"call {returns} @{function}({', '.join(f'{t} {value}' for t, value in arguments)})"
        if returns == "void":
            self.do(text)
            return ""
        return self.op(text)

    def block(self) -> str:
        label = f"b{len(self._blocks)}"
        self._blocks[label] = []
        return label

    @contextmanager
    def inside(self, block: str) -> Iterator[None]:
        outer, self.current = self.current, block
        try:
            yield
        finally:
            self.current = outer

    def jump(self, target: str) -> None:
        self.do(f"br label %{target}")

    def fork(self, condition: str, is_rare: bool = False) -> tuple[str, str]:
        """End the current block with a conditional branch, and return its two new successors."""
        then, otherwise = self.block(), self.block()
        self.do(f"br i1 {condition}, label %{then}, label %{otherwise}" + ", !prof !1" * is_rare)
        return then, otherwise

    def phi(self, block: str, name: str, slot: str, incoming: list[tuple[str, str]]) -> None:
        sources = ", ".join(f"[{value}, %{source}]" for value, source in incoming)
        self._blocks[block].insert(0, f"{name} = phi {TYPES[slot]} {sources}")

    @contextmanager
    def when(self, condition: str, is_rare: bool = False) -> Iterator[None]:
        """Make the instructions of the `with` block conditional."""
        self.current, after = self.fork(condition, is_rare)
        yield
        self.jump(after)
        self.current = after

    @contextmanager
    def counted_loop(self, count: str) -> Iterator[str]:
        """Repeat the instructions of the `with` block `count` times. It is given the index."""
        before, head, index = self.current, self.block(), self.name()
        self.jump(head)
        self.current = head
        self.current, after = self.fork(self.op(f"icmp slt i64 {index}, {count}"))
        try:
            yield index
        except Unsupported as reason:
            self.bail(str(reason))
            self.phi(head, index, "q", [("0", before)])
        else:
            self.phi(head, index, "q", [("0", before), (self.op(f"add nsw i64 {index}, 1"), self.current)])
            self.jump(head)
        self.current = after

    def local(self, slot: str) -> str:
        """Allocate one slot on the stack, which LLVM will promote to a register."""
        with self.inside("entry"):
            return self.op(f"alloca {TYPES[slot]}")

    def stack_slots(self, slots: str) -> str:
        with self.inside("entry"):
            return self.op(f"alloca i64, i64 {len(slots)}")

    @contextmanager
    def routine(self, name: str) -> Iterator[None]:
        """Build another function in the `with` block. It also takes `%floor`, the limit of the stack."""
        outer = self._blocks, self.current
        self._blocks, self.current = {"entry": [], "start": []}, "start"
        self._routines.append((f"internal i64 @{name}({PARAMETERS}, ptr %floor)", self._blocks))
        try:
            yield
        finally:
            self._blocks, self.current = outer

    def check_stack(self) -> None:
        self.guard(self.op(f"icmp ugt ptr {self.local('q')}, %floor"), "its calls are nested too deeply")

    def call_routine(self, name: str, inputs: str, outputs: str) -> None:
        """Call a function that `routine` built, and pass on any status but FINISHED."""
        status = self.op(f"call i64 @{name}(ptr {inputs}, ptr {outputs}, ptr %pools, ptr %floor)")
        failed, self.current = self.fork(self.op(f"icmp ne i64 {status}, {FINISHED}"))
        self._blocks[failed].append(f"ret i64 {status}")

    def _exit(self, status: int) -> str:
        self._blocks.setdefault(f"exit{status}", [f"ret i64 {status}"])
        return f"exit{status}"

    def _reason(self, reason: str) -> int:
        if (entry := (reason, self.site)) not in self.reasons:
            self.reasons.append(entry)
        return 1 + self.reasons.index(entry)

    def bail(self, reason: str) -> None:
        """End the current block with a bailout."""
        self.jump(self._exit(self._reason(reason)))

    def guard(self, condition: str, reason: str | int) -> None:
        """Bail out unless `condition` holds. An int for `reason` is the status to return."""
        if condition != "true":
            status = reason if isinstance(reason, int) else self._reason(reason)
            following = self.block()
            self.do(f"br i1 {condition}, label %{following}, label %{self._exit(status)}, !prof !0")
            self.current = following

    def at(self, address: str, slot: int | str) -> str:
        """Return the address that lies `slot` slots after `address`."""
        return address if slot == 0 else self.op(f"getelementptr i64, ptr {address}, i64 {slot}")

    def load(self, address: str, slots: str) -> list[str]:
        values = []
        for position, slot in enumerate(slots):
            value = self.op(f"load {TYPES['q' if slot == 'b' else slot]}, ptr {self.at(address, position)}")
            values.append(self.op(f"icmp ne i64 {value}, 0") if slot == "b" else value)
        return values

    def store(self, address: str, slots: str, values: list[str]) -> None:
        for position, (slot, value) in enumerate(zip(slots, values, strict=True)):
            typed = f"i64 {self.op(f'zext i1 {value} to i64')}" if slot == "b" else f"{TYPES[slot]} {value}"
            self.do(f"store {typed}, ptr {self.at(address, position)}")

    def _pool(self, pool: Hashable) -> str:
        self.pools_used.add(pool)
        if self.pools.setdefault(pool, len(self.pools)) >= MAX_POOLS:
            raise TooLarge
        return f"%pool{self.pools[pool]}"

    def take(self, pool: Hashable, slots: str | int) -> str:
        """Allocate slots from a pool, and return their address."""
        name = self._pool(pool)
        address = self.op(f"load ptr, ptr {name}")
        end = self.at(address, slots)
        self.guard(self.op(f"icmp ule ptr {end}, {name}.end"), -1 - self.pools[pool])
        self.do(f"store ptr {end}, ptr {name}")
        return address

    def slots_taken(self, pool: Hashable) -> str:
        name = self._pool(pool)
        free, start = (
            self.op(f"ptrtoint ptr {end} to i64") for end in (self.op(f"load ptr, ptr {name}"), f"{name}.start")
        )
        return self.op(f"lshr exact i64 {self.op(f'sub i64 {free}, {start}')}, 3")

    def finish(self) -> None:
        self.jump("finished")

    def text(self) -> str:
        self._blocks["entry"] += ["%top = alloca i8", f"%floor = getelementptr i8, ptr %top, i64 {-STACK_BYTES}"]
        functions = [self._function(*each) for each in [(f"i64 @region({PARAMETERS})", self._blocks), *self._routines]]
        return "\n".join([*sorted(self._declarations), *functions, BRANCH_WEIGHTS])

    def _function(self, header: str, blocks: dict[str, list[str]]) -> str:
        """Return a function's text, with a prologue that loads the bounds of the pools."""
        opening, closing = [], []
        for position in sorted(map(self.pools.__getitem__, self.pools_used)):
            pool = f"%pool{position}"
            for offset, part in enumerate(("next", "end", "start")):
                opening.append(f"{pool}.{part}.at = getelementptr i64, ptr %pools, i64 {3 * position + offset}")
                opening.append(f"{pool}.{part} = load ptr, ptr {pool}.{part}.at")
            if self._routines:
                opening.append(f"{pool} = getelementptr ptr, ptr {pool}.next.at, i64 0")
            else:  # With no other function to share it with, the pool's pointer can stay in a register.
                opening += [f"{pool} = alloca ptr", f"store ptr {pool}.next, ptr {pool}"]
                closing += [f"{pool}.last = load ptr, ptr {pool}", f"store ptr {pool}.last, ptr {pool}.next.at"]
        blocks = blocks | {
            "entry": [*opening, *blocks["entry"], "br label %start"],
            "finished": [*closing, f"ret i64 {FINISHED}"],
        }
        body = "\n".join(f"{label}:\n" + "\n".join(lines) for label, lines in blocks.items())
        return f"define {header} nounwind {{\n{body}\n}}"
