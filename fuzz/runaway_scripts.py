"""Scripts that try to get round the limits. Each must end in a located error."""

from generated_programs import each


def forever(body, before=""):
    return f"{before}\nfor a_ in 0..9999 {{ for b_ in 0..9999 {{ {body} }} }}"


def long(name, part="x", count=900_000):
    """Declare a long string that is built again in each run."""
    return f'let {name} = string::replace(string::pad("", {count} + $FRAME_INDEX * 0, "x"), "x", "{part}")\n'


HUGE, NAME = "x" * 900_000, "x" * 10_000
WIDE = f"let r = {{{each('fN: $TIME_SEC', 2000, ', ')}}}\n"
BIG_PATH = "let p = path::from_points(array::generate(9000, fn (i) { return [i, i % 7] }))\n"

IN_ONE_RUN = {
    "array literal": forever(f"let v = [{each('b_', 5000, ', ')}]"),
    "long body": forever(each("n = n * 0.5 + 1.5", 3000), "let n = 1.5"),
    "body of calls": forever(each("n = simplex(n, n, n, n)", 200), "let n = 1.5"),
    "body of shapes": forever(each("draw::circle(b_)", 100)),
    "body of colours": forever(each("c = color::mix(c, red, 0.3)", 200), "let c = blue"),
    "body of indexes": forever(each("v[0] = v[1]", 200), "let v = [1, 2]"),
    "body of small arrays": forever(each("v = [v, v, v, v, v, v, v]", 200), "let v = []"),
    "body of records": forever(each("v = {a: v}", 200), "let v = 0"),
    "body of strings": forever(each('s = "\\(b_ * 0.1)"', 200), 'let s = ""'),
    "body of states": forever(each("state sN = 0", 30)),
    "body of drawables": forever(each("d = opacity(1, d)", 200), "let d = fill(red)"),
    "long key": forever("for v in [1] key s { }", long("s")),
    "string equals literal": forever(f'let same = s == "{HUGE}"', long("s")),
    "string equals string": forever("let same = s == t", long("s") + long("t")),
    "long field": forever("let v = r[s]", long("s", count=10_000) + f'let r = {{"{NAME}": 1}}'),
    "long field by get": forever("let v = record::get(r, s, 0)", long("s", count=10_000) + f'let r = {{"{NAME}": 1}}'),
    "long field in equal": forever(
        "let v = r == q", long("s", count=10_000) + f'let r = {{"{NAME}": 1}} let q = record::set({{}}, s, 1)'
    ),
    "long tag": forever("let same = a == b", f"let a = #{NAME}(1) let b = #{NAME}($TIME_SEC)"),
    "printing long tags": f"show(array::filled(99999, #{NAME}))",
    "printing long fields": f"show(array::filled(99999, {{{NAME}: 1}}))",
    "joining long tags": f"show(string::join(array::filled(99999, #{NAME})))",
    "showing": forever("show(s)", long("s")),
    "searching": forever('let found = string::contains(s, t + "y" + t)', long("s", count=2000) + long("t", count=300)),
    "shrinking replace": forever('let t = string::replace(s, "x", "")', long("s")),
    "equal gradients": forever(
        "let same = g(0) == h",
        "let stops = array::filled(50000, [0.5, red]) let made = color::linear_gradient(0, 0, 1, 1, stops)"
        "fn g(n) { return made } let h = color::linear_gradient(0, 0, 1, 1, stops)",
    ),
    "equal curves": forever("let same = c == d", 'let c = fcurve("|l1,1|[9000]") let d = fcurve("|l1,1|[9000] ")'),
    "long curve text": forever("let c = fcurve(s + \"h\\(b_)\")", long("s", " ")),
    "fresh curves": forever('let c = fcurve("|c1,1 2,2 3,{n}|[15]", {n: a_ * 9999 + b_})'),
    "fresh paths": forever('let p = path::length("M0 0a9 9 0 1 1 \\(b_) \\(a_)")'),
    "points of a path": forever("let v = path::point(p, b_ / 9999)", BIG_PATH),
    "morphs": forever("let v = path::morph(p, path::circle(b_, a_), 0.5)", BIG_PATH),
    "wide record": forever("let q = r q.f1 = 2", WIDE),
    "shared array": forever("let q = r q[0] = 2 all = [all, q]", "let r = array::filled(99999, 0) let all = []"),
    "dynamic variables": forever("d1 = b_", each("dynamic var dN = 0", 3000)),
    "many captures": forever(f"let f = fn () {{ if false {{ show([{each('vN', 2000, ', ')}]) }} }} all = [all, f]",
        "let all = [] " + each("let vN = $TIME_SEC", 2000)),
    "many parameters": forever("fs[0](p1999: 1)", f"fn f({each('pN: 0', 2000, ', ')}) {{ }} let fs = [f]"),
    "many cases": forever(f"switch -1 - b_ {{ {each('case N: break', 3000)} }}"),
    "measuring with many props": forever(
        "let size = measure(1, 1, d)", each("prop pN = 0", 3000) + " drawable d { p1 = 1 measurement 1, 1 }"
    ),
    "measure tower": "let d = fill(red) for i in 0..90 { d = row([d, d]) } draw d",
    "centred tower": forever("draw d", "let d = fill(red) for i in 0..90 { d = centered(d) }"),
    "rotated": forever("draw d", "let d = fill(red) for i in 0..90 { d = rotated(1, d) }"),
    "sort": forever("let s = array::sort(v)", "let v = array::generate(200000, fn (i) { return random() })"),
    "presence": forever("let s = presence(v, fn (i) { return i }, spring())", "let v = range(0, 999)"),
    "follow": forever("let v = follow(b_, spring(), 0.5)"),
    "timers": forever("every(1, f)", "fn f() { }"),
    "handlers": forever("draw buttonHandler(f, f, f)", "fn f() { } after(0, f)"),
    "fresh text": forever('draw::text("\\(a_)é\\(b_)")'),
    "fresh styles": forever('draw::text("a", tracking: b_ + a_ / 9999, weight: 100 + b_ % 800)'),
    "fresh fonts": forever('draw::text("a", font: "f\\(a_) \\(b_)")'),
    "long font name": forever('draw::text("a", font: s + "\\(b_)")', long("s")),
    "long text": forever('draw::text(s + "\\(b_)")', long("s", "aא ", 100_000)),
    "wrapped text": forever("draw at(0, 0, b_, 9, multiline(s))", long("s", "ab ", 3000)),
    "one long cluster": forever('draw multiline("a\\(b_)" + s)', long("s", "\\u{301}", 100_000)),
    "outlines": forever('let p = path::text("@&", weight: 100 + b_ % 800, size: a_ + 1)'),
    "layouts": forever('all = [all, text::layout(s, size: b_ + 1)]', "let all = []" + long("s", "@", 1000)),
    "file names": forever('let v = data("\\(a_)/../\\(b_)/../data.json")'),
    "points": forever("draw::polyline(v)", "let v = array::filled(9999, {x: 1, y: 2})"),
    "dashes": forever("draw::line(dash: v)", "let v = array::filled(9999, 1)"),
    "sound": forever("let v = audio::detect::get_band_level(b_, b_ + a_)"),
    "bands": forever("let v = audio::bands(b_ % 200 + 1)"),
}  # fmt: skip

