"""Playing, scrubbing and sound; recording and exporting."""

import time
import wave

import av
import numpy as np
import pytest
from audio import synth
from PIL import Image
from playwright.sync_api import expect

import kinescript as ks
from kinescript.runtime.input.recording import read_recording

SUMMING = "canvas { fps: 20, duration: 1 }\nstate sum = 0\nnext sum = sum + $FRAME_INDEX\nshow(sum)"


def test_play_pause_step_scrub_and_loop(open_studio):
    studio = open_studio(SUMMING)
    page = studio.page
    studio.until(lambda: studio.frame > 10)
    studio.until(lambda: studio.frame < 10)
    studio.pause()
    studio.panel("Output")
    for frame in (15, 4):
        studio.scrub_to(frame)
        expect(studio.output).to_have_text(str(sum(range(frame))))
    for key, frame in [("ArrowRight", 5), ("End", 19), ("ArrowLeft", 18), ("Home", 0)]:
        page.keyboard.press(key)
        expect(studio.output).to_have_text(str(sum(range(frame))))
        assert studio.frame == frame

    page.keyboard.press("l")
    expect(studio.button("Loop")).to_have_attribute("aria-pressed", "false")
    studio.editor.press("ControlOrMeta+Enter")
    expect(studio.output).to_have_text(str(sum(range(19))))
    expect(studio.button("Play")).to_be_visible()
    assert (studio.frame, studio.text) == (19, SUMMING)

    track = page.get_by_role("slider", name="Time")
    track.press("Home")
    track.press("Space")
    box = track.bounding_box()
    studio.drag((box["x"] + 5, box["y"] + 5), box["width"], 0)
    assert studio.settled_frame() == 19


def test_slow_pictures_are_dropped_and_the_clock_stays_true(open_studio):
    heavy = "for i in 0..900 { draw::circle(x: $FRAME_INDEX % 900, y: 360, radius: 900, opacity: 0.001) }"
    studio = open_studio(f"canvas {{ fps: 240, duration: 60 }}\n{heavy}")
    studio.wait_for_picture()
    studio.until(lambda: int(studio.stage.get_attribute("data-frame")) > 0)
    painted = studio.stage.evaluate(
        """(canvas) => new Promise((done) => {
            const painted = [];
            const note = () => painted.push([performance.now() / 1000, +canvas.dataset.frame]);
            new MutationObserver(note).observe(canvas, { attributeFilter: ["data-frame"] });
            setTimeout(() => done(painted), 3000);
        })"""
    )
    (start, first), (end, last) = painted[0], painted[-1]
    assert len(painted) < (last - first) / 2
    assert (last - first) / 240 == pytest.approx(end - start, rel=0.3)


def test_a_script_too_slow_for_its_rate_holds_the_clock_back_and_skips_no_frame(open_studio):
    busy = 'for i in 0..5000 { let text = "\\(i) \\(count)" }'
    studio = open_studio(f"canvas {{ fps: 1000, duration: 60 }}\nprop count = 0\ncount += 1\n{busy}\nshow(count - 1)")
    studio.panel("Output")
    studio.until(lambda: studio.frame > 100)
    studio.pause()
    studio.until(lambda: studio.output.text_content() == str(studio.frame))


def test_a_still_picture_sends_nothing(open_studio):
    studio = open_studio("canvas { duration: 600 }\ndraw::circle()", init_script=COUNT_ARRIVALS)
    studio.until(lambda: studio.frame > 60)
    arrivals = studio.page.evaluate("arrivals")
    studio.until(lambda: studio.frame > 90)
    assert studio.page.evaluate("arrivals") == arrivals > 0


COUNT_ARRIVALS = """
window.arrivals = 0;
window.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address);
        this.addEventListener("message", () => arrivals++);
    }
};
new MutationObserver(() => arrivals++).observe(document, { subtree: true, attributeFilter: ["data-frame"] });
"""

NOTE_SOUND = """
window.sounds = [];
const { start, stop } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when, offset) {
    sounds.push((this.note = { offset, seconds: this.buffer.duration, playing: true }));
    start.call(this, when, offset);
};
AudioBufferSourceNode.prototype.stop = function () {
    this.note.playing = false;
    stop.call(this);
};
"""


