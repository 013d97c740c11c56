import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright
from studio.driver import Studio, launch_chromium


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("the studio's tests need `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_studio(browser, tmp_path):
    """Starts `kine studio` on a script and opens its page. A stray request, error or traceback fails the test."""
    with ExitStack() as stack:

        def start(script, *arguments, **context):
            path = tmp_path / "piece.kine"
            path.write_bytes(script if isinstance(script, bytes) else script.encode())
            return stack.enter_context(Studio(browser, path, *arguments, **context))

        yield start
