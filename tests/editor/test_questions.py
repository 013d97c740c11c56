"""In these scripts `‸` is the cursor."""

from pathlib import Path

import pytest

from kinescript import editor
from kinescript.runtime.settings import CANVAS_SETTINGS
from kinescript.syntax.lexer import tokenize

WIDGETS = "// A label to press.\ndrawable button(label, size: 20) { draw text(label) }\nlet GAP = 8\n"
IMPORT = 'import "my widgets.kine" as ui\n'


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "my widgets.kine").write_text(WIDGETS)
    (tmp_path / "art").mkdir()
    for name in ("art/tile.png", "art/Brand.otf", "art/parts.kine", ".hidden.png"):
        (tmp_path / name).touch()
    return lambda question, text: question(text.replace("‸", ""), text.index("‸"), tmp_path)


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        ("‸", "canvas state on_frame draw::circle sin @width", "math::sin"),
        ("draw::‸", "draw::circle draw::rect", "sin if"),
        ("draw::ci‸\nshow(1)", "draw::circle", "sin"),
        ("show(math::‸", "math::sin math::random", "value"),
        ("show($‸)", "$TIME_SEC $COLOR_BLACK", "sin"),
        ("show(@‸", "@width @height", "sin"),
        (IMPORT + "draw ui::‸", "ui::button ui::GAP", "label draw::rect"),
        (IMPORT + "draw ui::button(‸", "label size", ""),
        ("draw::circle(‸", "x radius sin true", "while"),
        ("draw::circle(1, 2, ‸", "radius sin", "x y"),
        ("draw::circle(x: sin(1),\n    ‸, color: red)\nshow(1)", "y radius", "x color sin"),
        ("draw::circle(x: ‸", "sin", "radius"),
        ("show(array::map([1], item => it‸", "item", ""),
        ("every(1) {\n let count = 1\n play { show(‸", "count", ""),
        ("during(0, 1, (t, left) => { ‸", "t left while", ""),
        ("draw at([1, 2], fill(red), ‸", "anchor", "height"),
        ('draw fill(r"to‸', "tomato", "sin"),
        ("draw::circle(x: max(1, 2) + 3, ra‸\nlet later = 1", "radius", "x"),
        ("draw::circle(x: 1\nlet a = ‸", "sin", "radius"),
        ("dot(‸\nfn dot(size, tint: red) { }", "size tint", ""),
        ("draw::line(line_cap: ‸", '"round" "butt"', '"miter"'),
        ('draw::line(line_cap: "‸', "round butt square", "sin"),
        ('draw::line(line_cap: "ro‸")', "round", "sin"),
        ('draw fill("to‸")', "tomato transparent", "sin"),
        ('canvas { background: "‸" }', "tomato", "art/tile.png"),
        ('draw::text("a", font: ["‸', "Inter monospace art/Brand.otf", "tomato art/tile.png"),
        ('draw image("art/‸")', "art/tile.png", "art/Brand.otf .hidden.png"),
        ('import "‸', "art/parts.kine", "art/tile.png"),
        ('let n = 1\nshow("a \\(‸', "n sin", "value"),
        ("canvas { width: 10, ‸", "height background", "width sin"),
        ("canvas { ‸, fps: 30 }", "width", "fps"),
        ("let W = 1\ncanvas { width: ‸", "W", "height"),
        ("state on = true\nlet other = 1\nnext ‸", "on", "other sin"),
        ("let p = {left: 1}\nshow(p.to‸)", "left", "to sin"),
        ("let side = #left\nif side == #‸", "#left", "sin"),
        ("fn f(a) { let b = 1 }\n‸\nlet c = random()\nlet D = 2", "f D", "a b c"),
        ("fn f(a) {\n for i, v in a {\n  let b = 1\n  show(‸", "f a i v b", ""),
        ("draw clickHandler(fn () {\n let near = 1\n animate(spring(), fn () { ‸", "near if", "curve"),
        ("for v in array::map([1], fn (item) { return ‸", "item", ""),
        ("switch #a(1) { case #a(inner): show(‸", "inner", ""),
    ],
)
def test_completion(ask, text, offered, not_offered):
    labels = {option.label for option in ask(editor.complete, text).options}
    assert set(offered.split()) <= labels
    assert not labels & set(not_offered.split())


@pytest.mark.parametrize(
    "text", ["// dr‸", "/* dr‸ */", 'show("dr‸', "let ‸", "fn f(a, ‸", "for ‸", "show(1‸", "show(1.‸", "let r = {‸"]
)
def test_nothing_is_offered_where_no_known_name_can_stand(ask, text):
    assert ask(editor.complete, text).options == []


def test_a_completion_replaces_the_whole_qualified_name(ask):
    assert ask(editor.complete, "  draw::ci‸").start == 2
    assert ask(editor.complete, 'draw::line(line_cap: "ro‸').start == len('draw::line(line_cap: "')
    assert ask(editor.complete, "draw::circle(‸").options[0].insert == "x: "


