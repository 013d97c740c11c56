"""Each limit admits what is just inside it, and refuses what is just outside."""

import pytest
from generated_programs import each

import kinescript as ks
from kinescript.base import limits
from kinescript.base.diagnostics import Source
from kinescript.compiler import check
from kinescript.compiler.emit import builder, regions
from kinescript.runtime import host
from kinescript.runtime.input import recording
from kinescript.runtime.values.json_text import parse_json

NESTINGS = {
    "brackets": ("let v = ", "(", "1", ")"),
    "arrays": ("let v = ", "[", "$TIME_SEC", "]"),
    "records": ("let v = ", "{a: ", "$TIME_SEC", "}"),
    "signs": ("let v = ", "- ", "$TIME_SEC", ""),
    "calls": ("let v = ", "sin(", "$TIME_SEC", ")"),
    "conditionals": ("let v = ", "$TIME_SEC > 1 ? 1 : ", "1", ""),
    "strings": ("let v = ", '"\\(', "1", ')"'),
    "else": ("", "if false { } else if false { } else if false { } else if false { } else { ", "", "}"),
    "switches": ("", "switch 1 { case 2: case 3: case 4: case 5: case 6: case 1: ", "", "}"),
    "functions": ("", "fn f() { ", "", "} f()"),
}
LOOP = "for i in 0..1 { if i == 0 { switch i { case 0: "
NEST = "let a = [] for i in 1..{} {{ a = [a] }} "

# A script of some size, the largest size that is allowed, the limits, and a part of the message for one more.
BOUNDARIES = {
    "range": (lambda n: f"for i in 0..{n} {{ }}", 10_000, {}, "10,000 passes"),
    "stepped range": (lambda n: f"for i in {n * 3}..=1 step -3 {{ }}", 10_000, {}, "10,000 passes"),
    "range as an array": (lambda n: f"let a = range(0, {n})", 10_000, {}, "10,000 passes"),
    "while": (lambda n: f"let i = 0 while i < {n} {{ i++ }}", 10_000, {}, "10,000 passes"),
    "raised loop": (lambda n: f"for i in 0..{n} {{ }}", 20_000, {"loop": 20_000}, "20,000 passes"),
    "passes as steps": (lambda n: f"for i in 0..{n} {{ }}", 500, {"steps": 500}, "500 steps"),
    "calls as steps": (lambda n: f"fn f() {{ }} {'f() ' * n}", 50, {"steps": 50}, "50 steps"),
    "steps in a frame": (lambda n: "on_frame { for i in 0..100 { } } " * n, 10, {"steps": 100}, "steps together"),
    "depth": (lambda n: f"fn f(n) {{ if n > 1 {{ f(n - 1) }} }} f({n})", 200, {}, "200 deep"),
    "raised depth": (lambda n: f"fn f(n) {{ if n > 1 {{ f(n - 1) }} }} f({n})", 3000, {"depth": 3000}, "3000 deep"),
    "draws": (lambda n: f"let d = fill(red) for i in 0..{n} {{ d = clip(d) }} draw d", 199, {}, "200 deep"),
    "nested loops": (lambda n: LOOP * n + "}}}" * n, 16, {}, "16 deep"),
    "printed depth": (lambda n: NEST.format(n) + "show(a)", 200, {}, "200 deep"),
    "compared depth": (lambda n: NEST.format(n) + "show(a == a)", 200, {}, "200 deep"),
    "animated depth": (lambda n: NEST.format(n) + "let b = animatable(a)", 200, {}, "200 deep"),
    "array": (lambda n: f"let a = array::filled({n}, 0)", 1_000_000, {}, "1,000,000 elements"),
    "push": (lambda n: f"let a = [] for i in 0..{n} {{ a = array::push(a, i) }}", 50, {"elements": 50}, "50 elements"),
    "string": (lambda n: f'let s = string::pad("", {n})', 1_000_000, {}, "1,000,000 characters"),
    "joined string": (lambda n: f'let s = "" for i in 0..{n} {{ s += "x" }}', 50, {"elements": 50}, "50 characters"),
    "source": (lambda n: " " * n, limits.MAX_SOURCE_SIZE, {}, "4,000,000 characters"),
    "field": (lambda n: f"let r = {{{'x' * n}: 1}}", limits.MAX_NAME, {}, "10,000 characters"),
    "set field": (lambda n: f'let r = record::set({{}}, string::pad("", {n}), 1)', limits.MAX_NAME, {}, "10,000"),
    "tag": (lambda n: f"let t = #{'x' * n}", limits.MAX_NAME, {}, "10,000 characters"),
    "animate calls": (lambda n: f"for i in 0..{n} {{ snap(fn () {{ }}) }}", 1000, {}, "1,000 events"),
    "timers": (lambda n: f"on_init {{ for i in 0..{n} {{ after(0, fn () {{ }}) }} }}", 1000, {}, "1,000 events"),
    "waiting": (lambda n: f"on_init {{ for i in 0..{n} {{ after(9, fn () {{ }}) }} }}", 200, {"events": 2}, "waiting"),
    "canvas": (lambda n: f"canvas {{ width: {n}, height: 1 }}", 16_384, {}, "16,384 pixels"),
    "fonts": (lambda n: f'for i in 0..{n} {{ draw::text("", font: "f\\(i)") }}', 2000, {}, "2,000 different fonts"),
} | {
    f"nested {name}": (lambda n, p=parts: p[0] + p[1] * n + p[2] + p[3] * n, 100, {}, "100 deep")
    for name, parts in NESTINGS.items()
}


