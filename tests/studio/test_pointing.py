"""Selecting and dragging on the stage, the outline, imported files, dropped files and the start page."""

import io

from PIL import Image
from playwright.sync_api import expect
from studio.driver import Studio

SCRIPT = """canvas { width: 400, height: 200, duration: 9 }
import "parts.kine" as parts
import "std/theme" as theme
draw::rect(20, 20, 60, 40, color: red) // 🙂
draw at(100, 100, 200, 100) { transform::scale(2)  draw::circle(radius: 10.0, color: blue) }
for i in 0..3 { draw::circle(250 + 40 * i, 30, 8, color: theme::ink()) }
draw parts::badge()"""
PARTS = 'drawable badge() { draw::rect(340, 150, 40, 30, color: "lime") }'

DROP = """async (target, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const { x, y, width, height } = target.getBoundingClientRect();
    const at = { clientX: x + width / 2, clientY: y + height / 2 };
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true, ...at }));
}"""


def png(color):
    content = io.BytesIO()
    Image.new("RGB", (8, 4), color).save(content, "PNG")
    return content.getvalue()


def test_a_script_from_the_start_page_is_edited_by_pointing_and_dropping(browser, tmp_path):
    script, parts = tmp_path / "piece.kine", tmp_path / "parts.kine"
    script.write_text(SCRIPT, "utf-8")
    parts.write_text(PARTS)
    with Studio(browser, script, from_start_page=True) as studio:
        studio.wait_for_picture()
        drag_shapes(studio)
        use_the_outline_and_the_cursor(studio)
        edit_imports(studio, parts)
        drop_files(studio)
        choose_between_pointing_and_playing(studio)


def at(studio, x, y):
    return studio.point(x / 400, y / 200)


def drag(studio, start, end, expected):
    """Drags between two points of the canvas, waits for the stage to run the expected text, and undoes it."""
    (x, y), (to_x, to_y), before = at(studio, *start), at(studio, *end), studio.text
    studio.drag((x, y), to_x - x, to_y - y)
    studio.until(lambda: studio.text != before)
    assert studio.text == before.replace(*expected)
    studio.page.keyboard.press("ControlOrMeta+z")
    assert studio.text == before
    studio.page.keyboard.press("Escape")
    expect(studio.page.locator(".selected-box")).to_have_count(0)


def select(studio, x, y):
    studio.page.mouse.click(*at(studio, x, y))
    studio.page.locator(".selected-box").wait_for()


def drag_shapes(studio):
    drag(studio, (50, 40), (63, 70), ("20, 20, 60", "33, 50, 60"))
    assert studio.button("Play").is_visible() and studio.cursor_line.startswith("draw::rect(20")
    drag(studio, (50, 40), (201, 70), ("20, 20, 60", "170, 50, 60"))  # Its middle snaps to the canvas's.
    select(studio, 50, 40)
    drag(studio, (20, 20), (8, 11), ("20, 20, 60, 40", "8, 11, 72, 49"))
    # Under a scale, the numbers move half as far. A position that was left out is written in.
    drag(studio, (100, 100), (140, 130), ("blue)", "blue, x: 20, y: 15)"))
    select(studio, 100, 100)
    drag(studio, (120, 100), (130, 100), ("10.0", "15.0"))

    drag(studio, (290, 30), (310, 135), ("i, 30,", "i, 135,"))
    select(studio, 290, 30)
    studio.page.get_by_role("button", name="x is computed: 250 + 40 * i").click()
    assert studio.page.evaluate("getSelection().toString()") == "250 + 40 * i"


def use_the_outline_and_the_cursor(studio):
    expect(studio.page.locator(".cursor-box")).to_have_count(3)
    studio.page.mouse.click(*studio.place_of("draw at(", 6))
    expect(studio.page.locator(".cursor-box")).to_have_count(1)
    rows = studio.panel("Outline").get_by_role("treeitem")
    names = ["draw::rect", "at", "draw::circle", *["draw::circle"] * 3, "parts::badge", "draw::rect"]
    expect(rows.locator("b")).to_have_text(names)
    assert rows.evaluate_all("all => all.map((row) => row.ariaLevel).join('')") == "11211112"
    rows.last.click()
    expect(rows.last).to_have_attribute("aria-selected", "true")


def edit_imports(studio, parts):
    assert studio.text == PARTS
    studio.replace("lime", "blue")
    studio.wait_for_color((0, 0, 255), 0.9, 0.8)
    assert parts.read_text() == PARTS
    studio.page.reload()  # The unsaved text outlives the page.
    studio.page.get_by_role("button", name="std/theme.kine").click()
    kit = studio.text
    studio.page.keyboard.type("x")
    assert studio.text == kit and "fn ink" in kit
    studio.page.keyboard.press("ControlOrMeta+s")
    studio.until(lambda: parts.read_text() == PARTS.replace("lime", "blue"))


def drop_files(studio):
    name = 'a "b" é.png'
    (studio.folder / name).write_bytes(png("white"))
    studio.stage.evaluate(DROP, [name, list(png("yellow"))])
    studio.wait_for_color((255, 255, 0), 0.6, 0.6)
    assert studio.text == SCRIPT + '\ndraw at(100, 50, 200, 100, image("a \\"b\\" é-2.png", fit: "contain"))'
    assert (studio.folder / name).read_bytes() == png("white")
    studio.stage.evaluate(DROP, ["run.sh", [1]])
    expect(studio.page.locator(".toast")).to_contain_text("run.sh is not an image")


def choose_between_pointing_and_playing(studio):
    studio.append("\nstate n = 0\ndraw clickHandler(fn () { next n += 1 })\nshow(n)")
    studio.panel("Output")
    studio.button("Point at the picture").click()
    select(studio, 50, 40)
    studio.page.keyboard.press("p")
    studio.page.mouse.click(*at(studio, 50, 40))
    expect(studio.output).to_have_text("1")
