"""Times the rasteriser alone: 100,000 small circles at 1920x1080, beside skia-python.

Run `python benchmarks/raster.py`. It fails unless the pictures match and ours takes under a tenth of the time.
"""

import sys
from collections.abc import Callable
from timeit import repeat

import numpy as np
import skia

from kinescript.machine.threads import core_count
from kinescript.raster.renderer import Renderer
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList

WIDTH, HEIGHT, COUNT = 1920, 1080, 100_000
COLOR = (0.3, 0.7, 1.0, 0.8)
TARGET = 10
LIKENESS = 8
"""The most that the pictures may differ by on average, out of 255. Skia's small circles are a little light."""


def median_milliseconds(draw: Callable[[], object], runs: int) -> float:
    draw()
    return float(np.median(repeat(draw, number=1, repeat=runs))) * 1000


def main() -> int:
    circles = np.random.default_rng(0).uniform((0, 0, 1.5), (WIDTH, HEIGHT, 4), (COUNT, 3))
    listed = np.zeros(COUNT, commands.COMMAND)
    listed["kind"], listed["values"][:, :3], listed["values"][:, commands.RED :] = commands.CIRCLE, circles, (*COLOR, 1)
    scene = DisplayList(listed, np.empty(0), [])

    theirs = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    surface = skia.Surface(theirs, skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    canvas, paint, arguments = surface.getCanvas(), skia.Paint(skia.Color4f(*COLOR)), circles.tolist()
    paint.setAntiAlias(True)

    def draw_with_skia() -> None:
        canvas.clear(skia.ColorBLACK)
        for x, y, radius in arguments:
            canvas.drawCircle(x, y, radius, paint)

    peer = median_milliseconds(draw_with_skia, 5)
    print(f"skia-python        {peer:7.1f} ms")
    for threads in sorted({1, core_count()}):
        renderer = Renderer(WIDTH, HEIGHT, background=(0, 0, 0, 1), threads=threads)
        ours = median_milliseconds(lambda renderer=renderer: renderer.draw(scene), 41)
        print(f"threads: {threads:<9} {ours:7.1f} ms, {peer / ours:.0f} times as fast")
    difference = np.abs(renderer.draw(scene).astype(int) - theirs)[:, :, :3].mean()
    print(f"mean difference    {difference:7.1f} of 255")
    return 0 if peer / ours > TARGET and difference < LIKENESS else 1


if __name__ == "__main__":
    sys.exit(main())
