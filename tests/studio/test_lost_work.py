"""No slip of the hand loses a file, a take or input, and an export holds what the dialog says."""

import re

import av
import numpy as np
from PIL import Image
from playwright.sync_api import expect

import kinescript as ks
from kinescript.runtime.input.recording import read_recording

RED, BLUE = (255, 0, 0), (0, 0, 255)


def test_the_export_dialog_never_acts_on_a_stray_press(open_studio):
    studio = open_studio("canvas { width: 405, height: 36, fps: 60, duration: 0.3 }\ndraw fill(oops)")
    page, dialog = studio.page, studio.page.get_by_role("dialog", name="Export")
    question, video = page.get_by_role("dialog", name="piece.mp4 exists already"), studio.folder / "piece.mp4"
    video.write_text("earlier")

    expect(page.locator(".problem")).to_contain_text("oops")
    page.keyboard.press("ControlOrMeta+e")
    expect(page.locator(".toast")).to_contain_text("nothing to export")
    studio.replace("oops", "srgb($TIME_SEC, 0, 0)")
    studio.wait_for_picture()
    expect(dialog).to_have_count(0)

    page.keyboard.press("ControlOrMeta+e")
    page.get_by_label("Length").fill("")
    page.keyboard.type("0.5")
    studio.wait_for_wrap()
    studio.double_click(studio.button("Export"))
    expect(question.get_by_role("button", name="Keep it")).to_be_focused()
    assert page.locator("button.danger:hover").count() == 0
    page.keyboard.press("Enter")
    expect(studio.button("Export")).to_be_focused()
    assert video.read_text() == "earlier"

    page.get_by_role("radio", name="GIF").check()
    expect(dialog).to_contain_text("at 50 frames a second")
    expect(page.get_by_label("Size").get_by_role("option").first).to_have_text("202 × 18")
    page.get_by_label("Name").fill("clip.mp4")
    studio.double_click(studio.button("Export"))
    expect(studio.button("Export")).to_be_focused()
    (studio.folder / "clip.mp4").write_text("appeared")
    expect(dialog).to_contain_text("clip.mp4 was written by something else")
    assert (studio.folder / "clip.mp4").read_text() == "appeared"
    with av.open(studio.folder / "clip-2.mp4") as export:
        assert export.streams.video[0].frames == 30


TAKE = """canvas { width: 64, height: 36, fps: 20 }
state clicks = 0
draw fill(clicks == 0 ? blue : red)
draw clickHandler(fn () { next clicks = clicks + 1 })
"""


def test_a_take_keeps_its_length_and_is_never_dropped_unasked(open_studio, tmp_path):
    (tmp_path / "empty.jsonl").write_text('{"version": 1}\n')
    (tmp_path / "piece.jsonl").write_text("earlier")
    studio = open_studio(TAKE)
    page, panel = studio.page, studio.panel("Input")
    studio.wait_for_picture()
    studio.button("Record").click()
    studio.button("Stop").wait_for()
    page.mouse.click(*studio.point(0.5, 0.5))
    studio.wait_for_color(RED)
    clicked = studio.frame
    studio.until(lambda: studio.frame > clicked + 30)
    studio.pause()
    stopped = studio.settled_frame()
    page.keyboard.press("Home")
    expect(panel).to_contain_text("It is not saved")
    studio.settled_frame()
    take = panel.locator("p").inner_text()
    page.mouse.click(*studio.point(0.5, 0.5))
    frames = int(page.get_by_role("slider", name="Time").get_attribute("aria-valuemax")) + 1
    assert stopped <= frames < stopped + 20  # The pointer's last event may need a later frame.

    studio.button("Discard").click()
    studio.button("Keep it").click()
    page.get_by_label("Replay a saved recording").select_option("empty.jsonl")
    studio.button("Discard and replay empty.jsonl").click()
    expect(page.locator(".toast")).to_contain_text("no input to replay")
    studio.double_click(studio.button("Save recording"))
    studio.button("Keep it").click()
    expect(panel.locator("p")).to_have_text(take)

    assert "piece-unsaved.jsonl" in studio.server.stop()
    assert (tmp_path / "piece.jsonl").read_text() == "earlier"
    rescued = tmp_path / "piece-unsaved.jsonl"
    types = [event["type"] for event in read_recording(rescued)]
    assert (types.count("down"), types[-1]) == (1, "end")
    assert ks.compile(TAKE).play(events=rescued).settings.duration == frames / 20


