"""Frees a region's IR of this process's addresses, so that code compiled ahead from it can run in a web page.

The page translates a hot region just as the exporter did, and looks the code up by its text. So precompiled code is
only ever run for the very IR that it was made from.
"""

import re
from hashlib import blake2b
from typing import NamedTuple

_ADDRESS = re.compile(r"inttoptr \(i64 (\d+) to ptr\)")
_ADDRESS_AS_INT = re.compile(r"ptrtoint \(ptr (%address\d+) to i64\)")
_POINTER_STORE = re.compile(r"store ptr (\S+), ")


class Relocatable(NamedTuple):
    text: str
    """The IR, with `%address0` and so on in place of its addresses."""
    addresses: list[int]

    @property
    def key(self) -> str:
        return blake2b(self.text.encode(), digest_size=16).hexdigest()


def relocatable(text: str) -> Relocatable:
    numbers: dict[int, int] = {}
    text = _ADDRESS.sub(lambda match: f"%address{numbers.setdefault(int(match[1]), len(numbers))}", text)
    return Relocatable(text, list(numbers))


def for_wasm(text: str) -> str:
    """Complete relocatable IR: it reads its addresses from the imported table `@addresses`.

    Pointers have 32 bits there, so each that is stored is first widened to fill its slot.
    """
    count = len(set(re.findall(r"%address\d+", text)))
    loads = "".join(
        f"%address{n}.int = load i64, ptr getelementptr (i64, ptr @addresses, i64 {n})\n"
        f"%address{n} = inttoptr i64 %address{n}.int to ptr\n"
        for n in range(count)
    )
    text = _ADDRESS_AS_INT.sub(r"\1.int", text).replace("\nentry:\n", f"\nentry:\n{loads}")
    text = _POINTER_STORE.sub(
        lambda store: f"%wide{store.start()} = ptrtoint ptr {store[1]} to i64\nstore i64 %wide{store.start()}, ", text
    )
    return f"@addresses = external constant [{count} x i64]\n{text.replace('alloca ptr', 'alloca i64')}"
