"""The picture, the input that goes to it, and the panels."""

import numpy as np
from playwright.sync_api import expect

import kinescript as ks

LISTENING = """canvas { width: 400, height: 200, duration: 600 }
prop x = 0.0
prop y = 0.0
prop button = ""
prop keys = ""
prop scrolled = 0.0
on_input_pointer_move {
    x = input::pointer::event::get_x()
    y = input::pointer::event::get_y()
}
on_input_pointer_down { button = input::pointer::event::get_button() }
on_input_key_down { keys = keys + input::keyboard::event::get_code() }
on_input_scroll { scrolled += input::scroll::event::get_delta_y() }
let held = input::keyboard::state::is_key_down("a")
show("\\(round(x / 10)) \\(round(y / 10)) \\(button) \\(keys) \\(held) \\(scrolled)")
"""


def test_pointer_keys_and_scroll_go_to_the_script(open_studio):
    studio = open_studio(LISTENING)
    page = studio.page
    studio.wait_for_picture()
    studio.panel("Output")
    page.mouse.click(*studio.point(0.25, 0.75), button="right")
    page.keyboard.press("Space")
    page.keyboard.down("a")
    page.mouse.wheel(0, 120)
    expect(studio.output).to_have_text("10 15 secondary SpaceKeyA true 120")
    page.keyboard.press("Escape")
    expect(studio.output).to_contain_text("false")
    page.keyboard.press("Space")
    expect(studio.button("Play")).to_be_visible()


def test_the_stage_has_the_exports_pixels_at_the_screens_density_and_fills_the_screen(open_studio):
    script = "canvas { width: 320, height: 180, fps: 10 }\ndraw::circle(x: 50 + 30 * $TIME_SEC, y: 60, radius: 30)"
    studio = open_studio(script, device_scale_factor=2, viewport={"width": 960, "height": 540})
    studio.pause()
    assert studio.pixels().shape[1] == round(2 * studio.stage.bounding_box()["width"])
    studio.scrub_to(20)
    studio.page.keyboard.press("f")
    expect(studio.editor).to_be_hidden()
    assert studio.page.evaluate("document.fullscreenElement !== null")
    expect(studio.stage).to_have_attribute("width", "1920")
    studio.page.keyboard.press("ArrowRight")
    expect(studio.stage).to_have_attribute("data-frame", "21")
    assert np.array_equal(studio.pixels(), ks.compile(script).play(scale=6).seek(21).pixels)
    studio.page.keyboard.press("f")
    expect(studio.editor).to_be_visible()


PANELS = """canvas { duration: 600 }
param size = 10 in 0..100
param paint = "#ff0000"
param bold = false
param title = "hi"
state clicks = 0
draw fill(paint)
draw clickHandler(fn () { next clicks = clicks + 1 })
show("\\(size) \\(bold) \\(title)")
"""


def test_the_panels(open_studio):
    studio = open_studio(PANELS, "--set", "size=20")
    page = studio.page
    expect(page.get_by_role("slider", name="size")).to_have_value("20")
    page.get_by_role("slider", name="size").fill("64")
    page.get_by_label("paint", exact=True).fill("#0000ff")
    page.get_by_role("switch", name="bold").check()
    page.get_by_role("textbox", name="title").fill("<img src=x>")
    studio.wait_for_color((0, 0, 255))
    studio.panel("Output")
    expect(studio.output).to_have_text("64 true <img src=x>")
    assert studio.text == PANELS

    studio.panel("Params")
    studio.button("Reset paint").click()
    studio.wait_for_color((255, 0, 0))

    state = studio.panel("State")
    page.mouse.dblclick(*studio.point(0.5, 0.5))
    expect(state.get_by_role("row")).to_have_text("state clicks2")
    studio.button("Reset state").click()
    expect(state.get_by_role("row")).to_have_text("state clicks0")
    expect(page.locator(".frame-time")).to_contain_text(" ms")


NO_BYTE_STREAMS = """
const { getReader } = ReadableStream.prototype;
ReadableStream.prototype.getReader = function (options) {
    if (options) throw new TypeError("not a byte stream");
    return getReader.call(this);
};
"""


def test_themes_in_a_narrow_window_of_a_browser_without_byte_streams(open_studio):
    narrow = {"width": 390, "height": 800}
    studio = open_studio(PANELS, color_scheme="dark", viewport=narrow, init_script=NO_BYTE_STREAMS)
    studio.wait_for_color((255, 0, 0), 0.99, 0.99)
    root = studio.page.locator("html")
    expect(root).to_have_css("background-color", "rgb(23, 24, 29)")
    studio.button("Switch between light and dark").press("Enter")
    expect(root).to_have_css("background-color", "rgb(255, 255, 255)")
    for part in (studio.stage, studio.button("Pause"), studio.button("Export…"), studio.button("Full screen")):
        expect(part).to_be_in_viewport(ratio=1)


KINDS = """param speed = 1 in 0.5..3
param a_rather_long_name = 123456.789
param side = #left
param points = [{x: 1, paint: red}]
show("\\(speed) \\(side) \\(points[0].x)")
draw fill(input::pointer::state::is_button_down("primary") ? blue : points[0].paint)
"""


def test_every_kind_of_param_has_a_control_and_full_screen_passes_every_click(open_studio):
    studio = open_studio(KINDS, "--set", "side=up", viewport={"width": 1280, "height": 720})
    page = studio.page

    def enter(label, text):
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")

    expect(page.get_by_label("side", exact=True)).to_have_value("#up")
    enter("Value of speed", "7")
    expect(page.get_by_role("alert")).to_have_text("It must be from 0.5 to 3, not 7.0")
    expect(page.get_by_label("Value of speed")).to_have_value("1")
    for part in (page.get_by_text("a_rather_long_name", exact=True).last, page.locator("#param-a_rather_long_name")):
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")
    enter("Value of speed", "1.5")
    enter("side", "#right")
    enter("points", '[{x: 2, paint: "#00ff00"}]')
    expect(page.get_by_role("alert")).to_have_count(0)
    studio.panel("Output")
    expect(studio.output).to_have_text("1.5 #right 2")
    expect(studio.panel("State").get_by_role("button", name="Reset state")).to_be_visible()

    studio.button("Full screen").click()
    expect(studio.stage).to_have_attribute("width", "1280")
    page.mouse.move(640, 100)
    page.mouse.move(640, 660)
    page.mouse.down()
    studio.wait_for_color((0, 0, 255))
    page.mouse.up()
    page.mouse.move(640, 719)
    page.mouse.move(640, 660, steps=8)
    expect(page.locator(".timeline")).to_have_css("opacity", "1")
