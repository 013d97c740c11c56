"""Random scripts built round hot loops. Most run; some go wrong on purpose, in some frame or pass."""

import random

PRELUDE = """
prop total = 0
prop numbers = array::generate(40, fn (i) { return i % 3 == 0 ? i : i * 0.37 })
prop dots = array::generate(24, fn (i) { return {x: i * 1.5, n: i, on: i % 2 == 0, tint: ["red", "#08f"][i % 2]} })
prop world = {grid: array::generate(14, fn (y) { return array::filled(14, y) }), log: []}
state counts = array::filled(20, 0)
state level = 0.5
let curve = fcurve("M0 C0.2,0 0.4,2 1,1 Q0.5,3 1,0.5")
fn pick(a, b: 2) { if a < b { return a } return b - 1 }
fn bump(items, at) { items[at] += 1 return items }
fn counter(by) { state n = 0 next n = (n + by) % 97 return n }
fn adder(by) { return n => n + by }
fn twice(body) { body(0) body(1) }
dynamic var ambient = 1.5
fn with_ambient(n) { ambient = n return ambient * 2 }
drawable card(n) { measurement abs(n), 4 draw fill(red) }
fn first(rows) { return rows[0] }
fn down(n, x) { return n <= 0 ? x : down(n - 1, x * 0.5 + n) + 1 }
fn is_even(n) { if n == 0 { return true } return is_odd(n - 1) }
fn is_odd(n) { return n != 0 && is_even(n - 1) }
fn spread(items, n) { if n == 0 { return items } items[n] += 1 total = (total + 1) % 97 return spread(items, n - 1) }
fn twig(size, n) { draw::line(0, 0, size, n) for side in [-1, 1] { if n > 0 { twig(size * 0.5 * side, n - 1) } } }
drawable nest(n) { if n > 0 { draw inset(1, centered(nest(n - 1))) } else { draw text("in") } measurement n, 2 }
fn find(items, least) { for k, item in items { if item > least { return {at: k} } } }
let moves = [fn (x) { return x + 1 }, adder(2.5), sin, spring()]
let things = [#dot(1), {size: 2.5}, "name", [1, 2], 7, red]
let trail = path::parse("M0 0 C9 9 20 0 40 40 H0 Z")
let icons = [trail, path::circle(0, 0, 9), "M0 0 H9 V9"]
every(0.25, fn () { animate(spring(), fn () { next level = level + 1 }) })
every(0.45, fn () { snap(fn () { next counts[3] += 1 }) })
"""
EVENTS = [{"t": 0.12 * n, "type": kind, "x": 7 * n, "y": 4} for n, kind in enumerate(["move", "click"] * 3)]
EDGES = ["0", "-1", "0.0", "-0.0", "1e-300", "1e300", "4611686018427387904", "9007199254740993", "-9223372036854775808"]
OF_ONE = ["sin", "cos", "atan", "abs", "floor", "ceil", "round", "trunc", "sign", "cbrt", "noise", "simplex", "curve"]
RISKY = [
    "sqrt",
    "ln",
    "exp",
    "tan",
    "asin",
    "log2",
    "log10",
    "spring(0.4, 0.3)",
    "ease::in_out(2)",
    "smoothCurve(0.99)",
]
OF_TWO = ["min", "max", "atan2", "hypot", "noise", "simplex", "pick", "random"]
OF_THREE = ["clamp", "lerp", "smoothstep", "noise"]


