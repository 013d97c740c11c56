"""The code editor and the curve editor."""

import re

import pytest
from playwright.sync_api import expect

import kinescript as ks


def test_highlighting_errors_completion_and_hover(open_studio):
    studio = open_studio(
        '// 🎬🎬 offsets count characters\nlet step = 2.5\nstate radius = 9\nshow("a \\(sqrt(step))")\n'
    )
    page = studio.page
    expect(page.locator(".syntax-keyword")).to_have_text(["let", "state"])
    expect(page.locator(".syntax-number")).to_have_text(["2.5", "9"])
    expect(page.locator(".syntax-call")).to_have_text(["show", "sqrt"])

    page.mouse.move(*studio.place_of("sqrt", 2))
    expect(page.locator(".cm-tooltip .title")).to_contain_text("sqrt(value")

    studio.append("show(radis)")
    expect(page.locator(".cm-lintRange-error")).to_have_text("radis")
    page.mouse.move(*studio.place_of("radis", 2))
    expect(page.locator(".cm-diagnostic")).to_contain_text("did you mean radius?")
    expect(page.locator(".problem")).to_contain_text("Line 5")
    studio.replace("radis", "radius")
    expect(page.locator(".cm-lintRange-error, .problem")).to_have_count(0)

    studio.editor.press("ControlOrMeta+End")
    studio.editor.press("Enter")
    page.keyboard.type("draw::circ")
    expect(page.get_by_role("option", selected=True)).to_contain_text("circle")
    page.get_by_role("option", selected=True).click()
    page.keyboard.type("(")
    expect(page.locator(".signature")).to_contain_text("radius")
    assert studio.text.endswith("\ndraw::circle()")


def test_dragging_numbers_and_picking_colours(open_studio):
    studio = open_studio(
        'let x1 = 0.20\nshow(x1)\ndraw fill("tomato")\nlet other = color::hsl(h: 0, s: 1, l: 0.5, a: 0.5)'
    )
    page = studio.page
    studio.panel("Output")
    page.keyboard.down("Alt")
    studio.drag(studio.place_of("0.20", 2), -90, 0)
    page.keyboard.up("Alt")
    assert studio.text.startswith("let x1 = -0.10\n")
    expect(studio.output).to_have_text("-0.1")
    page.keyboard.press("ControlOrMeta+z")
    assert studio.text.startswith("let x1 = 0.20\n")
    page.mouse.click(*studio.place_of("0.20", 2))
    page.keyboard.press("Alt+Shift+ArrowUp")
    expect(studio.output).to_have_text("0.3")

    swatches = page.get_by_label("Pick a colour")
    expect(swatches.first).to_have_value("#ff6347")
    swatches.first.fill("#2040c0")
    studio.wait_for_color((0x20, 0x40, 0xC0))
    swatches.last.fill("#00ffff")
    assert studio.text.endswith('fill("#2040c0")\nlet other = color::hsl(h: 0.5, s: 1, l: 0.5, a: 0.5)')


def test_the_curve_editor_rewrites_a_plain_curve_and_plots_an_extended_one(open_studio):
    studio = open_studio('let c = fcurve("M0 C0.2,0 0.8,1 1,1")\nlet stairs = fcurve("M0 (h1 m1)[3] h1")\nshow(c(9))')
    page = studio.page
    studio.panel("Output")
    page.mouse.click(*studio.place_of("C0.2"))

    def centre(name):
        box = studio.button(name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    (left, bottom), (right, top) = centre("Key at 0, 0"), centre("Key at 1, 1")
    studio.drag(centre("Handle at 0.2, 0"), (right - left) * 0.3, 0)
    expect(studio.editor).to_contain_text('"M0 C0.5,0 0.8,1 1,1"')
    studio.drag((right, top), 0, (bottom - top) / 2)
    expect(studio.editor).to_contain_text('"M0 C0.5,0 0.8,0.5 1,0.5"')
    expect(studio.output).to_have_text("0.5")
    studio.button("Key at 1, 0.5").press("ArrowUp")
    expect(studio.output).to_have_text("0.51")
    assert ks.FCurve(re.search('"(.*)"', studio.text)[1])(1) == pytest.approx(0.51)

    page.mouse.click(*studio.place_of("h1 m1"))
    expect(page.locator(".curve-editor circle")).to_have_count(0)
    expect(page.locator(".curve-editor .grid")).to_contain_text("4s")
    page.mouse.click(*studio.place_of("show"))
    expect(page.locator(".curve-editor")).to_have_count(0)


NUDGES = [
    ("for i in -10..10 { }", "10", "ArrowUp", "for i in -9..10 { }"),
    ("fn f() { return -1 }", "1", "Shift+ArrowUp", "fn f() { return 9 }"),
    ("let a = x-5", "5", "Shift+ArrowDown", "let a = x+5"),
    ("let b = 1e-3", "3", "ArrowUp", "let b = 2e-3"),
    ("let c = 0xff", "ff", "ArrowDown", "let c = 0xfe"),
    ("let d = 1_000", "000", "ArrowUp", "let d = 1_001"),
    ("let g = 1-3 ** 2", "3", "Shift+ArrowDown", "let g = 1-(-7) ** 2"),
    ('let e = fcurve("l5-1")', "1", "ArrowUp", 'let e = fcurve("l5+0")'),
]


def test_editing_gestures_leave_valid_text(open_studio):
    lines = ["let x = 2", *(before for before, *_ in NUDGES), 'draw fill("transparent") draw::circle(color: "red")']
    studio = open_studio("\n".join([*lines, 'let g = fcurve("M0 L{k},1", constants: {k: x * 4})\n']))
    page = studio.page
    for before, digits, key, _ in NUDGES:
        page.mouse.click(*studio.place_of(before, before.index(digits)))
        page.keyboard.press(f"Alt+{key}")
    assert studio.text.splitlines()[1 : len(NUDGES) + 1] == [after for *_, after in NUDGES]

    page.mouse.click(*studio.place_of("M0 L"))
    expect(page.locator(".curve-editor:not(.stale) .grid")).to_contain_text("8s")

    swatches = page.get_by_label("Pick a colour")
    swatches.first.fill("#2040c0")
    expect(studio.editor).to_contain_text('fill("#2040c0")')
    swatches.first.press("ControlOrMeta+z")
    expect(studio.editor).to_contain_text('fill("transparent")')
    swatches.last.evaluate(PICK_AND_ESCAPE)
    expect(studio.editor).to_contain_text('color: "red"')

    studio.append("let h = ")
    page.keyboard.type("true")
    expect(page.get_by_role("option", selected=True)).to_have_text("true")
    page.wait_for_timeout(100)  # The editor ignores Enter for a moment after the list opens.
    page.keyboard.press("Enter")
    assert studio.text.endswith("let h = true\n")
    page.keyboard.type('draw fill("toma')
    expect(page.get_by_role("option", selected=True)).to_have_text("tomato")


PICK_AND_ESCAPE = """(swatch) => {
    for (const value of ["#00ff00", swatch.value]) {
        swatch.value = value;
        swatch.dispatchEvent(new Event("input"));
    }
}"""
