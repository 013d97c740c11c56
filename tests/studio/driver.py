"""Works the studio as a user does: the real command, and its page in a real browser."""

import base64
import io
import shutil
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import expect

PATIENCE = 60
"""Seconds. Only a first run, which compiles kernels, comes near it."""

expect.set_options(timeout=PATIENCE * 1000)


def launch_chromium(playwright):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium") or "chromium", args=["--use-fake-device-for-media-stream"]
    )


def _command_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


class Server:
    """A running `kine studio`."""

    def __init__(self, *arguments, folder=None):
        command = [sys.executable, "-m", "kinescript", "studio", "--no-open", "--port", "0", *arguments]
        self._complaints = tempfile.TemporaryFile("w+")  # noqa: SIM115 (`stop` closes it)
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._complaints, text=True, cwd=folder)
        self.address = self.process.stdout.readline().strip().rpartition(" ")[2]
        assert self.address, self.stop()

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "spawn_main" in _command_of(child)]

    def stop(self):
        """Ends the server as Ctrl-C does, and returns what it wrote to standard error."""
        if self._complaints.closed:
            return ""
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        with self._complaints as complaints:
            complaints.seek(0)
            return complaints.read()


class Studio:
    def __init__(self, browser, script, *arguments, init_script="", from_start_page=False, **context):
        self.script, self.folder = script, script.parent
        self.server = Server(*arguments, folder=self.folder) if from_start_page else Server(script, *arguments)
        self.context = browser.new_context(**{"viewport": {"width": 1200, "height": 760}, **context})
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.add_init_script(init_script)
        self.faults = []
        self.context.on("weberror", lambda event: self.faults.append(event.error.stack))
        self.context.on("request", self._check_request)
        self.open_tab(choose=script.name if from_start_page else None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        complaints = self.server.stop()
        assert "Traceback" not in complaints, complaints
        assert self.faults == []

    def _check_request(self, request):
        if not request.url.startswith(self.server.address):
            self.faults.append(f"the page asked for {request.url}")

    def open_tab(self, choose=None):
        self.page = self.context.new_page()
        self.page.goto(self.server.address)
        if choose:
            self.button(choose).click()
        self.stage = self.page.get_by_label("Stage")
        self.editor = self.page.get_by_role("textbox", name="Script")
        self.editor.wait_for()

    def until(self, condition):
        """Wait for a function to give something true, and give that."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "it did not happen"
            self.page.wait_for_timeout(20)
        return result

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def panel(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel")

    @property
    def text(self):
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    @property
    def cursor_line(self):
        return self.page.locator(".cm-activeLine").text_content().strip()

    def place_of(self, piece, offset=0):
        """The screen position of a character in the script."""
        return self.page.evaluate(PLACE_OF, [piece, offset])

    def select(self, piece):
        self.page.mouse.click(*self.place_of(piece))
        self.page.keyboard.down("Shift")
        self.page.mouse.click(*self.place_of(piece, len(piece)))
        self.page.keyboard.up("Shift")

    def replace(self, old, new):
        self.select(old)
        self.page.keyboard.insert_text(new)

    def append(self, text):
        self.editor.press("ControlOrMeta+End")
        self.page.keyboard.insert_text(text)

    @property
    def frame(self):
        """The frame at which the playhead stands."""
        return int(self.page.get_by_role("slider", name="Time").get_attribute("aria-valuenow"))

    def settled_frame(self):
        """Waits until the worker has reached the playhead of a paused piece, and returns that frame."""
        self.page.locator(".timeline[aria-busy=false]").wait_for()
        return self.frame

    def wait_for_wrap(self):
        frames = [self.frame]
        self.until(lambda: frames.append(self.frame) or frames[-1] < frames[-2])

    def double_click(self, button):
        """Clicks twice in one place, with time between for the page to answer the first click."""
        box = button.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            self.page.wait_for_timeout(80)

    def pause(self):
        self.wait_for_picture()
        self.button("Pause").click()
        self.button("Play").wait_for()

    def scrub_to(self, frame):
        track = self.page.get_by_role("slider", name="Time")
        frames = int(track.get_attribute("aria-valuemax")) + 1
        track.click(position={"x": track.bounding_box()["width"] * frame / frames + 0.5, "y": 10})
        while missing := frame - self.frame:
            track.press("ArrowRight" if missing > 0 else "ArrowLeft")

    def wait_for_picture(self):
        self.page.locator(".stage:not(.blank) canvas[data-frame]").wait_for()

    def color(self, x=0.5, y=0.5):
        """Returns the stage's colour at a fraction of its width and height."""
        script = "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]"
        return tuple(self.stage.evaluate(script, [x, y])[:3])

    def wait_for_color(self, color, x=0.5, y=0.5):
        self.until(lambda: self.color(x, y) == color)

    def pixels(self):
        png = base64.b64decode(self.stage.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))

    def point(self, x, y):
        """The screen position of a share of the stage's width and height."""
        box = self.stage.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, dx, dy):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + dx, start[1] + dy, steps=4)
        self.page.mouse.up()

    @property
    def output(self):
        """What the current frame shows, in the Output panel."""
        return self.page.locator(".output .current pre")


PLACE_OF = """([piece, offset]) => {
    const line = [...document.querySelectorAll(".cm-line")].find((line) => line.textContent.includes(piece));
    let left = line.textContent.indexOf(piece) + offset;
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let node = texts.nextNode();
    while (left > node.length) [left, node] = [left - node.length, texts.nextNode()];
    const range = new Range();
    range.setStart(node, left);
    const box = range.getBoundingClientRect();
    return [box.x + 1, box.y + box.height / 2];
}"""