def each(template, count, separator=" "):
    """Many copies of some text, each with its own number for N."""
    return separator.join(template.replace("N", str(number)) for number in range(count))


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.risk = self.random.choice([0, 0, 0.01, 0.05])
        self.ints, self.numbers, self.arrays, self.names, self.loops = ["$FRAME_INDEX"], ["a", "b"], ["own"], 0, 0

    def one(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def whole(self, depth=2):
        if depth <= 0:
            return self.one(*self.ints, str(self.random.randint(-9, 30)))

        def part():
            return self.whole(depth - 1)

        return self.one(
            part,
            lambda: f"({part()} {self.one('+', '-', '*', '&', '|', '^')} {part()})",
            lambda: f"({part()} {self.one('%', chr(92))} {self.one('3', '7', '-4')})",
            lambda: f"({self.number(depth - 1)} \\ 1.5)",
            lambda: f"({self.condition(depth - 1)} ? {part()} : {part()})",
            lambda: f"length({self.one(*self.arrays, 'world.log')})",
            lambda: f"dots[{self.index(24)}].n",
        )

    def index(self, length):
        return (
            self.whole(1)
            if self.random.random() < self.risk
            else f"(({self.whole(1)} % {length}) + {length}) % {length}"
        )

    def number(self, depth=3):
        if self.random.random() < self.risk:
            return self.one(*EDGES, "[true][0]", '["text"][0]', lambda: f"{self.one(*RISKY)}({self.number(1)})")
        if depth <= 0:
            return self.one(*self.numbers, "$TIME_SEC", "level", "total", "@width", "0.25", lambda: self.whole(0))

        def part():
            return self.number(depth - 1)

        return self.one(
            part,
            lambda: self.whole(depth - 1),
            lambda: f"(-{part()} {self.one('+', '-', '*')} {part()})".replace("--", "- -"),
            lambda: f"({part()} {self.one('/', '%')} {part() if self.risk else self.one('3', '-2.5', '0.1')})",
            lambda: f"{self.one(*OF_ONE)}({part()})",
            lambda: f"{self.one(*RISKY)}(abs(sin({part()})) * 0.9 + 0.01)",
            lambda: f"{self.one(*OF_TWO)}({part()}, {part()})",
            lambda: f"{self.one(*OF_THREE)}({part()}, {part()}, {part()})",
            lambda: f"wrap({part()}, -3, 5.5) + abs(cos({part()})) ** 1.7 + math::random(3, {self.whole(1)})",
            lambda: f"({self.condition(depth - 1)} ? {part()} : {part()})",
            lambda: f"{self.one(*self.arrays, 'numbers', 'counts', 'next counts')}[{self.index(14)}]",
            lambda: self.one(f"dots[{self.index(24)}].x", f"world.grid[{self.index(14)}][{self.index(14)}]"),
            lambda: f"[{part()}, {part()}, 2][{self.index(3)}]",
            lambda: f"color::channels({self.color()})[{self.index(4)}]",
            lambda: self.one(
                f"{self.one('counter', 'with_ambient', 'animatable', 'adder(ambient)')}({part()})",
                f"follow({part()}, spring()) + elapsedSeconds()",
                f"measure(9, 9, centered(card({part()}))).width",
                f"{{p: {part()}, q: [1]}}.p",
                f"lerp([0, {part()}], [1, level], 0.3)[1] + follow({self.whole(0)}, 0.2)",
                f"array::sum(array::map(array::slice(counts, {self.whole(0)}), adder({part()})))",
                f"length({self.string(depth - 1)})",
            ),
            lambda: self.one(
                f"down({self.index(5)}, {part()})",
                f"moves[{self.index(4)}]({part()})",
                f"path::point(icons[{self.index(3)}], {part()})[1] + path::angle(trail, sin({part()}))",
                f"array::sort({self.one(*self.arrays, 'numbers')}, descending: {self.condition(0)})[{self.index(14)}]",
                f"array::sort(dots, by: fn (dot) {{ return (dot.n * {self.whole(0)}) % 5 }})[{self.index(24)}].x",
                f"array::reverse(array::remove(array::insert(numbers, {self.index(9)}, {part()}), 2))[35]",
                f'{{p: {part()}, q: 2}}[["p", "q"][{self.index(2)}]]',
                f"animatable({{p: [level, {part()}], q: red}}).p[{self.index(2)}]",
                f"follow([level, {self.whole(0)}], delayed({self.index(3)} / 9, ease::out(0.3)), from: [0, 0])[0]",
                f"color::channels({self.one('animatable(', 'follow(curve: spring(), v: ')}gray(sin(level))))[0]",
                f"audio::bands(8)[{self.whole(0)}] + audio::detect::get_bass()",
            ),
        )

    def string(self, depth=1):
        return self.one(
            lambda: f'"n\\({self.number(depth)})"',
            lambda: f"format({self.number(depth)}, decimals: {self.index(4)})",
            lambda: f'(dots[{self.index(24)}].tint + "é")',
            lambda: f"string::pad({self.whole(depth)}, 3)",
            lambda: f'({self.condition(0)} ? "n\\({self.whole(0)})" : string::upper("\\(things[{self.index(6)}])"))',
        )

    def bounded(self):
        return f"({self.number()}) % 97"

    def condition(self, depth=2):
        def part():
            return self.condition(depth - 1) if depth > 0 else self.one("true", "false")

        return self.one(
            lambda: f"{self.number(depth)} {self.one('<', '<=', '>', '>=', '==', '!=')} {self.number(depth)}",
            lambda: f"({part()} {self.one('&&', '||')} !({part()}))",
            lambda: self.one(f"dots[{self.index(24)}].on", f'dots[{self.index(24)}].tint == "red"'),
            lambda: self.one(
                f"is_even({self.index(7)})",
                f"find({self.one(*self.arrays)}, {self.number(0)}) == __unit",
                f"things[{self.index(6)}] == 7",
                f'{self.string(0)} == "n1"',
            ),
            lambda: f"[{self.whole(0)}, 1] == [2, {self.number(0)}]",
        )

    def color(self):
        return self.one(
            "red",
            lambda: f"dots[{self.index(24)}].tint",
            lambda: f"color::{self.one('hsl', 'rgb', 'oklch')}({self.number(1)}, {self.number(0)}, 0.5)",
            lambda: f'color::mix("teal", gray({self.number(0)}), {self.number(1)})',
        )

    def drawing(self):
        x, y, color, label = self.number(2), self.number(2), self.color(), f"text({self.string(0)})"
        return self.one(
            f"draw::circle(x: {x}, y: {y}, radius: 3, color: {color})",
            f"draw::rect({x}, {y}, 9, 4, {color}, corner_radius: 1, stroke: {self.condition(0)}, rotation_deg: {y})",
            f'draw::line({x}, {y}, 5, 5, color: {color}, dash: [2, 1], line_cap: "round")',
            f"draw::polygon(points: [[{x}, 0], [9, {y}], [3, 3]], color: {color})",
            f"draw::polyline(array::generate({self.index(20)}, fn (k) {{ return [k, {y}] }}), color: {color})",
            f"draw::arc({x}, {y}, 8, sweep_deg: {x}, gradient: color::radial_gradient({x}, 0, 9, [[0, {color}]]))",
            f"transform::push() transform::translate({x}, {y}) transform::rotate({x}) draw::ellipse() transform::pop()",
            f"draw::text({self.string()}, {x}, {y}, color: {color}, tracking: {self.whole(0)})",
            f"draw row([card({x}), text({self.string()}), clip(card({y}))], gap: {x})",
            f"draw::path(path::circle({x}, {y}, 9), stroke: true, trim_end: sin({x}), color: {color})",
            f"twig({x}, {self.index(3)})",
            f"twice {{ draw at([{x}, {y}], #left) {{ measurement 3, level draw fill({color}) }} }}",
            f"draw at({x}, {y}, level, 9, {self.condition(0)} ? nest({self.index(3)}) : fill({color}))",
            f"draw column(array::generate({self.index(12)}, fn (k) {{ return k == 2 ? card(level) : {label} }}))",
            f"draw::path({self.one(f'icons[{self.index(3)}]', 'path::transform(trail, x: level)')}, x: {x})",
            f"during({self.index(5)} / 10, 9, fn (t, left) {{ draw::circle(t, elapsedSeconds(), {x}) }})",
            f"show({self.string()})",
            f"draw at({x}, {y}, 10, 10, opacity(0.5, rotated({x}, drawable {{ draw fill({color}) }})))",
        )

    def text(self):
        pieces = [self.one("a", "é ", lambda: f"\\({self.one(self.number, self.condition)})") for _ in range(3)]
        tint = f"dots[{self.index(24)}].tint"
        string = self.one(f'"{"".join(pieces)}"', f"format({self.number(1)}, 2) + {tint}", tint)
        return self.one(
            f"draw::text({string}, {self.number(1)}, size: {self.bounded()}, max_width: 30)",
            f"draw centered(text({string}, tracking: {self.whole(0)}))",
            f"draw drawable {{ __fontSize = {self.bounded()} draw multiline({string}) }}",
        )

    def stateful(self):
        name = self.name()
        first = self.bounded()
        self.numbers.append(name)
        change = self.one(f"next {name} = {self.bounded()}", f"next {name} += 1 next {name} *= 0.5")
        self.numbers.remove(name)
        handler = self.one("clickHandler(fn ()", "hoverHandler(inside =>")
        change = self.one(
            change,
            f"tick(fn (dt) {{ {change} }})",
            f"if {self.condition(0)} {{ {change} }}",
            f"if i % 40 == 1 {{ every(0.2 + i / 500) {{ animate(spring()) {{ {change} }} }} }}",
            f"draw at(i, 0, 9, 9 + {name}, {handler} {{ {change} }}))",
        )
        return f"state {name} = {first} {change} draw::circle({name}, next {name}, elapsedSeconds())"

    def declaration(self):
        name = self.name()
        if self.random.random() < 0.6:
            text, names = self.bounded(), self.numbers
        else:
            source = self.one(*self.arrays, "numbers", "counts", "first(world.grid)", f"world.grid[{self.index(14)}]")
            text = self.one(
                source,
                f"{self.one('bump', 'spread')}({source}, {self.index(14)})",
                f"array::filled(15, {self.bounded()})",
            )
            names = self.arrays
        names.append(name)
        return f"let {name} = {text}"

    def statement(self, depth):
        simple = [
            self.declaration,
            self.drawing,
            self.text,
            self.stateful,
            lambda: f"{self.one(*self.numbers, 'total', 'next level')} = {self.bounded()}",
            lambda: f"{self.one(*self.numbers)} += {self.one('1', '0.5')}",
            lambda: f"{self.one(*self.arrays, 'numbers', 'next counts')}[{self.index(14)}] = {self.bounded()}",
            lambda: f"dots[{self.index(24)}].x += sin({self.number()})",
            lambda: f"world.grid[{self.index(14)}][{self.index(14)}] = {self.bounded()}",
            lambda: f"world.grid[{self.index(14)}] = {self.one(*self.arrays)}",
            lambda: f"{self.one(*self.arrays)} = {self.one(*self.arrays, 'numbers')}",
            lambda: "{0} = array::push({0}, {1})".format(self.one(*self.arrays, "world.log"), self.bounded()),
        ]
        compound = [
            lambda: f"if {self.condition()} {self.block(depth)} else {self.block(depth)}",
            lambda: f"if {self.condition()} {{ {self.one('break', 'continue')} }}",
            lambda: f"switch {self.whole(1)} % 3 {{ case 0: {self.block(depth)} case 1, -1: {self.block(depth)} }}",
            lambda: (
                f"switch [#no, #yes({self.bounded()})][{self.index(2)}] {{ case #yes(got): a = got case #no: b++ }}"
            ),
            lambda: f"tick(fn (dt) {{ total = (dt + {self.number(1)}) % 97 }})",
            lambda: self.loop(depth),
        ]
        return self.one(*simple, *compound * (depth > 0))

    def block(self, depth, counter=None, element=None):
        outer = self.ints[:], self.numbers[:], self.arrays[:]
        self.ints += [counter] if counter else []
        text = "\n".join(self.statement(depth - 1) for _ in range(self.random.randint(1, 4)))
        self.ints, self.numbers, self.arrays = outer
        return f"{{\n{f'a = ({element}) % 97' if element else ''}\n{text}\n}}"

    def loop(self, depth):
        i, item = self.name(), self.name()
        return self.one(
            lambda: f"for {i} in {self.one('0..4', '9..=0 step -4', '0..3 key ' + i)} {self.block(depth, i)}",
            lambda: f"for {i}, {item} in {self.one('counts', '[1, 2.5]')} {self.block(depth, i, item)}",
            lambda: f"for {i}, {item} in dots {self.block(min(depth, 1), i, item + '.x')}",
            lambda: f"let {i} = 0 while {i} < 3 {{ {i}++ {self.block(depth, i)} }}",
        )


def program(seed):
    body = Generator(seed).block(3, "i")
    return f"""{PRELUDE}
let a = 1 let b = 0.5 let own = array::filled(14, 2) let before = [numbers, world, own]
for i in 0..130 {body}
show([a, b, own, total, numbers, dots, world, next counts, next level, before])"""