def test_sound_plays_from_the_playhead_and_its_waveform_is_shown(open_studio, tmp_path):
    with wave.open(str(tmp_path / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        t = np.arange(20 * 8000) / 8000
        file.writeframes((30000 * np.sin(t * 2000) * (t >= 10)).astype("<i2").tobytes())
    studio = open_studio('canvas { fps: 10, audio: "tone.wav" }', init_script=NOTE_SOUND)
    studio.page.locator(".waveform").wait_for()
    for label in ("Mute", "Turn sound on") if studio.button("Turn sound on").count() else ("Turn sound on",):
        studio.page.keyboard.press("m")
        studio.button(label).wait_for()
    studio.page.keyboard.press("m")
    studio.pause()
    bars = studio.page.locator(".waveform").get_attribute("d").split("M")[1:]
    loud = [float(bar.partition("v")[2]) > 20 for bar in bars]
    assert loud.index(True) / len(loud) == pytest.approx(0.5, abs=0.01)

    studio.scrub_to(120)
    studio.page.evaluate("sounds.length = 0")
    studio.button("Play").click()
    first = studio.until(lambda: studio.page.evaluate("sounds[0]"))
    assert (first["offset"], first["seconds"]) == pytest.approx((12, 20), abs=0.25)
    studio.pause()
    assert not studio.page.evaluate("sounds.some((sound) => sound.playing)")


def test_a_film_plays_its_mix_and_the_sounds_of_its_timers(open_studio, tmp_path):
    synth.save(tmp_path / "tone.wav", synth.tone(440, 0.25))
    studio = open_studio(
        'timeline { wait(3) sound("tone.wav") } every(0.5) { sound("tone.wav") }', init_script=NOTE_SOUND
    )
    studio.page.locator(".waveform").wait_for()
    studio.pause()
    studio.button("Play").click()
    studio.until(lambda: {0.25, 3.25} <= {round(sound["seconds"], 2) for sound in studio.page.evaluate("sounds")})


COUNTER = """canvas { width: 64, height: 36, fps: 20, duration: 30 }
state clicks = 0
draw fill(clicks == 0 ? black : clicks == 1 ? red : blue)
draw clickHandler(fn () { next clicks = clicks + 1 })
"""


def record_a_click(studio):
    studio.button("Stop").wait_for()
    studio.page.mouse.click(*studio.point(0.5, 0.5))
    studio.wait_for_color((255, 0, 0))
    studio.button("Stop").click()
    expect(studio.page.get_by_text("Replaying a take")).to_be_visible()


def test_a_take_is_not_replaced_until_it_is_saved_or_given_up(open_studio):
    studio = open_studio(COUNTER)
    page = studio.page
    question, replaying = (
        page.get_by_role("dialog", name="This take is not saved"),
        page.get_by_text("Replaying a take"),
    )
    studio.wait_for_picture()
    studio.panel("Input")
    studio.button("Record").click()
    record_a_click(studio)
    take = replaying.inner_text()

    for ask in (studio.button("Record again").click, studio.button("Record input").click):
        ask()
        question.get_by_role("button", name="Keep it").click()
        expect(replaying).to_have_text(take)
    page.reload()
    studio.wait_for_picture()
    studio.button("Record again").click()
    question.get_by_role("button", name="Save recording").click()
    record_a_click(studio)
    assert [event["type"] for event in read_recording(studio.folder / "piece.jsonl")].count("down") == 1

    page.get_by_label("Replay a saved recording").select_option("piece.jsonl")
    question.get_by_role("button", name="Discard and replay piece.jsonl").click()
    expect(replaying).to_have_text(take.replace("not saved", "saved"))
    studio.button("Record again").click()
    studio.button("Stop").wait_for()
    expect(question).to_have_count(0)


def test_record_replay_scrub_save_and_export(open_studio):
    studio = open_studio(COUNTER)
    page, black, red, blue = studio.page, (0, 0, 0), (255, 0, 0), (0, 0, 255)
    studio.wait_for_picture()
    studio.panel("Input")
    studio.button("Record").click()
    studio.button("Stop").wait_for()
    for color in (red, blue):
        time.sleep(0.3)
        page.mouse.click(*studio.point(0.5, 0.5))
        studio.wait_for_color(color)
    studio.button("Stop").click()
    expect(page.get_by_text("Replaying a take")).to_be_visible()
    studio.button("Save recording").click()
    expect(page.get_by_text("Saved piece.jsonl")).to_be_visible()
    presses = [event for event in read_recording(studio.folder / "piece.jsonl") if event["type"] == "down"]
    assert [(event["x"], event["y"]) for event in presses] == [pytest.approx((32, 18), abs=0.2)] * 2
    frames = [0, *(int(event["t"] * 20) + 2 for event in presses)]

    studio.pause()
    studio.button("Discard").click()
    studio.scrub_to(frames[2])
    studio.wait_for_color(black)
    page.get_by_label("Replay a saved recording").select_option("piece.jsonl")
    studio.until(lambda: studio.frame == 0)
    for frame, color in [(frames[1], red), (0, black), (frames[2], blue)]:
        studio.scrub_to(frame)
        page.mouse.click(*studio.point(0.2, 0.2))  # A take is not disturbed.
        studio.wait_for_color(color)

    page.keyboard.press("ControlOrMeta+e")
    page.get_by_label("Length").fill(str((frames[2] + 1) / 20))
    studio.button("Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("Saved")
    with av.open(studio.folder / "piece.mp4") as video:
        colors = [frame.to_ndarray(format="rgb24")[18, 32] for frame in video.decode(video=0)]
    assert len(colors) == frames[2] + 1
    assert np.array([colors[frame] for frame in frames]) == pytest.approx(np.array([black, red, blue]), abs=8)


def test_an_export_shows_progress_can_be_cancelled_and_asks_before_replacing(open_studio):
    script = "canvas { duration: 3600, fps: 1 }\nparam size = 9\ndraw::circle(x: $TIME_SEC, y: 90, radius: size)"
    studio = open_studio(script, "--set", "size=40")
    page, dialog = studio.page, studio.page.get_by_role("dialog", name="Export")
    (studio.folder / "piece.mp4").write_text("earlier")
    studio.pause()
    studio.scrub_to(50)
    studio.button("Export…").click()
    studio.button("Export").click()
    page.get_by_role("dialog", name="piece.mp4 exists already").get_by_role("button", name="Replace it").click()
    studio.until(lambda: page.get_by_role("progressbar").evaluate("bar => bar.value > 0"))
    studio.button("Cancel").click()
    expect(dialog).to_contain_text("Cancelled")
    assert (studio.folder / "piece.mp4").read_text() == "earlier"

    page.get_by_role("radio", name="PNG").check()
    page.get_by_label("Name").fill("../out")
    studio.button("Export").click()
    expect(dialog).to_contain_text("plain file name")
    page.get_by_label("Name").fill("still")
    studio.button("Export").click()
    expect(dialog).to_contain_text("Saved")
    assert sorted(path.name for path in studio.folder.iterdir()) == ["piece.kine", "piece.mp4", "still.png"]
    expected = ks.compile(script).play(params={"size": 40}).seek(50).pixels
    assert np.array_equal(Image.open(studio.folder / "still.png").convert("RGBA"), expected)


def test_a_still_is_what_the_stage_shows_after_live_input(open_studio):
    script = COUNTER.replace(", duration: 30", "") + "if $DURATION != 5 { draw fill(white) }"
    studio = open_studio(script)
    studio.wait_for_picture()
    studio.page.mouse.click(*studio.point(0.5, 0.5))
    studio.wait_for_color((255, 0, 0))
    studio.pause()
    studio.button("Export…").click()
    studio.page.get_by_role("radio", name="PNG").check()
    studio.button("Export").click()
    expect(studio.page.get_by_role("dialog")).to_contain_text("Saved")
    assert Image.open(studio.folder / "piece.png").convert("RGB").getpixel((32, 18)) == (255, 0, 0)


def test_the_timeline_and_the_export_follow_edits_to_the_rate_and_the_length(open_studio):
    studio = open_studio("canvas { fps: 10, duration: 30 }\nshow($FRAME_INDEX)")
    studio.pause()
    studio.button("Loop").click()
    studio.panel("Output")
    studio.scrub_to(200)
    expect(studio.output).to_have_text("200")
    studio.replace("10", "20")
    studio.until(lambda: studio.frame != 200)
    assert studio.frame == pytest.approx(400, abs=1)

    studio.replace("30", "2")
    expect(studio.page.locator(".time")).not_to_contain_text("0:30.00")
    studio.button("Export…").click()
    expect(studio.page.get_by_label("Length")).to_have_value("2")
    studio.button("Close").click()
    studio.button("Go to start").click()
    expect(studio.page.locator(".time")).to_contain_text("0:00.00 / 0:02.00")


def test_an_export_that_fails_behind_a_closed_dialog_says_so(open_studio):
    studio = open_studio("canvas { width: 64, height: 36, fps: 1, duration: 900 }\nshow(1 / (899 - $FRAME_INDEX))")
    studio.pause()
    studio.button("Export…").click()
    studio.button("Export").evaluate("button => (button.click(), button.closest('dialog').close())")
    expect(studio.page.locator(".toast")).to_contain_text("Could not export piece.mp4")
