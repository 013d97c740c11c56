"""Formulas: their boxes, colours, mistakes and independence of one another."""

import numpy as np
import pytest
from tiers import compare_tiers

import kinescript as ks
from kinescript.media.formulas import formula, mathjax
from kinescript.scene.resources import GLYPH


def frame(source):
    return ks.compile(source).play(size=(300, 150), native=False).step()


def error_of(source):
    with pytest.raises(ks.ScriptError) as caught:
        frame(source)
    assert caught.value.__cause__ is None
    return caught.value


def typeset(tex):
    return formula.typeset_formula(tex, False, False, shape=None)


def red_glyphs(tex, colors):
    scene = frame(f'draw formula(r"{tex}", colors: {colors})').display_list
    runs = [
        (scene.resources[each["resource"]], each["values"][7]) for each in scene.commands if each["values"][2] == 48
    ]
    return "".join(("r" if red else ".") * (len(run.glyphs) // GLYPH.itemsize) for run, red in runs)


def test_a_formula_measures_as_its_box_and_its_outline_lies_on_the_baseline():
    tex = r'r"\rule[-0.5em]{2em}{1.5em}", 20'
    shown = frame(f"show(measure(0, 0, formula({tex})))\nshow(path::bounds(path::formula({tex})))").shown
    assert shown == ["{width: 40, height: 30}", "{x: 0, y: -20, width: 40, height: 30}"]


def test_a_rule_has_the_colour_of_the_rest():
    pixels = frame('draw formula(r"\\rule{1em}{1em}", color: "#00ff00")').pixels
    assert pixels[24, 24, :3].tolist() == [0, 255, 0]


def test_a_row_lines_up_baselines_through_wrappers():
    items = r"""text("H", size: 40), formula(r"\rule{1em}{1em} \rule[-1em]{0em}{3em}", 20),
        inset(7, multiline("H\n ", size: 30))"""
    dark = frame(f'draw row([{items}], gap: 30, align: "baseline")').pixels[:, :, 0] < 128
    assert [np.flatnonzero(dark[:, left:right].any(axis=1))[-1] for left, right in [(0, 40), (50, 90), (100, 200)]] == [
        39
    ] * 3


@pytest.mark.parametrize(
    ("tex", "colors", "expected"),
    [
        (r"x + \exp x", "{x: red}", "r....r"),
        (r"x^{2} + x^{22}", '{"x^2": red}', "rr...."),
        (r"\left(a+b\right)^2", '{"(a + b)": red}', "rrrrr."),
        (r"x_1^2 \leq 1", r'{"x_1": red, "\\le": red}', "rr.r."),
        (r"{1 \over 2} + 12", r'{"\\frac12": red}', "rrr..."),
        (r"a + \class{rest}{b - c}", '{rest: red, c: "#000", other_class_name: red}', "..rr."),
        (r"\ce{H2O}", "{O: red}", "..r"),
        (r"\def\v{\vec u} a\v", r'{"\\v": red}', ".rr"),
        (r"a \textcolor{red}{bc}", '{c: "#000"}', ".r."),
    ],
)
def test_parts_are_found_by_their_structure(tex, colors, expected):
    assert red_glyphs(tex, colors) == expected


@pytest.mark.parametrize(
    ("tex", "culprit", "message"),
    [
        (r'r"\frac{a + \oops}{\oops}"', r"\oops", "no command `\\oops`"),
        (r'"𝑥 + \\ce{H2O} + \\oops"', r"\\oops", "no command"),
        (r'r"a &= b \\ &= \oops + c"', r"\oops", "no command"),
        (r'r"\sqrt{a + {b} + c"', "{", "never closed"),
        (r'r"a + b} + c"', "}", "closes nothing"),
        (r'r"x^2^3 + 1"', "^", "double exponent"),
        (r'r"1 + \frac{2}"', r"\frac", "missing argument"),
        (r'r"\begin{nothing} a \end{nothing}"', "nothing", "unknown environment"),
        (r'r"\color{rde} x"', "rde", "colour"),
        (r'"2\theta"', r"\theta", "a tab before a letter"),
        (r'"\\vec\nabla f"', r"\nabla", "a line break before a letter"),
        (r'r"$x$"', "$", "needs no `$`"),
        (r'r"50% + x"', "%", "comment"),
    ],
)
def test_a_mistake_is_placed_in_the_string(tex, culprit, message):
    source = f"draw formula({tex})"
    error = error_of(source)
    assert message in error.message
    assert error.span.text == culprit
    assert error.span.start == source.index(culprit) or culprit == "^"


@pytest.mark.parametrize(
    ("tex", "message"),
    [
        (r"\def\x{y\x}\x", "without end"),
        ("{" * 2000 + "}" * 2000, "nested too deeply"),
        ("x" * 4_001, "4,000 characters"),
        (r"\rule{99999999em}{1em}", "ems wide"),
    ],
    ids=["macro", "depth", "length", "size"],
)
def test_a_runaway_is_stopped_and_the_next_formula_works(tex, message):
    assert message in error_of(f'draw formula(r"{tex}")').message
    assert len(typeset(f"y^{{{len(tex) % 10}}}").glyphs) == 2


def test_the_time_limit_stops_a_formula():
    mathjax._engine().typeset.set_time_limit(0.001)
    assert "too much time" in error_of('draw formula("' + "a+" * 1000 + 'a")').message


def test_definitions_end_with_their_formula():
    plain = typeset(r"\pi\,").glyphs
    assert typeset(r"\renewcommand{\pi}{3}\newcommand{\mine}{m}\pi\mine").glyphs != plain
    assert typeset(r"\pi\;").glyphs == plain
    assert "no command" in error_of(r'draw formula(r"\mine")').message


def test_a_raw_string_may_have_several_lines_and_needs_no_environment():
    assert typeset("a &= b \\\\\nu &= c").glyphs == typeset(r"\begin{aligned}a &= b \\ u &= c\end{aligned}").glyphs


@pytest.mark.parametrize("tex", [r"\mathfrak{g} \text{é}", r"\ce{A <=>[x] B}", r"\xcancel{a}\boxed{b}", r"x \tag{1}"])
def test_the_ink_lies_in_the_box(tex):
    result = typeset(tex)
    (left, top), (right, bottom) = (end(result.outline(1).points, axis=0) for end in (np.min, np.max))
    assert -0.1 < left < right < result.width + 0.1
    assert -result.height - 0.1 < top < bottom < result.depth + 0.1


def test_text_in_our_fonts_takes_the_room_that_it_does_outside():
    source = (
        'for d in [formula(r"\\text{\\textbf{Wave on}}", 40, font: "Inter"), text("Wave on", size: 40, weight: 700)] {'
    )
    ours, plain = frame(source + " show(round(measure(0, 0, d).width)) }").shown
    assert ours == plain


def test_a_formula_is_typeset_once_and_always_costs_the_same_steps(monkeypatch):
    source = 'draw formula(r"q_{once}")'
    first, second = (ks.compile(source + edit).play(pixels=False) for edit in ("", " // Edited."))
    first.step()
    monkeypatch.setattr(mathjax, "to_svg", None)
    second.step()
    assert first.steps_taken == second.steps_taken > 400


def test_the_tiers_agree():
    compare_tiers(
        """for i in 0..3 {
            let f = formula(r"x_" + "\\(i)", colors: {x: color::rgb(i * 80, 0, 0)})
            draw row([inset(2, f), code("a = \\(i)", "py", focus: ["a"], numbers: true)], align: "baseline")
        }""",
        frames=3,
    )
