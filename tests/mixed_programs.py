"""Random scripts that pass values of many kinds through loops, recursion and the baseline tier in turn."""

import random

PRELUDE = """
fn through(value, n) { return n == 0 ? value : through(value, n - 1) }
fn put(items, at, value, n) { if n > 0 { return put(items, at, value, n - 1) } items[at] = value return items }
fn holder(value) { return fn () { return value } }
every(0.2, fn () { animate(spring(), fn () { next turn += 1 }) })
"""
LEAVES = ["i", "i / 2", "i > 9", '"a"', '"n\\(i % 5)"', "#t", "red", "__unit", "turn", "[]", "array::filled(18, i)"]
SIZE = 24


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.kinds = [self.fresh(2) for _ in range(self.random.randint(1, 3))]

    def fresh(self, depth):
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice(LEAVES)
        shape = self.random.choice(
            ["[A, B]", "{p: A, q: B}", "{p: A}", "#two(A, B)", "(i % 3 == 0 ? A : B)", "array::filled(i % 20, A)"]
        )
        return shape.replace("A", "\0").replace("B", self.fresh(depth - 1)).replace("\0", self.fresh(depth - 1))

    def place(self):
        array = self.random.choice(["kept", "own", "rows[i % 18]", "rows[2]"])
        return f"{array}[(i * {self.random.randint(0, 5)} + {self.random.randint(0, 9)}) % {SIZE}]"

    def value(self):
        value = self.random.choice([*self.kinds, self.place(), "last"])
        return self.random.choice([value, value, f"through({value}, i % 3)", f"holder({value})()"])

    def array(self):
        array = self.random.choice(["kept", "own", "rows[i % 18]"])
        changed = f"put({array}, i % {SIZE}, {self.value()}, i % 2)"
        return self.random.choice([array, changed, f"array::reverse({array})", f"through({array}, 1)"])

    def statement(self):
        return self.random.choice(
            [
                f"{self.place()} = {self.value()}",
                f"last = {self.value()}",
                f"{self.random.choice(['kept', 'own', 'rows[i % 18]'])} = {self.array()}",
                f"if {self.value()} == {self.value()} {{ count += 1 }}",
                f'count += length("\\({self.value()})")',
                f"if i % 16 == 0 {{ show({self.random.choice(['animatable', ''])}({self.value()})) }}",
            ]
        )

    def block(self):
        body = "\n".join(self.statement() for _ in range(self.random.randint(1, 3)))
        return self.random.choice([f"for i in 0..40 {{ {body} }}"] * 2 + [f"if true {{ let i = $FRAME_INDEX {body} }}"])


def program(seed):
    generator = Generator(seed)
    first = f"array::generate({SIZE}, fn (i) {{ return {generator.kinds[0].replace('turn', '1')} }})"
    blocks = "\n".join(generator.block() for _ in range(3))
    return f"""state turn = 0 {PRELUDE}
prop kept = {first}
prop rows = array::filled(18, {first})
let own = kept let last = kept[0] let count = 0 let before = rows[2]
{blocks}
show([kept, own, rows[0], rows[2], rows[17], last, count, before])"""
