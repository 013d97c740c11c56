"""Exported pages, opened from disk with no network.

Building the web runtime is most of the cost, so CI has one test, and only one of its processes builds it. With
KINESCRIPT_ALL_PAGES set, every example is compared too.
"""

import os
import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import Error, sync_playwright
from studio.driver import launch_chromium
from web.driver import difference, pictures_in_firefox, viewing

import kinescript as ks

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("firefox-esr")) and not os.environ.get("CI"),
    reason="these need `chromium` and `firefox-esr` on the PATH",
)

TOY = """canvas { width: 320, height: 180, fps: 20, background: "#eef0f5" }
param size = 20 in 5..40
state x = 40
for i in 0..1500 { draw::circle(i % 50 * 6 + 10, 120 + floor(i / 50) * 2 + sin($TIME_SEC + i), 1) }
draw at(200, 10, 50, 40, image("ramp.png"))
draw at(10, 10, 0, 20, text("</script><b> é שלום \\(py::twice(size))"))
draw at(x, 50, size, size, shadow(fill(red)))
draw clickHandler(fn () { animate(0.3, fn () { next x = 300 - x }) show("pressed") })
draw keyHandler(fn (key) { show(key) })
"""
FILM = """canvas { width: 320, height: 180, fps: 10 }
music("tone.wav")
scene("One") {
    state step = "a + b"
    draw centered(formula(step))
    timeline { say("Hello.") pause(0.2) play(0.4) { next step = "b + a" } }
}
scene("Two", duration: 0.4) {
    draw::circle(90, 90, 10 + 90 * audio::detect::get_level())
    draw at(200, 20, 64, 64, video("greys.gif"))
}
"""


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def test_pages_play_as_the_desktop_does(browser, tmp_path):
    check_a_toy_in_one_file(browser, tmp_path)
    check_a_film_as_a_site(browser, tmp_path)


def check_a_toy_in_one_file(browser, folder):
    Image.fromarray(np.arange(96 * 96 * 4).reshape(96, 96, 4).astype(np.uint8)).save(folder / "ramp.png")
    sketch = ks.compile(TOY, folder, name=str(folder / "<toy>.kine"), functions={"twice": lambda x: 2 * x})
    options = {"scale": 1, "events": [{"t": 0.2, "type": "click", "x": 5, "y": 5}]}
    rendered = sketch.render(folder / "toy.html", **options)
    text = rendered.path.read_text("utf-8")
    assert rendered.files[0] == "ramp.png"
    assert "</script><b>" not in text and "<toy>" not in text and str(folder) not in text

    desktop = sketch.play(**options)
    expected = {index / 20: desktop.seek(index).pixels for index in (0, 7, 30)}
    with viewing(browser, rendered.path, reduced_motion="reduce", has_touch=True) as viewer:
        assert viewer.run("return player.paused")
        for seconds, pixels in expected.items():
            assert difference(viewer.picture(seconds), pixels) <= 2
        assert [loop["native"] for loop in viewer.run("return player.loops()")] == [True]

        viewer.run("player.params.size = 33; await player.setParams({})")
        assert difference(viewer.picture(), desktop.set_params({"size": 33}).pixels) <= 2
        with pytest.raises(Error, match="from 5 to 40"):
            viewer.run("await player.setParams({size: 99})")

        viewer.run("window.shown = []; player.addEventListener('show', ({detail}) => shown.push(...detail))")
        viewer.page.touchscreen.tap(*viewer.point(100, 100, 320))
        viewer.until("shown.length === 1")
        viewer.page.mouse.click(*viewer.point(100, 100, 320))
        viewer.page.keyboard.press("q")
        viewer.until("shown.length === 3")
        assert viewer.run("return shown") == ["pressed", "pressed", "q"]

        viewer.run("player.style.marginTop = '500vh'")
        viewer.until("player.currentTime === await new Promise(go => setTimeout(() => go(player.currentTime), 400))")
        assert not viewer.run("return player.paused")

    in_firefox = pictures_in_firefox(rendered.path, list(expected), folder / "profile")
    assert max(map(difference, in_firefox, expected.values())) <= 2


def check_a_film_as_a_site(browser, folder):
    with wave.open(str(folder / "tone.wav"), "wb") as tone:
        tone.setparams((1, 2, 48_000, 0, "NONE", ""))
        tone.writeframes((9000 * np.sin(np.arange(24_000) / 20)).astype("<i2").tobytes())
    greys = [Image.new("L", (64, 64), level) for level in range(20, 250, 40)]
    greys[0].save(folder / "greys.gif", save_all=True, append_images=greys[1:], duration=100)
    sketch = ks.compile(FILM, folder)
    rendered = sketch.render(f"{folder}/site/", scale=1)
    desktop = sketch.play()
    stop = round(next(beat.end for beat in desktop.schedule if beat.kind == "pause") * 10) - 1
    with viewing(browser, folder / "site/index.html") as viewer:
        viewer.page.keyboard.press("c")
        assert viewer.page.locator(".cue").text_content() == "Hello."
        viewer.page.keyboard.press(" ")
        viewer.until("player.paused")
        assert viewer.run("return player.currentTime") == stop / 10
        viewer.page.keyboard.press("ArrowRight")
        viewer.until(f"player.paused && player.currentTime === {(rendered.frames - 1) / 10}")
        for index in (rendered.frames - 1, stop + 3):
            assert difference(viewer.picture(index / 10), desktop.seek(index).pixels) <= 2
        assert viewer.page.locator(".segment").count() == 2
        assert viewer.run("await player.seek('Two'); return player.currentTime") == (rendered.frames - 4) / 10


@pytest.mark.skipif(not os.environ.get("KINESCRIPT_ALL_PAGES"), reason="this takes minutes")
@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.kine")), ids=lambda path: path.stem)
def test_an_example_replays_in_both_browsers(browser, script, tmp_path):
    recording = script.with_suffix(".jsonl")
    options = {"scale": 1, "events": recording if recording.exists() else None}
    rendered = ks.load(script).render(tmp_path / "page.html", **options)
    desktop = ks.load(script).play(**options)
    frames = [desktop.seek(int(share * rendered.frames)) for share in (0, 0.15, 0.4, 0.7, 0.99)]
    moments = [frame.time for frame in frames]
    with viewing(browser, rendered.path, reduced_motion="reduce") as viewer:
        pictures = [viewer.picture(seconds) for seconds in moments]
    pictures += pictures_in_firefox(rendered.path, moments, tmp_path / "profile")
    assert max(difference(picture, frame.pixels) for picture, frame in zip(pictures, 2 * frames, strict=True)) <= 2
