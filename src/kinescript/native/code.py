"""One LLVM function, built as text. A value is the text that names it: `%12`, `3` or `true`."""

from collections.abc import Iterator
from contextlib import contextmanager
from struct import pack

from kinescript.native.layouts import Unsupported

TYPES = {"q": "i64", "d": "double", "b": "i1", "p": "ptr"}
MOST_INSTRUCTIONS = 40_000

POOLS = ("arena", "rows", "numbers", "keys")
"""Memory that the code takes from the front. `%pools` holds the next free address and the end of each."""

FINISHED = 0
"""The function returns this, or 1 + the index of a pool that ran out, or FIRST_BAIL + the index of a reason."""
FIRST_BAIL = 1 + len(POOLS)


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
        self.pools_used: set[str] = set()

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

    def fork(self, condition: str) -> tuple[str, str]:
        then, otherwise = self.block(), self.block()
        self.do(f"br i1 {condition}, label %{then}, label %{otherwise}")
        return then, otherwise

    def phi(self, block: str, name: str, slot: str, incoming: list[tuple[str, str]]) -> None:
        sources = ", ".join(f"[{value}, %{source}]" for value, source in incoming)
        self._blocks[block].insert(0, f"{name} = phi {TYPES[slot]} {sources}")

    @contextmanager
    def when(self, condition: str) -> Iterator[None]:
        self.current, after = self.fork(condition)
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

    def _exit(self, status: int) -> str:
        self._blocks.setdefault(f"exit{status}", [f"ret i64 {status}"])
        return f"exit{status}"

    def _reason(self, reason: str) -> int:
        if (entry := (reason, self.context)) not in self.reasons:
            self.reasons.append(entry)
        return FIRST_BAIL + self.reasons.index(entry)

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

    def next_free(self, pool: str) -> str:
        self.pools_used.add(pool)
        return self.op(f"load ptr, ptr %{pool}")

    def take(self, pool: str, slots: str | int) -> str:
        """The address of so many fresh slots."""
        address = self.next_free(pool)
        end = self.at(address, slots)
        self.guard(self.op(f"icmp ule ptr {end}, %{pool}.end"), 1 + POOLS.index(pool))
        self.do(f"store ptr {end}, ptr %{pool}")
        return address

    def finish(self) -> None:
        for position, pool in enumerate(POOLS):
            self.store(self.at("%pools", 2 * position), "p", [self.op(f"load ptr, ptr %{pool}")])
        self.do(f"ret i64 {FINISHED}")

    def text(self) -> str:
        opening = [
            f"%{pool} = alloca ptr\n%{pool}.at = getelementptr ptr, ptr %pools, i64 {2 * position}\n"
            f"%{pool}.start = load ptr, ptr %{pool}.at\nstore ptr %{pool}.start, ptr %{pool}\n"
            f"%{pool}.end.at = getelementptr ptr, ptr %{pool}.at, i64 1\n%{pool}.end = load ptr, ptr %{pool}.end.at"
            for position, pool in enumerate(POOLS)
        ]
        blocks = self._blocks | {"entry": [*opening, *self._blocks["entry"], "br label %start"]}
        body = "\n".join(f"{label}:\n" + "\n".join(lines) for label, lines in blocks.items())
        return "\n".join(
            [
                *sorted(self._declarations),
                "define i64 @loop(ptr noalias %inputs, ptr noalias %outputs, ptr noalias %pools) nounwind {",
                body,
                "}",
                '!0 = !{!"branch_weights", i32 100000, i32 1}',
            ]
        )