@pytest.mark.parametrize(
    ("text", "name", "active"),
    [
        ("draw::circle(‸", "draw::circle", "x: 0"),
        ("draw::circle(1, 2, ‸)", "draw::circle", "radius: 50"),
        ("draw::circle(color: [1, 2‸", "draw::circle", "color?"),
        ("draw::circle(x: 1, ‸", "draw::circle", None),
        ("draw::circle(x: true ? 1 : ‸", "draw::circle", "x: 0"),
        ('draw::line(line_cap: "a, (‸', "draw::line", 'line_cap: "butt"'),
        ("draw::circle(y: math::lerp(1, ‸", "math::lerp", "b"),
        ("draw::circle(y: lerp(1, 2, 3)‸", "draw::circle", "y: 0"),
        ("fn sin(turns) { }\nsin(‸", "sin", "turns"),
        (IMPORT + "draw ui::button(1, ‸", "ui::button", "size: 20"),
    ],
)
def test_signature(ask, text, name, active):
    found = ask(editor.signature, text)
    assert found.name == name
    assert (None if found.active is None else found.parameters[found.active].label) == active


@pytest.mark.parametrize("text", ["sin(1)‸", "every(1, fn () { ‸", "fn sin(‸", "unknown(‸", "let a = (1 + ‸"])
def test_no_signature_outside_a_known_call(ask, text):
    assert ask(editor.signature, text) is None


@pytest.mark.parametrize(
    ("text", "title", "doc"),
    [
        ("draw::cir‸cle()", "draw::circle(x: 0, y: 0, radius: 50", "circle"),
        ("draw::cir‸cle(x: ", "draw::circle(", "circle"),
        ("let radius = 1\ndraw::circle(rad‸ius: radius)", "radius: 50", "Takes a number, which stops at 0."),
        ("// How many.\nparam bars = 12 in 2..64\nshow(‸bars)", "param bars = 12 in 2..64", "How many."),
        ("let sin = 2\nshow(sin‸)", "let sin = 2", ""),
        ("fn d‸ot(x, y: 2) { }", "fn dot(x, y: 2)", ""),
        (IMPORT + 'draw ui::but‸ton("a")', "drawable button(label, size: 20)", "A label to press."),
        ("__font‸Size = 3", "dynamic var __fontSize = 16", "size"),
    ],
)
def test_hover(ask, text, title, doc):
    found = ask(editor.hover, text)
    assert found.title.startswith(title)
    assert doc in found.doc
    assert found.span[0] <= text.index("‸") <= found.span[1]


@pytest.mark.parametrize("text", ["// si‸n", 'show("si‸n")', "let r = {si‸n: 1}", "let r = {}\nshow(r.si‸n)", "‸"])
def test_no_hover_on_what_only_looks_like_a_name(ask, text):
    assert ask(editor.hover, text) is None


def test_definition_follows_scopes(ask):
    assert ask(editor.definition, "let a = 1\nfn f(a) { show(‸a) }").span.start == 15
    assert ask(editor.definition, "let a = 1\nlet a = ‸a + 1").span.start == 4
    assert str(ask(editor.definition, "show(1)\nevery(1, fn (a) { show(‸a").span).endswith(":2:14")
    assert ask(editor.definition, "show(‸sin(1))") is None


def test_definition_leads_into_imports(ask, tmp_path):
    found = ask(editor.definition, IMPORT + "show(ui::G‸AP)")
    assert (found.path, found.span.start) == (tmp_path / "my widgets.kine", WIDGETS.index("GAP"))
    assert ask(editor.definition, 'import "my wid‸gets.kine" as ui').path == found.path


def test_diagnostics_are_all_given_with_their_hints():
    first, second = editor.diagnostics("show(sinn(1))\nshow(nothing)")
    assert (first.span, first.hint) == ((5, 9), "did you mean `sin`?")
    assert second.message == "unknown name `nothing`"


def test_a_mistake_in_an_import_is_placed_at_the_import(tmp_path):
    for name, text in {"good": "let A = 1", "outer": 'import "bad.kine" as b', "bad": "\nlet A = nothing"}.items():
        (tmp_path / f"{name}.kine").write_text(text)
    text = 'import "good.kine" as g\nimport "outer.kine" as o'
    [found] = editor.diagnostics(text, tmp_path)
    assert text[slice(*found.span)] == '"outer.kine"'
    assert found.elsewhere == "bad.kine:2:9"


def test_every_question_has_an_answer_while_a_script_is_typed():
    text = (Path(__file__).parent / "every_construct.kine").read_text(encoding="utf-8")
    assert editor.diagnostics(text) == []
    for token in tokenize(text):
        typed = text[: token.end]
        assert editor.complete(typed, token.end).start <= token.end
        assert all(start <= end <= len(typed) for start, end in (d.span for d in editor.diagnostics(typed)))
        for question in (editor.hover, editor.signature, editor.definition):
            question(typed, token.end)


def test_the_canvas_and_each_of_its_settings_has_a_hover(ask):
    assert ask(editor.hover, "can‸vas { }").title == f"canvas {{ {', '.join(CANVAS_SETTINGS)} }}"
    for name in CANVAS_SETTINGS:
        assert ask(editor.hover, f"canvas {{ ‸{name}: 1 }}").title.startswith(name)


@pytest.mark.parametrize(
    ("text", "underlined"),
    [
        ("let x = 3 show(x^2 + 10^x)", "^^"),
        ("let x = 3 show([x ^ 1, x ^ 0x2, x ^ 255, x ** 2])", ""),
        ("show(1) { }", "{"),
        ("show(1); { }", ""),
        ("fn f(d) { draw shadow(d, blur: 2) { } }", "{"),
    ],
)
def test_likely_mistakes_are_remarked_on(text, underlined):
    found = editor.diagnostics(text)
    assert [(text[slice(*each.span)], each.severity) for each in found] == [(mark, "warning") for mark in underlined]


def test_a_block_on_the_next_line_gets_a_hint():
    assert "on the line of its call" in editor.diagnostics("every(1)\n{ }")[0].hint
