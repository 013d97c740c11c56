"""Draws every picture of the README and the manual. Run: python docs/make_pictures.py [FUNCTION or EXAMPLE…]"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PIL import Image

import kinescript as ks
from kinescript.api import curve_plot

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
IMAGES = DOCS / "images"
PREVIEW_WIDTH = 360
EXCERPTS = {
    "quicksort": [(2.5, 14)],
    "island": [(8, 22)],
    "explainer": [(16.5, 22), (39.5, 42), (52, 57)],
}
"""The stretches of a long example that its preview shows, in seconds."""

Excerpts = Sequence[tuple[float, float]]


def with_few_colors(picture: Path) -> None:
    with Image.open(picture) as drawn:
        drawn.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(picture, optimize=True)


def curve_commands() -> None:
    """The alt text of each is its curve."""
    for name, text in re.findall(r'<img src="(.+?)" alt="(.+?)"', (DOCS / "curves.md").read_text("utf-8")):
        curve_plot.save(ks.FCurve(text), DOCS / name, text, size=(300, 160))
        with_few_colors(DOCS / name)


def plot_shown(name: str, scripts: dict[str, str], seconds: float, top: float) -> None:
    """Plot what each script shows, frame by frame."""
    series = []
    for label, script in scripts.items():
        player = ks.compile(script).play(fps=200)
        series.append({"name": label, "values": [float(player.step().shown[0]) for _ in range(int(200 * seconds))]})
    ks.load(DOCS / "plot.kine").render(IMAGES / name, params={"series": series, "seconds": seconds, "top": top})
    with_few_colors(IMAGES / name)


def animation_plots() -> None:
    def moving(*changes: tuple[float, int]) -> str:
        timers = (f"after({t}, fn () {{ animate(ease::in_out(1), fn () {{ next x = {x} }}) }})" for t, x in changes)
        return f"state x = 0 {' '.join(timers)}"

    both = moving((0.2, 100), (0.75, 20))
    lines = {
        "the picture": f"{both} show(animatable(x))",
        "the state": f"{both} show(x)",
        "had it not been interrupted": f"{moving((0.2, 100))} show(animatable(x))",
    }
    plot_shown("interrupted.png", lines, 2, 100)
    curves = ["spring()", "spring(bounce: 0.45)", "ease::in_out(0.8)", "ease::out(0.8)", "smoothCurve(0.995)"]
    plot_shown("progress.png", {curve: f"show({curve}($TIME_SEC))" for curve in curves}, 1, 1)


def preview(
    sketch: ks.Sketch, target: Path, width: int, fps: int, quality: int, excerpts: Excerpts = (), **options: object
) -> None:
    """A lossy animated WebP, which is far smaller than an export's."""
    player = sketch.play(scale=width / sketch.play().settings.width, fps=fps, **options)
    frames = [
        Image.fromarray(player.seek(index).pixels.copy())
        for start, end in excerpts or [(0, player.settings.duration)]
        for index in range(round(start * fps), round(end * fps))
    ]
    options = {"duration": 1000 // fps, "quality": quality, "method": 4, "kmin": 19, "kmax": 20}
    frames[0].save(target, save_all=True, append_images=frames[1:], **options)


def gallery(names: Sequence[str] = ()) -> None:
    """The explainer's preview is larger, because it also heads the README."""
    with tempfile.TemporaryDirectory() as folder:
        track = Path(folder, "track.wav")
        subprocess.run([sys.executable, EXAMPLES / "make_track.py", track], check=True)
        extras = {"prototype": {"events": EXAMPLES / "prototype.jsonl"}, "visualiser": {"audio": track, "duration": 4}}
        for name in names or sorted(script.stem for script in EXAMPLES.glob("*.kine")):
            sketch, excerpts = ks.load(EXAMPLES / f"{name}.kine"), EXCERPTS.get(name, ())
            if name == "explainer":
                preview(sketch, IMAGES / "explainer.webp", 560, 20, 45, excerpts)
            else:
                target = IMAGES / "gallery" / f"{name}.webp"
                preview(sketch, target, PREVIEW_WIDTH, 10, 40, excerpts, **extras.get(name, {}))


def scripts_in(page: str) -> list[str]:
    return re.findall(r"```kine\n(.*?)```", page, re.DOTALL)


def cookbook() -> None:
    """Each picture stands just above its script. A script with a timeline or a duration moves."""
    (IMAGES / "cookbook").mkdir(exist_ok=True)
    page = (DOCS / "cookbook.md").read_text("utf-8")
    for name, script in zip(re.findall(r"\]\((images/.+?)\)", page), scripts_in(page), strict=True):
        if re.search(r"\b(timeline|duration)\b", script):
            preview(ks.compile(script), DOCS / name, PREVIEW_WIDTH, 8, 30)
        else:
            Image.fromarray(ks.compile(script).play(scale=0.375).step().pixels).save(DOCS / name, quality=70)


def tutorial() -> None:
    """The last script of the page, with the clicks that the page exports it with."""
    page = (DOCS / "tutorial.md").read_text("utf-8")
    found = re.findall(r"--click ([\d.]+):(\d+),(\d+)", page)
    clicks = [{"t": float(t), "type": "click", "x": int(x), "y": int(y)} for t, x, y in found]
    preview(ks.compile(scripts_in(page)[-1]), IMAGES / "tutorial.webp", 480, 20, 45, events=clicks)


def studio() -> None:
    """The explainer in Chromium, with a shape selected. The tests' driver works the page."""
    sys.path.insert(0, str(DOCS.parent / "tests" / "studio"))
    from driver import Studio, launch_chromium
    from playwright.sync_api import sync_playwright

    window = {"viewport": {"width": 1440, "height": 900}, "color_scheme": "dark"}
    with (
        sync_playwright() as playwright,
        Studio(launch_chromium(playwright), EXAMPLES / "explainer.kine", **window) as app,
    ):
        app.pause()
        app.panel("Outline")
        app.page.get_by_role("slider", name="Time").click(position={"x": 170, "y": 10})
        app.settled_frame()
        app.page.get_by_role("treeitem", name="draw::circle").first.click()
        app.page.locator(".selected-box").wait_for()
        app.until(lambda: app.page.locator(".scene-beat img").count() == app.page.locator(".scene-beat").count())
        app.page.screenshot(path=IMAGES / "studio.png")


if __name__ == "__main__":
    makers = curve_commands, animation_plots, gallery, cookbook, tutorial, studio
    pictures = {draw.__name__: draw for draw in makers}
    for name in sys.argv[1:] or pictures:
        pictures.get(name, partial(gallery, [name]))()
