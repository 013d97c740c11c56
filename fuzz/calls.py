"""Calls every built-in with awkward arguments, of right and wrong kinds, as literals and as run-time values.

    python fuzz/calls.py [baseline|tiers|cost] [--seconds 60] [--seed 1]

`tiers` makes each call in a hot loop and compares the baseline tier with the JIT.
`cost` gives each call large arguments, and reports work that its steps do not pay for.
"""

import itertools
import random
import re
import time
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from harness import SMALL, Campaign
from PIL import Image

import kinescript as ks
from kinescript.compiler.emit.arguments import options_of
from kinescript.curves import Curve
from kinescript.library.registry import Builtin, Parameter, Role, builtins
from kinescript.runtime.values.model import Array, Callee, Color, Drawable, Gradient, Record
from kinescript.scene import resources

from tiers import compare_tiers  # isort: skip (`harness` puts tests/ on the path)

INTS = ["0", "1", "-1", "2", "7", "40", "255", "65536", "2147483648", "9223372036854775807", "-9223372036854775808"]
FLOATS = [
    "-0.0",
    "0.5",
    "-33.3",
    "1e-9",
    "1e-40",
    "5e-324",
    "1e5",
    "-1e9",
    "1e19",
    "4e38",
    "1e160",
    "1.7e308",
    "-1e308",
]
OVERFLOWED = ["(1e308 * 10)", "(1e308 * 10 * 0)"]
PATHS = [
    '""',
    '"M0 0"',
    '"M5 5z"',
    '"M9 9H50V50z"',
    '"M0 0C1e9 0 -1e9 9 9 9"',
    '"M1 1h1e-300"',
    "path::circle(9, 9, 0)",
]
TEXTS = [
    *['""', '" "', '"a"', '"Two\\nlines\\t"', '"\\u{0}"', '"\\u{202E}אב ab"', '"\\u{301}\\u{200D}"', '"\\u{10FFFF}😀"'],
    *["surrogate", '"photo.png"', '"data.json"', '"."', '"M0 L1,1"', '"red"', 'string::pad("", 5000, "W")'],
]
AWKWARD = {
    int: INTS,
    float: INTS + FLOATS * 2 + OVERFLOWED,
    bool: ["true", "false"],
    str: TEXTS,
    Color: ["red", '"#0000"', "{r: 1e308, g: -1, b: 0, a: 9}", '"hsl(999999999 1 1)"'],
    Gradient: [
        "color::linear_gradient(0, 0, 0, 0, [[0, red]])",
        "color::linear_gradient(-1e308, 0, 1e308, 5e-324, [[1, red], [1, blue], [0, red]])",
        "color::radial_gradient(9, 9, 1e-320, [[0, red], [1, blue]])",
    ],
    Array: [
        *["[]", "[[]]", "[0]", "[0, 0]", "[1e-300, 1e-300]", "[1e-4]", "[1e308, 1e308]", '["b", "a"]', "[[0, red]]"],
        *["[[1, 1]]", "[[1, 1], [1, 1], [1, 1], [1, 1]]", "[[0, 0], [1e308, -1e308], [-1e308, 9], [5, 60]]"],
        *["[[3, 3], [60, 9], [9, 60], {x: 50, y: 50}]", "[[0, 0], [1e9, 1e9], [-1e9, 9], [5, 5]]", "deep"],
        *['[fill(red), text("a"), sized(1e308, 1e308, fill(red))]', "audio::detect::get_waveform()"],
    ],
    Record: ["{}", "{a: 1e308}", '{"": []}', '{x: fcurve("M0 L1,1"), y: spring()}', "{a: {b: spring()}}"],
    Drawable: ["fill(red)", 'text("a")', "drawable { measurement -1e308, 1e308 }", "drawable { transform::pop() }"],
    Callee: [
        "fn () { }",
        "fn (a) { return a }",
        "fn (a) { return 1e308 }",
        "fn (a, b) { }",
        "sqrt",
        "show",
        "spring()",
    ],
    Curve: [
        *["spring()", "spring(1e-9, 0.99, 1e9)", "ease::in(1e-300)", "delayed(1e308, spring())", 'fcurve("")'],
        *['fcurve("M0 L1,1")', 'fcurve("M1e300 L1e-300,-1e300")', 'fcurve("M0 C0,9 0,9 0,1")'],
    ],
    resources.Path: PATHS,
    resources.ImageFile: ['asset::bitmap("photo.png")'],
}
ANYTHING = [*itertools.chain(*AWKWARD.values()), "__unit", "#tag(1)"]
LARGE = {
    int: ["3", "20000"],
    float: ["0.5", "30", "30"],
    str: [f'string::replace(string::pad("", 9000, "x"), "x", "{part}")' for part in ("a", "fi \\n", "h1 ", "אa", "😀")],
    Array: [
        "array::filled(20000, 1.5)",
        "array::filled(5000, fill(red))",
        "array::filled(5000, [0.5, red])",
        "array::generate(19999, fn (i) { return {x: i, y: i % 7} })",
        'array::generate(5000, fn (i) { return "\\(i)" })',
    ],
    Record: ['data("data.json")'],
    Curve: ['fcurve("M0 |c1,1 2,2 3,0|[9000] l1,1")', "spring()"],
    Gradient: ["color::linear_gradient(0, 0, 9, 9, array::filled(5000, [0.5, red]))"],
    resources.Path: [
        "path::from_points(array::generate(9000, fn (i) { return [i, i % 7] }), smooth: true)",
        '"M0 0" + string::replace(string::pad("", 900, "x"), "x", "m1 1a5 5 0 1 1 1 1z")',
    ],
}
SECONDS_PER_STEP = 10e-6
PRELUDE = """param surrogate = ""
fn nest(n) { let a = [] for i in 0..n { a = [a] } return a }
let deep = nest(300)
"""


