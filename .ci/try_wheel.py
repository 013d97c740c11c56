"""Builds the wheel, installs it in a fresh environment, and uses it from a folder outside the checkout.

Each dependency is installed at the lowest version that we allow, since the tests use the newest.
"""

import http.cookiejar
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import urllib.parse
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pip = [sys.executable, "-m", "pip", "--quiet"]
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        venv.create(folder / "env")
        scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        wheel = next(folder.glob("*.whl"))
        subprocess.run([*pip, "--python", scripts / "python", "install", "--no-compile", wheel, *lowest()], check=True)

        kine = scripts / "kine"
        subprocess.run([kine, "--help"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        subprocess.run([kine, "new", "first"], cwd=folder, check=True)
        subprocess.run([kine, "render", "first.kine", "-o", "first.mp4", "--duration", "1"], cwd=folder, check=True)
        assert (folder / "first.mp4").stat().st_size > 1000
        (folder / "slide.kine").write_text('draw formula(r"\\mathbb{R}") draw code("x = 1", "python")', "utf-8")
        subprocess.run([kine, "render", "slide.kine", "-o", "slide.svg"], cwd=folder, check=True)
        try_studio([kine, "studio", "first.kine", "--no-open", "--port", "0"], folder)
    print("The wheel works.")


def lowest() -> list[str]:
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [requirement.replace(">=", "==") for requirement in requirements]


def try_studio(command: list[str | Path], folder: Path) -> None:
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as studio:
        try:
            address = next(found for line in studio.stdout or () if (found := re.search(r"http://\S+", line)))[0]
            cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
            page = browser.open(address, timeout=30).read().decode()
            bundle = re.findall(r'<script[^>]* src="([^"]+)"', page)[0]
            assert len(browser.open(urllib.parse.urljoin(address, bundle), timeout=30).read()) > 10_000
        finally:
            studio.terminate()


if __name__ == "__main__":
    main()
