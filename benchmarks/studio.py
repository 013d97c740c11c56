"""Times the studio from the user's side, in headless Chromium: `python benchmarks/studio.py [NAME…]`.

Delays run from the browser's own stamp on the key or the press until the new pixels are on the page's canvas.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from film import film as ten_minute_film
from playwright.sync_api import Browser, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "studio"))
from driver import Studio, launch_chromium

WATCH = """
window.seen = { pictures: [], messages: 0, pressed: 0 };
for (const type of ["keydown", "pointerdown"]) addEventListener(type, (e) => (seen.pressed = e.timeStamp), true);
const { putImageData } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.putImageData = function (image, x, y) {
    putImageData.call(this, image, x, y);
    seen.pictures.push({ at: performance.now(), corner: y === 0 ? image.data[2] : null });
};
window.WebSocket = class extends WebSocket {
    constructor(address) {
        super(address);
        this.addEventListener("message", () => seen.messages++);
    }
};
"""

WATCH_SELECTION = """new MutationObserver(() => (seen.selected = performance.now()))
    .observe(document.querySelector(".framed"), { subtree: true, childList: true, attributeFilter: ["style"] })"""

SECTION = """fn wave{n}(phase) {{
    return sin($TAU * (phase + $TIME_SEC / 4)) * {n}
}}
state big{n} = false
every(1.{n}, fn () {{ animate(spring(), fn () {{ next big{n} = !big{n} }}) }})
for i in 0..24 {{
    let x = 80 + 48 * i + wave{n}(i / 24)
    draw::circle(x: x, y: 60 + 30 * {n}, radius: big{n} ? 12 : 6, color: color::hsl(h: i / 24, s: 0.7, l: 0.6))
}}
draw::text("row {n}", x: 20, y: 64 + 30 * {n}, size: 12)
"""
LONG = 'draw fill("#202030")\n' + "".join(SECTION.format(n=n) for n in range(20))

SWARM = """canvas { duration: 60, background: "#14161f" }
for i in 0..10000 {
    let angle = i * 2.4 + $TIME_SEC * (0.2 + i / 20000)
    let far = sqrt(i / 10000)
    draw::circle(x: 640 + 640 * far * cos(angle), y: 360 + 360 * far * sin(angle), radius: 3,
                 color: color::hsl(h: far, s: 0.7, l: 0.6))
}
"""

BOUNCING = """canvas { duration: 60, background: "#14161f" }
prop balls = array::generate(1000, fn (i) {
    return {x: random(0, 1280), y: random(0, 400), vx: random(-200, 200), vy: 0.0}
})
on_frame {
    for i in 0..length(balls) {
        balls[i].vy += 600 * $DELTA_SEC
        balls[i].x = wrap(balls[i].x + balls[i].vx * $DELTA_SEC, 0, 1280)
        balls[i].y += balls[i].vy * $DELTA_SEC
        if balls[i].y > 720 { balls[i].vy = -abs(balls[i].vy) }
    }
}
for ball in balls { draw::circle(x: ball.x, y: ball.y, radius: 4) }
"""

STILL = 'canvas { duration: 600 }\ndraw::circle(x: 640, y: 360, radius: 200, color: "tomato")'


@contextmanager
def opened(browser: Browser, script: str, width: int = 1440, height: int = 900) -> Iterator[Studio]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "piece.kine")
        path.write_text(script)
        with Studio(browser, path, init_script=WATCH, viewport={"width": width, "height": height}) as studio:
            studio.wait_for_picture()
            yield studio


def spread(delays: list[float]) -> str:
    return f"median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms of {len(delays)}"


def keystroke(browser: Browser) -> Iterator[str]:
    with opened(browser, LONG) as studio:
        pauses = random.Random(1)
        for mode in ("playing", "paused"):
            delays = []
            studio.page.mouse.click(*studio.place_of("#20203", 6))
            for digit in [1, 2, 3, 4, 5, 6, 7, 8, 9, 0] * 3:
                studio.page.keyboard.press("Shift+ArrowRight")
                studio.page.wait_for_timeout(pauses.uniform(0, 600))
                studio.page.keyboard.press(str(digit))
                studio.page.wait_for_timeout(200)
                arrival = (
                    "(blue) => seen.pictures.find((p) => p.at > seen.pressed && p.corner === blue)?.at - seen.pressed"
                )
                delays.append(studio.page.wait_for_function(arrival, arg=0x30 + digit).json_value())
                studio.page.keyboard.press("ArrowLeft")
            yield f"keystroke to picture, {LONG.count(chr(10))} lines, {mode}: {spread(delays)} (target: under 100 ms)"
            studio.page.keyboard.press("ControlOrMeta+Enter")


def playback(browser: Browser) -> Iterator[str]:
    with opened(browser, SWARM, 1280, 720) as studio:
        studio.page.keyboard.press("f")
        studio.page.wait_for_timeout(4000)  # Long enough for the hot loop to be compiled.
        studio.page.evaluate("seen.pictures.length = 0")
        studio.page.wait_for_timeout(10_000)
        times = [picture["at"] for picture in studio.page.evaluate("seen.pictures")]
        height, width, _ = studio.pixels().shape
        rate = 1000 * (len(times) - 1) / (times[-1] - times[0])
        yield f"10,000 moving shapes at {width}x{height}: {rate:.1f} pictures a second (target: 60)"


def seek(browser: Browser) -> Iterator[str]:
    with opened(browser, BOUNCING) as studio:
        studio.pause()
        studio.page.keyboard.press("End")
        studio.page.locator("canvas[data-frame='3599']").wait_for()
        track, delays = studio.page.get_by_role("slider", name="Time"), []
        for x in random.Random(1).sample(range(int(track.bounding_box()["width"])), 40):
            track.click(position={"x": x, "y": 10})
            studio.page.wait_for_timeout(200)
            studio.page.locator(f"canvas[data-frame='{studio.frame}']").wait_for()
            delays.append(studio.page.evaluate("seen.pictures.at(-1).at - seen.pressed"))
        yield f"seek in 60 s of 1,000 bouncing balls: {spread(delays)} (target: under 100 ms)"


def film(browser: Browser) -> Iterator[str]:
    """The ten-minute film, paused in the middle scene, whose first bar spans x from 850 to 894 above y = 600."""
    with opened(browser, ten_minute_film()) as studio:
        page = studio.page
        studio.pause()
        page.locator(".scene-beat img").nth(59).wait_for()

        def delay(until: str = "seen.pictures.find((p) => p.at > seen.pressed)?.at") -> float:
            elapsed = studio.until(lambda: page.evaluate(f"({until}) - seen.pressed || 0"))
            page.wait_for_timeout(150)
            return elapsed

        track, delays = page.get_by_role("slider", name="Time"), []
        for x in random.Random(1).sample(range(20, int(track.bounding_box()["width"])), 15):
            track.click(position={"x": x, "y": 10})
            delays.append(delay())
        yield f"film, seek: {spread(delays)} (target: under 100 ms)"

        page.locator(".scene-beat").nth(30).click(position={"x": 4, "y": 4})
        for _ in range(2):
            page.keyboard.press("Shift+ArrowRight")
        studio.settled_frame()
        page.evaluate(WATCH_SELECTION)
        delays = []
        for bar in [1, 2, 3, 4, 5] * 2:
            page.mouse.click(*studio.point((872 + 56 * bar) / 1280, 590 / 720))
            delays.append(delay("seen.selected > seen.pressed ? seen.selected : NaN"))
        yield f"film, selection: {spread(delays)} (target: under 100 ms)"

        page.mouse.click(*studio.place_of('"Part 31: how', len('"Part 31')))
        delays = []
        for letter in "abcdefghijkl":
            page.keyboard.press(letter)
            delays.append(delay())
        yield f"film, keystroke to picture: {spread(delays)} (target: under 100 ms)"

        page.wait_for_timeout(1500)
        x, y = studio.point(200 / 1280, 95 / 720)
        page.mouse.move(x, y)
        page.mouse.down()
        page.wait_for_timeout(300)
        page.keyboard.down("ControlOrMeta")  # Snapping would hold the title still.
        began, seconds = page.evaluate("seen.pictures.length = 0, performance.now()"), 3
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            page.mouse.move(x + 90 * (seconds - left), y + 40 * (seconds - left))
        rate = 1000 * page.evaluate("(began) => seen.pictures.length / (performance.now() - began)", began)
        page.mouse.up()
        yield f"film, dragging a title: {rate:.1f} pictures a second (target: 30)"


def still(browser: Browser) -> Iterator[str]:
    seconds = 5
    with opened(browser, STILL) as studio:
        server = psutil.Process(studio.server.process.pid)
        ours = [server, *server.children()]
        chromium = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name()]

        def busy() -> list[float]:
            return [sum(sum(process.cpu_times()[:2]) for process in group) for group in (ours, chromium)]

        for mode in ("playing", "paused"):
            studio.page.wait_for_timeout(2000)
            studio.page.evaluate("seen.pictures.length = seen.messages = 0")
            before = busy()
            studio.page.wait_for_timeout(seconds * 1000)
            shares = [(after - earlier) / seconds for after, earlier in zip(busy(), before, strict=True)]
            sent = studio.page.evaluate("seen.pictures.length + seen.messages")
            yield f"still picture, {mode}: {sent} messages; of a core, studio {shares[0]:.1%}, browser {shares[1]:.1%}"
            studio.page.keyboard.press("Space")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (keystroke, playback, seek, film, still)}
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        for name in sys.argv[1:] or benchmarks:
            for line in benchmarks[name](chromium):
                print(line, flush=True)