OVER_FRAMES = {
    "growing prop": "prop all = [] on_frame { all = [all, array::filled(300000, 0)] }",
    "growing by copies": """prop all = [] let r = array::filled(300000, 0)
        on_frame { for i in 0..9 { let q = r q[0] = 1 all = [all, q] } }""",
    "growing by records": "prop all = [] on_frame { for i in 0..9999 { " + each("all = {a: all}", 20) + " } }",
    "growing strings": long("s", "😀").replace("$FRAME_INDEX", "0")
    + 'prop all = [] on_frame { for i in 0..9 { all = [all, s + "\\(i)"] } }',
    "growing closures": "prop f = sqrt on_frame { for i in 0..9999 { let g = f f = fn () { return g } } }",
    "growing tags": "prop t = #a on_frame { for i in 0..9999 { t = #a(t) } }",
    "growing curves": 'prop all = [] on_frame { all = [all, curve::shift(fcurve("|l1,1|[9000]"), $TIME_SEC)] }',
    "growing paths": "prop all = [] on_frame { for i in 0..999 { all = [all, path::circle(i)] } }",
    "growing sound": "prop all = [] on_frame { all = [all, audio::detect::get_waveform()] }",
    "copies in a hot loop": """let r = array::filled(99999, 0) let n = 0
        for i in 0..($FRAME_INDEX < 50 ? 200 : 9999) { for j in 0..1 + $FRAME_INDEX \\ 50 * 99 {
            if $FRAME_INDEX >= 50 || i == 0 { let q = r q[0] = i n += q[1] } } }""",
    "waiting timers": "fn f() { } on_frame { for i in 0..900 { after(1e9, f) } }",
    "timers that multiply": "fn f() { after(0.01, f) after(0.01, f) } on_init { f() }",
    "many timers due": "fn f() { } for i in 0..9999 { for j in 0..9 { every(0.001, f) } }",
    "endless animations of many commands": """state x = 0 for i in 0..9999 { draw::circle(x, x, x) }
        every(0.01, fn () { animate(ease::in(1e9), fn () { next x += 1 }) })""",
    "endless followers of tables": "let v = follow([array::filled(9999, $TIME_SEC)], ease::in(1e9))",
    "many blocks": each("on_init { for i in 0..9999 { for j in 0..40 { } } }", 150),
    "many constants": each("let cN = array::filled(100000, N)", 1000),
    "many props": each("prop cN = array::filled(100000, N)", 1000),
    "many blocks that keep": "prop all = [] "
    + each("on_init { all = [all, array::generate(99999, fn (i) { return {x: i} })] }", 500),
    "many blocks that copy": "prop all = [] "
    + each("on_init { let r = array::filled(99999, 0) for i in 0..40 { let q = r q[0] = 1 all = [all, q] } }", 500),
}  # fmt: skip

