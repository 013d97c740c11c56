"""The page shows what the worker has done, and no long piece of work keeps the user waiting."""

from playwright.sync_api import expect

RED, BLUE = (255, 0, 0), (0, 0, 255)

SLOW_TRAILS = """canvas { width: 320, height: 180, fps: 100, duration: 3600, keep: true }
prop count = 0
count += 1
for i in 0..300 { let text = "\\(i) \\(count)" }
draw::rect(0, 0, 160, 180, color: red)
"""


def test_a_long_seek_shows_its_progress_and_a_resize_does_not_replay(open_studio):
    studio = open_studio(SLOW_TRAILS)
    page, status = studio.page, studio.page.locator(".stage-status")
    studio.wait_for_picture()
    page.get_by_role("slider", name="Time").press("End")
    expect(status).to_contain_text("Seeking to 59:59.99")
    studio.replace("red", "blue")
    studio.wait_for_color(BLUE, x=0.25)
    studio.until(lambda: 1000 < int(page.locator(".time .frame").text_content().split()[1]) < 300_000)
    studio.button("Stop here").click()
    stopped = studio.settled_frame()
    assert stopped < 300_000
    studio.button("Replay").click()
    assert studio.settled_frame() == stopped

    width = studio.stage.get_attribute("width")
    page.set_viewport_size({"width": 1900, "height": 1200})
    expect(status).to_contain_text("scaled from its earlier size")
    assert (studio.settled_frame(), studio.stage.get_attribute("width")) == (stopped, width)
    studio.button("Go to start").click()
    expect(studio.stage).not_to_have_attribute("width", width)
    expect(status).to_be_empty()


RUNAWAY = """canvas { fps: 10, duration: 600 }
param paint = "#ff0000"
draw fill(paint)
"""
LOOP = 'while $FRAME_INDEX == 0 { let text = "\\(paint)" }'


def test_a_runaway_frame_is_reported_and_gives_way_to_an_edit_even_in_a_new_worker(open_studio):
    studio = open_studio(RUNAWAY, "--max-loop", str(10**15), "--max-steps", str(10**15))
    page, status = studio.page, studio.page.locator(".stage-status")
    studio.until(lambda: studio.frame > 2)
    studio.append(LOOP)
    studio.button("Go to start").click()
    expect(status).to_contain_text("Waiting for the script")
    studio.button("Pause").click()
    expect(studio.button("Play")).to_be_visible()
    page.get_by_label("paint", exact=True).fill("#0000ff")

    [first] = studio.server.workers()
    first.kill()
    [second] = studio.until(lambda: [worker for worker in studio.server.workers() if worker != first])
    studio.replace(LOOP, "// mended")
    studio.wait_for_color(BLUE)
    assert studio.settled_frame() == 0

    studio.replace("// mended", LOOP)
    expect(status).to_contain_text("Waiting for the script")
    studio.replace(LOOP, "draw fill(red)")
    studio.wait_for_color(RED)
    assert studio.server.workers() == [second]


FAILING = """canvas { fps: 240, duration: 1, keep: true }
state count = 0
next count = count + 1
for i in 0..250 { state spare = i }
draw::circle(x: count, radius: 900, opacity: 0.1)
show(count)
if count == 32 { show([][0]) }
"""


def test_the_panels_and_the_time_agree_with_the_picture_up_to_an_error(open_studio):
    studio = open_studio(FAILING)
    page, track = studio.page, studio.page.get_by_role("slider", name="Time")
    expect(page.locator(".problem")).to_contain_text("Line 7")
    expect(studio.panel("Output").locator("pre")).to_have_text([str(count) for count in reversed(range(32))])
    state = studio.panel("State")
    expect(state.get_by_role("row").first).to_have_text("state count31")
    expect(state).to_contain_text("and 51 more")
    for key in ("ArrowRight", "End"):
        track.press(key)
        assert studio.settled_frame() == 31
        expect(page.locator(".time")).to_contain_text("frame 31")

    studio.button("Reset state").click()
    expect(studio.panel("Output").locator("pre")).to_have_text(["0"])