def argument(parameter: Parameter, chance: random.Random, large: bool) -> str:
    if get_origin(parameter.annotation) is Literal:
        return f'"{chance.choice(get_args(parameter.annotation))}"'
    kind = chance.choice(options_of(parameter.annotation))
    if large:
        return chance.choice(LARGE.get(kind) or AWKWARD.get(kind) or LARGE[chance.choice(list(LARGE))])
    if kind is float and chance.random() < 0.4:
        return chance.choice(["0.5", "9", "30"])  # Otherwise hardly any shape would touch the canvas.
    return chance.choice(AWKWARD[kind] if kind in AWKWARD and chance.random() > 0.03 else ANYTHING)


def call(builtin: Builtin, chance: random.Random, large: bool = False) -> tuple[str, str]:
    """Return declarations of the arguments that are not literals, and a statement that uses the built-in."""
    declarations, arguments = [], []
    for parameter in builtin.parameters:
        if parameter.default is ... or chance.random() < 0.4:
            value = argument(parameter, chance, large)
            if large or chance.random() < 0.5:
                declarations.append(f"let _{parameter.name} = $FRAME_INDEX < 0 ? #never : {value}\n")
                value = f"_{parameter.name}"
            arguments.append(f"{parameter.name}: {value}")
    text = f"{builtin.name}({', '.join(arguments)})" if builtin.is_callable else builtin.name
    if builtin.role is Role.DRAWABLE:
        text = f"draw centered({text})"
    elif builtin.role is Role.DYNAMIC:
        text = f'{text} = {chance.choice(ANYTHING)} draw text("a")'
    elif builtin.returns is not None:
        text = f"result = {text}"
    return "".join(declarations), text


def use_of(builtin: Builtin) -> str:
    if builtin.returns is resources.Path:
        return "draw::path(result) show([path::length(result), path::point(result, 0.5)])"
    if builtin.name.startswith(("curve::", "ease::", "spring", "fcurve", "smooth", "delayed")):
        return "show(result) show([result(0.05), result(1e308), result(-1e308), follow($FRAME_INDEX, result)])"
    return "show(result)"


def scripts(mode: str, chance: random.Random) -> Iterator[str]:
    every = list(dict.fromkeys(builtins().values()))
    chosen = [b for b in every if b.parameters or mode == "baseline"]
    while True:
        for builtin in chance.sample(chosen, len(chosen)):
            declarations, statement = call(builtin, chance, large=mode == "cost")
            if mode == "cost":
                yield f"{declarations}let result = 0 for i in 0..$FRAME_INDEX * 5 {{ {statement} }}"
            elif mode == "tiers":
                yield f"{declarations}let result = 0 for i in 0..50 {{ {statement} }} show(result)"
            else:
                yield f"{declarations}let result = 0 {statement} {use_of(builtin)}"


def make_assets(folder: Path) -> None:
    Image.new("RGBA", (5, 3), "#0088ff80").save(folder / "photo.png")
    (folder / "data.json").write_text(str({f"k{n}": n for n in range(20_000)}).replace("'", '"'))
    with wave.open(str(folder / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(random.Random(0).randbytes(8000))


def main() -> None:
    campaign = Campaign(__doc__)
    mode, folder = campaign.options.target or "baseline", campaign.folder
    make_assets(folder)
    options = {"params": {"surrogate": "a\ud800"}, "audio": folder / "sound.wav"}

    def play(text: str, limits: ks.Limits) -> ks.Player:
        sketch = ks.compile(PRELUDE + text, folder)
        return sketch.play(fps=10, size=(64, 64), limits=limits, native=False, pixels=False, **options)

    def baseline(text: str) -> None:
        player = play(text, SMALL)
        for _ in range(2):
            frame = player.step()
            assert abs(frame.display_list.commands["values"]).max(initial=0) < float("inf"), "a command is not finite"

    def cost(text: str) -> None:
        player, seconds, steps = play(text, ks.Limits()), [], []
        for _ in range(2):
            began = time.process_time()
            player.step()
            seconds.append(time.process_time() - began)
            steps.append(player.steps_taken)
        name, extra = re.findall(r"[\w:]+(?=\(\w+: _)|$", text)[0], seconds[1] - seconds[0]
        assert extra < 0.005 + seconds[0] / 2 + SECONDS_PER_STEP * (steps[1] - steps[0]), (
            f"{name:40} takes {extra:.3f} s for {steps[1] - steps[0]} steps"
        )

    def tiers(text: str) -> None:
        compare_tiers(PRELUDE + text, frames=4, folder=folder, limits=SMALL, **options)

    for text in scripts(mode, random.Random(campaign.options.seed)):
        campaign.attempt(text, {"cost": cost, "tiers": tiers}.get(mode, baseline))


if __name__ == "__main__":
    main()
