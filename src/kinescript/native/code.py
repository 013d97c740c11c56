"""An LLVM module, built as text. A value is the text that names it: `%12`, `3` or `true`."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from struct import pack

from kinescript.native.failures import Unsupported

TYPES = {"q": "i64", "d": "double", "b": "i1", "p": "ptr", "h": "i64"}
MOST_INSTRUCTIONS = 40_000

MOST_POOLS = 64
"""A pool is memory that the code takes from the front. `%pools` holds each one's next free address, end and start."""
ROWS, ARENA = "rows", "arena"
"""The first two. The others are logs, named by what they are added to."""

FINISHED = 0
"""A function returns this, or -1 less the index of a pool that ran out, or 1 more than the index of a reason."""
STACK_BYTES = 64_000
"""What calls may take of the thread's stack, well within the smallest that Python itself is safe on."""
BRANCH_WEIGHTS = '!0 = !{!"branch_weights", i32 100000, i32 1}\n!1 = !{!"branch_weights", i32 1, i32 2000}'
PARAMETERS = "ptr noalias %inputs, ptr noalias %outputs, ptr noalias %pools"


class TooLarge(Exception):
    pass


def double(value: float) -> str:
    return f"0x{pack('>d', value).hex()}"


class Code:
    def __init__(self) -> None:
        self._blocks: dict[str, list[str]] = {"entry": [], "start": []}
        self._count = 0
        self._declarations: set[str] = set()
        self.current = "start"
        self.reasons: list[object] = []
        self.context: object = None
        """Goes with each reason for bailing: the piece of script that is being translated."""
        self.pools: dict[Hashable, int] = {ROWS: 0, ARENA: 1}
        self.pools_used: set[Hashable] = set()
        self._routines: list[tuple[str, dict[str, list[str]]]] = []

    def name(self) -> str:
        self._count += 1
        if self._count > MOST_INSTRUCTIONS:
            raise TooLarge
        return f"%v{self._count}"

    def op(self, instruction: str) -> str:
        name = self.name()
        self._blocks[self.current].append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self._blocks[self.current].append(instruction)

    def call(self, returns: str, function: str, *arguments: tuple[str, str], attributes: str = "") -> str:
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
        then, otherwise = self.block(), self.block()
        self.do(f"br i1 {condition}, label %{then}, label %{otherwise}" + ", !prof !1" * is_rare)
        return then, otherwise

    def phi(self, block: str, name: str, slot: str, incoming: list[tuple[str, str]]) -> None:
        sources = ", ".join(f"[{value}, %{source}]" for value, source in incoming)
        self._blocks[block].insert(0, f"{name} = phi {TYPES[slot]} {sources}")

    @contextmanager
    def when(self, condition: str, is_rare: bool = False) -> Iterator[None]:
        self.current, after = self.fork(condition, is_rare)
        yield
        self.jump(after)
        self.current = after

    @contextmanager
    def counting(self, count: str) -> Iterator[str]:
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
        """A variable in memory, which LLVM turns back into registers."""
        with self.inside("entry"):
            return self.op(f"alloca {TYPES[slot]}")

    def room(self, slots: str) -> str:
        with self.inside("entry"):
            return self.op(f"alloca i64, i64 {len(slots)}")

    @contextmanager
    def routine(self, name: str) -> Iterator[None]:
        """Another function, with the same parameters as the first, and the lowest address that its stack may reach."""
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
        status = self.op(f"call i64 @{name}(ptr {inputs}, ptr {outputs}, ptr %pools, ptr %floor)")
        failed, self.current = self.fork(self.op(f"icmp ne i64 {status}, {FINISHED}"))
        self._blocks[failed].append(f"ret i64 {status}")

    def _exit(self, status: int) -> str:
        self._blocks.setdefault(f"exit{status}", [f"ret i64 {status}"])
        return f"exit{status}"

    def _reason(self, reason: str) -> int:
        if (entry := (reason, self.context)) not in self.reasons:
            self.reasons.append(entry)
        return 1 + self.reasons.index(entry)

    def bail(self, reason: str) -> None:
        self.jump(self._exit(self._reason(reason)))

    def guard(self, condition: str, reason: str | int) -> None:
        """Go on only if a condition holds."""
        if condition != "true":
            status = reason if isinstance(reason, int) else self._reason(reason)
            following = self.block()
            self.do(f"br i1 {condition}, label %{following}, label %{self._exit(status)}, !prof !0")
            self.current = following

    def at(self, address: str, slot: int | str) -> str:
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
        if self.pools.setdefault(pool, len(self.pools)) >= MOST_POOLS:
            raise TooLarge
        return f"%pool{self.pools[pool]}"

    def take(self, pool: Hashable, slots: str | int) -> str:
        """The address of so many fresh slots."""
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
        functions = [self._function(*each) for each in [(f"i64 @loop({PARAMETERS})", self._blocks), *self._routines]]
        return "\n".join([*sorted(self._declarations), *functions, BRANCH_WEIGHTS])

    def _function(self, header: str, blocks: dict[str, list[str]]) -> str:
        opening, closing = [], []
        for position in sorted(map(self.pools.__getitem__, self.pools_used)):
            pool = f"%pool{position}"
            for offset, part in enumerate(("next", "end", "start")):
                opening.append(f"{pool}.{part}.at = getelementptr ptr, ptr %pools, i64 {3 * position + offset}")
                opening.append(f"{pool}.{part} = load ptr, ptr {pool}.{part}.at")
            if self._routines:
                opening.append(f"{pool} = getelementptr ptr, ptr {pool}.next.at, i64 0")
            else:  # A lone function can keep it in a register.
                opening += [f"{pool} = alloca ptr", f"store ptr {pool}.next, ptr {pool}"]
                closing += [f"{pool}.last = load ptr, ptr {pool}", f"store ptr {pool}.last, ptr {pool}.next.at"]
        blocks = blocks | {
            "entry": [*opening, *blocks["entry"], "br label %start"],
            "finished": [*closing, f"ret i64 {FINISHED}"],
        }
        body = "\n".join(f"{label}:\n" + "\n".join(lines) for label, lines in blocks.items())
        return f"define {header} nounwind {{\n{body}\n}}"