KEYS = """canvas { width: 64, height: 36, fps: 20 }
prop typed = ""
on_input_key_down { typed += input::keyboard::event::get_code() }
draw fill(input::keyboard::state::is_key_down("a") ? red : blue)
show(typed)
"""


def test_only_a_press_on_the_stage_replaces_earlier_input_and_it_leaves_no_key_held(open_studio):
    studio = open_studio(KEYS)
    page = studio.page
    studio.wait_for_color(BLUE)
    studio.panel("Output")
    page.keyboard.down("a")
    studio.wait_for_color(RED)
    held = studio.frame + 4
    studio.until(lambda: studio.frame > held + 6)
    page.keyboard.up("a")
    page.keyboard.press("b")
    expect(studio.output).to_have_text("KeyAKeyB")
    studio.button("Loop").click()
    expect(page.locator(".toast")).to_contain_text("loops once it has a duration")
    studio.pause()
    end = studio.settled_frame()

    studio.scrub_to(held)
    studio.button("Next frame").click()
    page.keyboard.press("Shift")
    page.keyboard.press("ArrowRight")
    assert studio.settled_frame() == held + 2
    studio.scrub_to(end)
    expect(studio.output).to_have_text("KeyAKeyB")

    studio.scrub_to(held)
    studio.wait_for_color(RED)
    page.mouse.click(*studio.point(0.5, 0.5))
    studio.until(lambda: studio.frame > end + 2)
    assert (studio.color(), studio.output.text_content()) == (BLUE, "KeyA")


SUMMING = """canvas { width: 64, height: 36, fps: 10, duration: 10 }
param speed = 1 in 0..4
prop sum = 0
sum += speed
draw fill(srgb(sum / 255, random(), 0))
"""


def test_the_stage_says_when_an_export_would_differ_and_a_replay_mends_that(open_studio):
    studio = open_studio(SUMMING)
    page, dialog = studio.page, studio.page.get_by_role("dialog")
    studio.pause()
    studio.scrub_to(49)
    studio.until(lambda: studio.color()[0] == 50)
    page.get_by_role("slider", name="speed").fill("3")
    expect(page.locator(".stage")).to_contain_text("an export may differ")
    studio.button("Export…").click()
    page.get_by_role("radio", name="PNG").check()
    dialog.get_by_role("button", name="Replay").click()
    studio.until(lambda: studio.color()[0] == 150)
    expect(page.get_by_text("an export may differ")).to_have_count(0)
    studio.button("Export").click()
    expect(dialog).to_contain_text("Saved")
    assert np.array_equal(Image.open(studio.folder / "piece.png").convert("RGB").getpixel((32, 18)), studio.color())

    studio.button("Close").click()
    studio.button("Go to start").click()
    studio.settled_frame()
    # The old call of `random` keeps an identity that a fresh compile would give to the new one.
    studio.replace("prop sum", "show(random())\nprop sum")
    studio.button("Replay").click()
    expected = ks.compile(studio.text).play(params={"speed": 3}).step().pixels[18, 32, :3]
    studio.wait_for_color(tuple(expected))


def test_the_header_tells_the_truth_about_the_file_and_there_is_a_way_back_to_it(open_studio):
    studio = open_studio("show(1)")
    page, saved = studio.page, studio.page.get_by_text("Saved", exact=True)
    studio.editor.press("ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.reload()
    studio.button("Revert").click()
    expect(studio.editor).to_have_text("show(1)")
    expect(saved).to_be_visible()

    studio.script.write_bytes(b'show("caf\xe9")')
    expect(page.get_by_role("alert")).to_contain_text("not UTF-8")
    expect(saved).to_be_hidden()
    page.keyboard.press("ControlOrMeta+s")
    studio.button("Replace it").click()
    expect(saved).to_be_visible()
    assert studio.script.read_text() == "show(1)"

    studio.append("!")
    studio.script.write_text("show(2)")
    expect(page.get_by_role("alert")).to_contain_text("unsaved edits")
    page.keyboard.press("Backspace")
    expect(page).to_have_title(re.compile("^•"))
    studio.button("Use the file").click()
    expect(studio.editor).to_have_text("show(2)")
    page.keyboard.press("ControlOrMeta+z")
    expect(studio.editor).to_have_text("show(1)")
    page.locator("body").dispatch_event("keydown", {"key": "ы", "code": "KeyS", "ctrlKey": True})  # A Russian layout.
    expect(saved).to_be_visible()
