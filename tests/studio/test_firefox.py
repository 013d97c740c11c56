"""The main path in Firefox, which is driven over WebDriver BiDi because Playwright needs a patched build of it."""

import asyncio
import itertools
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import aiohttp
import pytest
from studio.driver import PATIENCE, Server

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
CONTROL = "\ue009"

SCRIPT = """draw fill(red)
canvas { width: 64, height: 36, fps: 10, background: blue }
draw::rect(2, 2, 8, 8, color: white)
timeline { wait(1)  say("Hello") }"""
DROP = """(dataTransfer => {
    dataTransfer.items.add(new File(["a,b\\n1,2"], "sums.csv"));
    return document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
})(new DataTransfer())"""
TEXT = "document.querySelector('.cm-content').textContent"

CENTRE = """(canvas => canvas?.dataset.frame &&
    canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data.join()
)(document.querySelector("canvas"))"""


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()

    async def call(self, method, **params):
        await self._socket.send_json({"id": next(self._ids), "method": method, "params": params})
        reply = await self._socket.receive_json()
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, address):
        await self.call("session.new", capabilities={})
        self._context = (await self.call("browsingContext.create", type="tab"))["context"]
        await self.call("browsingContext.navigate", context=self._context, url=address, wait="complete")

    async def evaluate(self, expression):
        script = {"expression": expression, "target": {"context": self._context}, "awaitPromise": True}
        reply = await self.call("script.evaluate", **script)
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    async def until(self, expression):
        while not await self.evaluate(f"!!({expression})"):
            await asyncio.sleep(0.05)

    async def drag(self, selector, start, end):
        """Drags between two points, each given as shares of an element's width and height."""
        await self.until(element := f"document.querySelector({selector!r})")
        box = json.loads(await self.evaluate(f"JSON.stringify({element}.getBoundingClientRect())"))
        first, last = (
            {"type": "pointerMove", "x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
            for x, y in (start, end)
        )
        steps = [first, {"type": "pointerDown", "button": 0}, last, {"type": "pointerUp", "button": 0}]
        actions = [{"type": "pointer", "id": "mouse", "actions": steps}]
        await self.call("input.performActions", context=self._context, actions=actions)

    async def click(self, selector):
        await self.drag(selector, (0.5, 0.5), (0.5, 0.5))

    async def press(self, *chords):
        """Each chord is a string of keys that are held together."""
        keys = [{"type": kind, "value": key} for chord in chords for kind in ("keyDown", "keyUp") for key in chord]
        actions = [{"type": "key", "id": "keyboard", "actions": keys}]
        await self.call("input.performActions", context=self._context, actions=actions)


@contextmanager
def running_firefox(profile):
    """Yields the address of the browser's WebDriver socket."""
    profile.mkdir()
    fake_microphone = ("media.navigator.streams.fake", "media.navigator.permission.disabled")
    (profile / "user.js").write_text("".join(f'user_pref("{name}", true);\n' for name in fake_microphone))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            yield next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line))) + "/session"
        finally:
            firefox.terminate()


async def work_on_a_film(webdriver, address):
    async with aiohttp.ClientSession() as client, client.ws_connect(webdriver) as socket:
        tab = Tab(socket)
        await tab.open(address)
        await tab.until(f"{CENTRE} === '255,0,0,255'")
        await tab.until("document.querySelector('.track').getAttribute('aria-valuenow') > 0")
        await tab.press(" ")
        await tab.until("document.querySelector('button.play')")
        await tab.press(CONTROL + ".", CONTROL + "/", CONTROL + "s")
        await tab.until(f"{CENTRE} === '0,0,255,255' && document.querySelector('.saved')")
        await tab.drag("canvas", (6 / 64, 6 / 36), (19 / 64, 6 / 36))
        await tab.until(f"{TEXT}.includes('rect(15, 2,') && document.querySelector('.selected-box')")
        await tab.click(".say-beat button")
        await tab.click("dialog .primary")
        await tab.until("document.querySelector('meter')")
        await asyncio.sleep(0.4)
        await tab.click("dialog .primary")
        await tab.until("document.querySelector('.say-beat.recorded')")
        await tab.click("dialog .close")
        await tab.drag(".wait-beat .end", (0.5, 0.5), (-9, 0.5))
        await tab.until(f"{TEXT}.includes('wait(0.')")
        await tab.evaluate(DROP)
        await tab.until(f"{TEXT}.includes('sums.csv')")
        await tab.press(CONTROL + "e")
        await tab.until("document.activeElement.textContent === 'Export'")
        await tab.press(" ")
        await tab.until("document.querySelector('dialog').textContent.includes('Saved')")


@pytest.mark.skipif(not FIREFOX and not os.environ.get("CI"), reason="Firefox is not on the PATH")
def test_playing_editing_dragging_narrating_and_exporting(tmp_path):
    script = tmp_path / "piece.kine"
    script.write_text(SCRIPT)
    server = Server(script)
    try:
        # Playwright may already be running an event loop on this thread.
        with running_firefox(tmp_path / "profile") as webdriver, ThreadPoolExecutor() as threads:
            steps = asyncio.wait_for(work_on_a_film(webdriver, server.address), 4 * PATIENCE)
            threads.submit(asyncio.run, steps).result()
    finally:
        assert server.stop() == ""
    assert script.read_text().startswith("// draw fill(red)")
    assert (tmp_path / "piece.mp4").stat().st_size > 0