WHOLE = "draw fill(color::alpha(red, 0.5))"
SCRIBBLE = "let v = array::generate(400000, fn (i) { return [random(1280), random(720)] })\n"

# These need not end in an error, as long as they are drawn within the same caps.
DRAWN = {
    "drawn: coverage": forever(WHOLE).replace("9999", "200"),
    "drawn: huge blur": f"{WHOLE} effect::filter::blur(1e9) effect::bloom(radius: 1e9) draw shadow(fill(red), 1e9)",
    "drawn: many blurs": f"{WHOLE} for i in 0..9000 {{ effect::filter::blur(30) }}",
    "drawn: many warps": f"{WHOLE} for i in 0..9000 {{ effect::swirl(radius: 900, deg: 9) }}",
    "drawn: many shadows": "for i in 0..4000 { draw shadow(fill(red), 40) }",
    "drawn: many layers": f"for i in 0..4000 {{ draw layer(drawable {{ {WHOLE} effect::filter::blur(3) }}) }}",
    "drawn: many trails": "for i in 0..4000 { draw layer(fill(red), trail: 1) }",
    "drawn: deep groups": "let d = fill(red) for i in 0..190 { d = mask(fill(red), d) } for i in 0..20 { draw d }",
    "drawn: tiny dashes": 'for i in 0..5000 { draw::line(0, i % 720, 1280, 9, dash: [0.01], line_cap: "round") }',
    "drawn: long dashed line": "for i in 0..5000 { draw::line(-1e9, i % 720, 1e9, 9, dash: [1]) }",
    "drawn: wide dashes": 'for i in 0..50 { draw::line(x2: 1280, stroke_width: 900, dash: [0.1], line_cap: "round") }',
    "drawn: dashes off the canvas": "for i in 0..9999 { draw::arc(640, 1e6, 1e6 - 9, sweep_deg: 360, dash: [1]) }",
    "drawn: huge glyphs": 'for i in 0..2000 { draw::text("@&%", 0, 700, size: 900 + i) }',
    "drawn: many sizes": 'for i in 0..9999 { draw::text("abcdefghijklmnopqrstuvwxyz", 0, 99, size: 20 + i / 100) }',
    "drawn: piled glyphs": long("s", "@", 500_000) + "draw::text(s, 0, 600, size: 700, tracking: -420)",
    "drawn: scribble": SCRIBBLE + "draw::polygon(v)",
    "drawn: wide scribble": SCRIBBLE + 'draw::polyline(v, stroke_width: 900, line_join: "round")',
    "drawn: one path again": BIG_PATH + "for i in 0..2000 { draw::path(p, stroke: true, stroke_width: 700) }",
    "drawn: many gradients": "for i in 0..9999 { for j in 0..20 { draw::rect(j, 9, 2, 2, "
    "gradient: color::linear_gradient(0, 0, 9, 9, [[i / 9999, red], [1, gray(j / 20)]])) } }",
    "drawn: largest canvas": f"canvas {{ width: 16384, height: 16384 }} {WHOLE}",
}  # fmt: skip
