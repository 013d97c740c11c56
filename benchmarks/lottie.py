"""Compares Lottie exports with our own frames in lottie-web, ThorVG and rlottie, at whole and half frames.

    pip install rlottie-python thorvg-python && npm install --prefix benchmarks
    python benchmarks/lottie.py [--width 640] [--pictures FOLDER] [SCRIPT...]

It prints each file's size, and the worst PSNR in each player.
"""

import argparse
import gzip
import io
import json
import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

import kinescript as ks
from kinescript.raster.renderer import Renderer

HERE = Path(__file__).parent
EXAMPLES = ["lower_third", "bar_race", "kinetic_type"]
SCRIPTS = [*(HERE.parent / "examples" / f"{name}.kine" for name in EXAMPLES), *sorted(HERE.glob("lottie/*.kine"))]
MOMENTS = 8


def psnr(ours, theirs):
    """Return the peak signal-to-noise ratio of two opaque pictures, in decibels."""
    error = np.mean((ours[..., :3].astype(np.float32) - theirs[..., :3]) ** 2)
    return float(10 * np.log10(255**2 / max(error, 1e-4)))


def our_frames(sketch, frames, **options):
    """Return each frame, and the moment half a frame after it.

    A play at twice the rate would start its animations at other times, so that moment is a subframe of motion blur.
    """
    with patch("kinescript.playback.session.SHUTTER", 1.0):
        player = sketch.play(motion_blur=2, pixels=False, **options)
        settings = player.settings
        renderer = Renderer(settings.pixel_width, settings.pixel_height, settings.scale, settings.background)
        return [renderer.draw(sample).copy() for frame in frames for sample in player.seek(frame).samples]


def thorvg(animation, frames):
    import thorvg_python as tvg

    with tvg.Engine(threads=0) as engine:
        canvas, player = tvg.SwCanvas(engine), tvg.LottieAnimation(engine)
        canvas.set_target(animation["w"], animation["h"])
        picture = player.get_picture()
        assert picture.load_data(json.dumps(animation).encode(), "lottie", None, True) == tvg.Result.SUCCESS
        canvas.add(picture)
        pictures = []
        for frame in frames:
            player.set_frame(frame)
            canvas.update()
            canvas.draw(True)
            canvas.sync()
            pictures.append(np.asarray(canvas.get_pillow()))
        canvas.destroy()
    return pictures


def slowed(value):
    """Double every time in an animation."""
    if isinstance(value, list):
        return [slowed(each) for each in value]
    if not isinstance(value, dict):
        return value
    times = {"ip", "op", "fr"} | (set() if "ty" in value else {"t"})
    return {name: 2 * each if name in times else slowed(each) for name, each in value.items()}


def rlottie(animation, frames):
    """rlottie draws only whole frames, so it is given the same keyframes at twice the rate."""
    from rlottie_python import LottieAnimation

    with LottieAnimation.from_data(json.dumps(slowed(animation))) as player:
        return [np.asarray(player.render_pillow_frame(frame_num=round(2 * frame))) for frame in frames]


def lottie_web(page, animation, frames):
    page.set_viewport_size({"width": animation["w"], "height": animation["h"]})
    page.evaluate(
        """async text => {
            window.player?.destroy();
            const animationData = JSON.parse(text);
            window.player = lottie.loadAnimation({container: document.body, animationData, autoplay: false});
            await new Promise(done => player.addEventListener("DOMLoaded", done));
        }""",
        json.dumps(animation),
    )
    pictures = []
    for frame in frames:
        page.evaluate("frame => player.goToAndStop(frame, true)", frame)
        pictures.append(np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGBA")))
    return pictures


def measure(script, players, width, folder):
    sketch = ks.load(script)
    settings = sketch.play(pixels=False).settings
    scale = width / settings.width
    with tempfile.TemporaryDirectory() as scratch:
        began = time.process_time()
        text = sketch.render(Path(scratch) / "a.json", scale=scale, rasterize=True).path.read_bytes()
        seconds = time.process_time() - began
    animation = json.loads(text)
    wholes = [int(share * animation["op"]) for share in np.linspace(0.04, 0.96, MOMENTS)]
    frames = [frame + half for frame in wholes for half in (0, 0.5)]
    ours = our_frames(sketch, wholes, scale=scale)
    cells, rows = [], []
    for play in players.values():
        theirs = play(animation, frames)
        ratios = [psnr(one, other) for one, other in zip(ours, theirs, strict=True)]
        cells.append(f"{min(ratios[::2]):.1f}, {min(ratios[1::2]):.1f}")
        one, other = ours[np.argmin(ratios)][..., :3], theirs[np.argmin(ratios)][..., :3]
        rows.append(np.hstack([one, other, (4 * abs(one.astype(int) - other)).clip(0, 255).astype(np.uint8)]))
    if folder:
        Image.fromarray(np.vstack(rows)).save(folder / f"{script.stem}.png")
    sizes = f"{len(text) / 1000:.1f} | {len(gzip.compress(text)) / 1000:.1f}"
    print(f"| {script.stem} | {seconds:.1f} | {sizes} | {' | '.join(cells)} |", flush=True)


def main():
    from playwright.sync_api import sync_playwright

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scripts", nargs="*", type=Path, default=SCRIPTS)
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--pictures", type=Path, help="a folder for each player's worst frame, beside ours")
    options = parser.parse_args()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content('<body style="margin: 0; height: 100vh; overflow: hidden">')
        page.add_script_tag(path=HERE / "node_modules/lottie-web/build/player/lottie.min.js")
        players = {"lottie-web": lambda *job: lottie_web(page, *job), "ThorVG": thorvg, "rlottie": rlottie}
        print(f"| script | CPU s | kB | kB gzipped | {' | '.join(players)} |\n{'|---' * (4 + len(players))}|")
        for script in options.scripts:
            measure(script, players, options.width, options.pictures)


if __name__ == "__main__":
    main()
