"""Opens exported pages from disk in Chromium and Firefox, and reads their pixels."""

import asyncio
import io
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import aiohttp
import numpy as np
from PIL import Image
from studio.test_firefox import Tab, running_firefox

PATIENCE_MS = 120_000
PLAYER = "document.querySelector('kine-player')"
PICTURE = f"""(() => {{
    const shown = {PLAYER}.shadowRoot.querySelector("canvas");
    const copy = Object.assign(document.createElement("canvas"), {{ width: shown.width, height: shown.height }});
    copy.getContext("2d").drawImage(shown, 0, 0);
    return copy.toDataURL();
}})()"""


def decoded(url):
    return np.asarray(Image.open(io.BytesIO(b64decode(url.partition(",")[2]))).convert("RGBA"))


def difference(one, other):
    return int(np.abs(one.astype(int) - other).max())


class Viewer:
    def __init__(self, page):
        self.page = page

    def run(self, code):
        """Runs the body of an async function, in which the element is `player`."""
        return self.page.evaluate(f"async () => {{ const player = {PLAYER}; {code} }}")

    def until(self, condition):
        self.run(f"""const end = performance.now() + {PATIENCE_MS};
            while (!({condition})) {{
                const problem = player.shadowRoot.querySelector(".problem").textContent;
                if (problem) throw new Error(problem);
                if (performance.now() > end) throw new Error("it never happened");
                await new Promise(resolve => setTimeout(resolve, 20));
            }}""")

    def picture(self, seconds=None):
        if seconds is not None:
            self.run(f"player.pause(); await player.seek({seconds})")
        return decoded(self.page.evaluate(PICTURE))

    def point(self, x, y, width):
        """Returns where a point of a canvas of some width is in the window."""
        box = self.page.locator(".stage").bounding_box()
        return box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width


@contextmanager
def viewing(browser, path, **options):
    """Opens a page with no network. An uncaught error, or a request for anything but a file, fails the test."""
    faults = []
    with browser.new_context(offline=True, **options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto(path.as_uri())
        viewer = Viewer(page)
        viewer.run("await player.ready")
        yield viewer
    assert not faults


def pictures_in_firefox(path, moments, profile):
    async def look(webdriver):
        async with aiohttp.ClientSession() as client, client.ws_connect(webdriver, max_msg_size=0) as socket:
            tab = Tab(socket)
            await tab.open(path.as_uri())
            await tab.evaluate(f"{PLAYER}.pause()")
            return [decoded(await tab.evaluate(f"{PLAYER}.seek({each}).then(() => {PICTURE})")) for each in moments]

    # Playwright may already be running an event loop on this thread.
    with running_firefox(profile) as webdriver, ThreadPoolExecutor() as threads:
        return threads.submit(asyncio.run, asyncio.wait_for(look(webdriver), PATIENCE_MS / 1000)).result()
