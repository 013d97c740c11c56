"""Plays generated films. A frame that is sought must draw what it does when the film is played through.

    python fuzz/films.py [timelines|morphs|formulas] [--seconds 60] [--seed 1]

`timelines` puts awkward numbers into the films of tests/generated_films.py. `morphs` turns any kind of content into any
other, under transitions, and interrupts that. `formulas` does so with random LaTeX.
"""

import random
import re

import numpy as np
from harness import Campaign
from PIL import Image

import kinescript as ks

import generated_films  # isort: skip (`harness` puts tests/ on the path)

TIMES = ["0", "0.0", "-1", "1e-12", "0.05", "1", "999999", "1e9", "1e308", "(1e308 * 10)"]
WORDS = ['""', '" "', '"one two"', '"two, one\\nthree"', '"office 12.5"', '"אב ab 😀"', '"e\\u{301}\\u{200D}"']
TEX = ["x", "a+b", "b + a = c", r"\frac{a}{b}", r"\sqrt{x^2}", r"\text{אב 😀}", r"\color{red}{a} b", "", r"\quad"]
COMMANDS = [
    *[r"\frac{#}{#}", r"\sqrt[#]{#}", "{#}^{#}", "{#}_{#}", r"\left(#\middle|#\right.", r"\class{a}{#}", "# = #"],
    *[r"\begin{pmatrix}#&#\\#\end{pmatrix}", r"\begin{array}{c|c}#&#\\\hline#\end{array}", r"#&=#\\#", r"#\tag{#}"],
    *[r"\overbrace{#}^{#}", r"\xrightarrow{#}", r"\cancelto{#}{#}", r"\boxed{#}", r"\phantom{#}", r"\smash{#}"],
    *[r"\text{a $#$}", r"\ce{#}", r"\mathbb{#}", r"\color{#}", r"\colorbox{red}{#}", r"\bbox[red,@]{#}", r"\not#"],
    *[r"\enclose{circle,updiagonalarrow}{#}", r"\rule{@}{@}", r"\hspace{@}#", r"\raise{@}{#}", r"\def\a{#}\a\a", "{#"],
    *[r"\Huge #", r"\unicode{55296}", r"\verb|#|", r"\begin{CD}#\end{CD}", r"\genfrac(){@}0{#}{#}", r"\rlap{#}"],
]
LENGTHS = ["0pt", "1em", "-3em", "9999em", "9" * 400 + "em"]
WRAPPERS = ["#", "#", "centered(#)", "rotated(2, #)", "scaled(0, #)", "opacity(0.5, #)", "clip(#, 4)", "shadow(#, 2)"]
SHAPES = [
    *['svg("a.svg")', 'svg("b.svg", fit: "cover")', 'video("a.gif")', 'image("a.gif")', "fill(red)", "drawable { }"],
    *["drawable { draw::circle(20, 20, 9) }", 'drawable { draw::path("M2 2 L30 9 M9 9", stroke: true) }'],
]
TRANSITIONS = ["fade(0.2", "write(0.2", "grow(0.2", "slide(#top, 0.2", "wipe(#left, 0.2"]
PIECES = ["", "", ", by: #letter", ", by: #word", ", by: #line", ", by: #shape, stagger: 1"]


def timeline(chance: random.Random) -> str:
    text = generated_films.film(generated_films.scenes(chance.getrandbits(32)))
    places = chance.sample(list(re.finditer(r"\b0\.\d+", text)), chance.randint(1, 2))
    for place in sorted(places, key=lambda each: -each.start()):
        text = text[: place.start()] + chance.choice(TIMES) + text[place.end() :]
    return text


def latex(chance: random.Random, depth: int = 2) -> str:
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(TEX)
    command = re.sub("@", lambda _: chance.choice(LENGTHS), chance.choice(COMMANDS))
    return re.sub("#", lambda _: latex(chance, depth - 1), command)


def piece(chance: random.Random) -> str:
    content = chance.choice([chance.choice(WORDS), f'formula(r"{chance.choice(TEX)}", colors: {{a: blue}})'])
    style = chance.choice(["", "color: red", "size: 0", "size: 20, italic: true", "underline: true", "highlight: blue"])
    return f"span({content}, {style})" if style else content


def content(chance: random.Random) -> str:
    rich, words = f"[{', '.join(piece(chance) for _ in range(chance.randrange(5)))}]", chance.choice(WORDS)
    layout = chance.choice(["", ", max_lines: 1", ', fit: "shrink"', ', align: "justify"'])
    choices = [
        *[f"multiline({rich}, size: 10{layout})", f"text({rich}, size: 10)"] * 2,
        *[f"text({words}, size: 10)", f'code({words}, "python", size: 8, numbers: true)'],
        *[f'formula(r"{chance.choice(TEX)}", size: 12)', *chance.sample(SHAPES, 3)],
    ]
    return chance.choice(WRAPPERS).replace("#", chance.choice(choices))


def morph(chance: random.Random, contents: list[str]) -> str:
    enter, leave = (f"transition::{chance.choice(TRANSITIONS)}{chance.choice(PIECES)})" for _ in range(2))
    return f"""canvas {{ width: 64, height: 36, fps: 20 }}
let all = [{", ".join(contents)}]
scene("a") {{
    state n = 0
    draw named("it", all[n])
    show(bounds("it", part: {chance.choice(["1", '"a"', '"one"'])}))
    timeline {{ add("it", {enter})  start {{ play(0.3) {{ next n = 1 }} }}  wait(0.15)  play(0.2) {{ next n = 2 }} }}
}}
scene("b", enter: transition::morph(0.2)) {{ draw named("it", all[0])  timeline {{ remove("it", {leave}) }} }}"""


def formulas(chance: random.Random) -> str:
    one, other = latex(chance), latex(chance)
    return morph(chance, [f'formula(r"{tex}", size: 12, colors: {{a: red}})' for tex in (one, other, one)])


TARGETS = {
    "timelines": timeline,
    "morphs": lambda chance: morph(chance, [content(chance) for _ in range(3)]),
    "formulas": formulas,
}


def main() -> None:
    campaign = Campaign(__doc__)
    chance, folder = random.Random(campaign.options.seed), campaign.folder
    Image.new("RGB", (4, 4), "red").save(folder / "a.gif", append_images=[Image.new("RGB", (4, 4))], duration=300)
    for name, shape in {"a": '<circle id="a" r="5"/>', "b": '<path id="a" d="M1 1h5v5" stroke="red"/>'}.items():
        (folder / f"{name}.svg").write_text(f'<svg width="9" height="9">{shape}<rect width="2" height="2"/></svg>')

    def play(text: str) -> None:
        sketch = ks.compile(text, folder)
        played, sought = (sketch.play(native=False, threads=1) for _ in range(2))
        frames = [played.step().pixels for _ in range(20)]
        for index in (16, 8, 13):
            assert np.array_equal(sought.seek(index).pixels, frames[index]), "a seek differs"

    writers = [writer for name, writer in TARGETS.items() if campaign.options.target in (name, "")]
    while True:
        campaign.attempt(chance.choice(writers)(chance), play)


if __name__ == "__main__":
    main()
