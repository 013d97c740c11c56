"""A film in the studio: its timeline, its narration, presenting it, and exporting its tracks."""

from playwright.sync_api import expect

import kinescript as ks

FILM = """canvas { width: 320, height: 180, fps: 20 }
let rest = 0.5
scene("First") {
    state x = 20.0
    draw fill(red)
    draw::circle(x, 20, 10)
    timeline {
        play { next x = 200 }
        wait(1)
        pause(0.5)
        wait(rest)
    }
}
scene("Second") {
    draw fill(blue)
    timeline {
        mark("Middle")
        pause(0.5)
        say("Good evening")
    }
}"""


def beat(studio, title):
    return studio.page.locator(f'.beat[title^="{title}"]')


def stretch(studio, title, share):
    """Drags the end of a beat by a share of its length."""
    box = beat(studio, title).bounding_box()
    studio.drag((box["x"] + box["width"] - 4, box["y"] + 8), share * box["width"], 0)


def frames_played(studio, wraps):
    frames = [studio.frame]
    studio.until(lambda: frames.append(studio.frame) or sum(map(int.__gt__, frames, frames[1:])) >= wraps)
    return frames


def test_a_film_is_edited_on_its_timeline_narrated_presented_and_exported(open_studio):
    studio = open_studio(FILM, permissions=["microphone"])
    page = studio.page
    studio.pause()

    beat(studio, "Second").click()
    studio.wait_for_color((0, 0, 255))
    assert (studio.settled_frame(), studio.cursor_line) == (60, 'scene("Second") {')
    beat(studio, "play x").click()
    assert (studio.settled_frame(), studio.cursor_line) == (0, "play { next x = 200 }")
    page.keyboard.press("]")
    assert studio.settled_frame() == 60
    expect(beat(studio, "wait (0.5 s")).to_have_attribute(
        "title", "wait (0.5 s, line 11)\nIts length is computed: rest"
    )

    # A drag rewrites a number, or writes one that was left out, and is one step to undo.
    stretch(studio, "wait (1 s", 0.5)
    beat(studio, "wait (1.5 s").wait_for()
    stretch(studio, "play x", -0.5)
    beat(studio, "play x (0.5 s").wait_for()
    assert studio.text == FILM.replace("wait(1)", "wait(1.5)").replace("play {", "play(0.5) {")
    page.keyboard.press("ControlOrMeta+z")
    assert studio.text == FILM.replace("wait(1)", "wait(1.5)")
    page.keyboard.press("ControlOrMeta+z")
    assert studio.text == FILM
    beat(studio, "wait (1 s").wait_for()

    whole = beat(studio, "Second").bounding_box()["width"]
    beat(studio, "Second").dblclick(position={"x": 10, "y": 10})
    studio.until(lambda: beat(studio, "Second").bounding_box()["width"] > 2 * whole)
    page.keyboard.press("0")
    expect(studio.button("Zoom out")).to_be_disabled()

    studio.button("Repeat Second").click()
    studio.button("Play").click()
    assert min(frames_played(studio, wraps=1)) >= 60
    track = page.get_by_role("slider", name="Time")
    box, frames = track.bounding_box(), int(track.get_attribute("aria-valuemax")) + 1
    page.keyboard.down("Shift")
    studio.drag((box["x"] + box["width"] * 10 / frames, box["y"] + 10), box["width"] * 10 / frames, 0)
    page.keyboard.up("Shift")
    studio.settled_frame()
    assert set(frames_played(studio, wraps=2)) <= set(range(10, 24))  # The readout may run on until the next clock.
    studio.button("Repeat the whole piece").click()
    studio.pause()

    # A second take moves the first aside.
    studio.panel("Narration").get_by_role("button", name="Record…").click()
    for takes in (1, 2):
        studio.button("Record").click()
        page.get_by_role("meter").wait_for()
        page.wait_for_timeout(400)
        studio.button("Stop and save").click() if takes == 1 else page.keyboard.press("Escape")
        studio.until(lambda: len([*studio.folder.glob("narration/**/*.webm")]) == takes)  # noqa: B023
    assert len([*studio.folder.glob("narration/earlier/good-evening-*.webm")]) == 1
    page.locator(".say-beat.recorded").wait_for()
    (clip,) = ks.load(studio.script).play(pixels=False).mix.clips
    assert clip.start == 3.5 and clip.length > 0.1

    page.keyboard.press("Home")
    studio.button("Present").click()
    for key, frame in (("Space", 49), ("PageDown", 69), ("ArrowLeft", 49)):
        page.keyboard.press(key)
        studio.until(lambda: studio.frame == frame and studio.button("Play").count())  # noqa: B023
        assert studio.settled_frame() == frame
    page.keyboard.press("f")

    studio.button("Export…").click()
    formats = page.get_by_role("radiogroup").locator("label").all_text_contents()
    assert {"MP4", "WAV", "SRT", "WebVTT", "HTML", "Site"} <= set(formats)
    page.get_by_role("radio", name="SRT").check()
    studio.button("Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Saved")
    assert "Good evening" in (studio.folder / "piece.srt").read_text()

    expect(page.locator(".scene-beat img")).to_have_count(2)
    assert len(set(page.locator(".scene-beat img").evaluate_all("all => all.map((each) => each.src)"))) == 2
