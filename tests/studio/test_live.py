"""Edits, in the page and elsewhere, while the piece stays on the stage."""

from PIL import Image
from playwright.sync_api import expect

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)

MOVING = """canvas { fps: 10, duration: 20 }
state count = 0
state far = false
next count = count + 1
after(0.5, fn () { animate(ease::linear(10), fn () { next far = true }) })
show("\\(count) \\(round(animatable(far ? 100 : 0)))")
draw fill("#ff0000")
"""


def test_an_edit_keeps_time_state_and_animations_and_a_broken_one_the_picture(open_studio):
    studio = open_studio(MOVING)
    studio.pause()
    studio.panel("Output")
    studio.scrub_to(30)
    expect(studio.output).to_have_text("30 25")

    studio.replace("#ff0000", "#00ff00")
    studio.wait_for_color(GREEN)
    studio.replace("count + 1", "count + 1000")
    studio.append("show(1)")
    expect(studio.output).to_have_text("30 25\n1")
    assert studio.frame == 30

    for broken, message in [("\nshow(", "Line 9"), ("[1][5])", "Line 9")]:
        studio.append(broken)
        expect(studio.page.locator(".problem")).to_contain_text(message)
        expect(studio.page.locator(".cm-lintRange-error, .cm-lintPoint-error")).not_to_have_count(0)
        assert studio.color() == GREEN
    studio.button("Next frame").click()
    expect(studio.output).to_have_text("1030 26\n1")


def test_an_error_in_a_later_frame_stops_there_and_play_goes_on_once_it_is_mended(open_studio):
    studio = open_studio("canvas { fps: 10, duration: 60 }\nshow(1 / (3 - $FRAME_INDEX))\ndraw fill(red)")
    expect(studio.page.locator(".problem")).to_contain_text("at 0:00.30")
    studio.until(lambda: studio.frame == 2)
    assert studio.color() == RED
    studio.replace("3 -", "3 +")
    studio.until(lambda: studio.frame > 4)
    expect(studio.page.locator(".problem")).to_have_count(0)


def test_changes_to_the_file_its_imports_and_its_assets_are_picked_up(open_studio, tmp_path):
    (tmp_path / "parts.kine").write_text('let paint = "#ff0000"')
    studio = open_studio('import "parts.kine" as parts\ndraw fill(parts::paint)')
    studio.wait_for_color(RED)
    (tmp_path / "parts.kine").write_text('let paint = "#00ff00"')
    studio.wait_for_color(GREEN)

    studio.script.write_text('draw image("art/tile.png")')
    expect(studio.editor).to_have_text('draw image("art/tile.png")')
    expect(studio.page.locator(".problem")).to_contain_text("no file")
    (tmp_path / "art").mkdir()
    for color in (BLUE, RED):
        Image.new("RGB", (4, 4), color).save(tmp_path / "art" / "tile.png")
        studio.wait_for_color(color)
    expect(studio.page.get_by_text("Saved")).to_be_visible()


def test_an_endless_loop_freezes_nothing(open_studio):
    studio = open_studio("draw fill(red)\n")
    studio.wait_for_color(RED)
    studio.append("while true { }")
    expect(studio.page.locator(".problem")).to_contain_text("while")
    studio.replace("while true { }", "draw fill(blue)")
    studio.wait_for_color(BLUE)


def test_nor_does_one_that_no_limit_ends(open_studio):
    studio = open_studio("draw fill(red)\n", "--max-loop", str(10**15), "--max-steps", str(10**15))
    studio.wait_for_color(RED)
    [worker] = studio.server.workers()
    idle = worker.cpu_times().user
    studio.append("while true { }")
    studio.until(lambda: worker.cpu_times().user > idle + 0.3)
    studio.append(" // still typing")
    studio.page.keyboard.press("ControlOrMeta+s")
    studio.until(lambda: studio.script.read_text().endswith("still typing"))
    studio.replace("while true { }", "draw fill(blue)")
    studio.wait_for_color(BLUE)