@pytest.mark.parametrize("name", BOUNDARIES)
def test_both_sides(name):
    script, most, changed, message = BOUNDARIES[name]
    ks.compile(script(most)).play(pixels=False, limits=ks.Limits(**changed)).step()
    with pytest.raises(ks.ScriptError, match=message):
        ks.compile(script(most + 1)).play(pixels=False, limits=ks.Limits(**changed)).step()


def test_the_canvas_is_measured_after_scaling():
    sketch = ks.compile("canvas { width: 8192, height: 1 }")
    assert sketch.play(scale=2).step().pixels.shape == (2, 16_384, 4)
    with pytest.raises(ks.ScriptError, match="16,384 pixels"):
        sketch.play(scale=2.001)


def test_coverage():
    def pixels(count):
        sketch = ks.compile(f"for i in 0..{count} {{ draw fill(color::alpha(red, 0.5)) }}")
        return sketch.play(size=(512, 512), limits=ks.Limits(coverage=50)).step().pixels

    assert tuple(pixels(50)[0, 0]) == (255, 0, 0, 255)
    with pytest.raises(ks.ScriptError, match="50"):
        pixels(52)


def test_what_is_kept_may_reach_the_limit():
    def play(length):
        script = f"prop kept = array::filled({length}, 0) for i in 0..999 {{ }}"
        ks.compile(script).play(pixels=False, events=[{"t": 9, "type": "leave"}], limits=ks.Limits(stored=5000)).seek(9)

    play(4950)
    with pytest.raises(ks.ScriptError, match="5,000 elements") as error:
        play(5001)
    assert error.value.span.text == "kept"


def test_a_recording_counts_the_moves_of_its_drags(monkeypatch):
    monkeypatch.setattr(recording, "MOST_EVENTS", 244)
    drag = '{"t": 0, "type": "drag", "x": 0, "y": 0, "to_x": 1, "to_y": 1, "duration": 1}\n'
    assert len(recording.parse_recording(Source(drag * 2))) == 2
    with pytest.raises(ks.ScriptError, match=r":3:1: .* 244 events"):
        recording.parse_recording(Source(drag * 3))


def test_a_script_that_would_compile_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(builder, "MAX_COMPILED_SIZE", 10_000)
    assert check(Source("for i in 0..2 { }\n" * 10)) == []
    (error,) = check(Source("for i in 0..2 { }\n" * 100))
    assert "too large to compile" in error.message
    assert 10 < error.line < 100


def test_json_is_measured_before_it_is_parsed():
    assert parse_json("[" * 200 + '"\\"' + "[" * 999 + '"' + "]" * 200)
    for depth in (201, 500_000):
        with pytest.raises(ValueError, match="200 deep"):
            parse_json('["]",' * depth + "0" + "]" * depth)


def test_a_file_is_read_once_whatever_it_is_called(tmp_path):
    (tmp_path / "a.json").touch()
    files = host.Host(tmp_path)

    def read(path):
        return object()

    assert files.load("a.json", read) is files.load("./b/../a.json", read)


def test_warnings_do_not_pile_up():
    player = ks.compile('for i in 0..150 { draw::text("a", font: "missing \\(i)") }').play(pixels=False)
    player.step()
    assert len(player.host.warnings) == host.MOST_WARNINGS


@pytest.mark.parametrize("wrap", ["[v]", "{a: v}", "#a(v)", "fn () { return inner }", "drawable { show(inner) }"])
def test_a_deep_value_is_kept_edited_and_freed(wrap):
    script = f"""prop v = 0
        on_init {{ for i in 0..200 {{ for j in 0..1000 {{ let inner = v v = {wrap} }} }} }} show(1)"""
    player = ks.compile(script).play(pixels=False)
    player.seek(1)
    assert len(player.state()[0]["value"]) < 500
    assert player.reload(ks.compile(script + " show(2)")).shown == ["1", "2"]


def test_an_ordinary_pass_costs_one_step():
    player = ks.compile(f"let v = 0 for i in 0..100 {{ {each('v = sin(v + N)', 3)} let p = [v, i] }}").play(
        pixels=False
    )
    player.step()
    assert player.steps_taken == 100


def steps_of(source, frame=0):
    player = ks.compile(source).play(pixels=False, fps=10)
    player.seek(frame)
    return player.steps_taken


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 13, 21, 34])
def test_a_jit_entry_costs_no_step(count, monkeypatch):
    body = each("draw row(items, gap: sin(x + N)) let shadeN = gray(x + down(1))", count)
    script = f"fn down(n) {{ return n == 0 ? 0 : down(n - 1) }} drawable d(x, items) {{ {body} }} draw d(1, [])"
    with_entries = steps_of(script)
    monkeypatch.setattr(regions, "MAX_REGIONS", 0)
    assert with_entries == steps_of(script)


def test_a_moving_colour_costs_less_than_a_moving_number():
    script = """state v = 0.2 after(0, fn () { animate(ease::linear(9), fn () { next v = 0.7 }) })
        for i in 0..80 { let moving = animatable(VALUE) }"""
    colour, number = (script.replace("VALUE", value) for value in ("color::rgb(v, v, v, v)", "v"))
    assert steps_of(number, 5) - steps_of(number, 99) == 80
    assert steps_of(colour, 5) - steps_of(colour, 99) == 40
