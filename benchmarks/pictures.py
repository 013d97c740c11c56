"""The images that scenes draw, and the test of whether two frames show the same thing."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

BLOCK = 8


class Difference(NamedTuple):
    """A difference between means of 8×8 blocks, in levels of 255. Rasterisers shade edges differently, but agree on
    areas.
    """

    mean: float
    worst: float

    def judged(self, tolerance: "Difference") -> tuple[bool, str]:
        """Return whether this is within a tolerance, and a table cell for it."""
        matches = self.mean <= tolerance.mean and self.worst <= tolerance.worst
        return matches, f"{self.mean:.2f}, {self.worst:.0f}" + ("" if matches else " **(differ)**")


SHAPES = Difference(mean=3, worst=24)
"""Skia covers 5% too little of a dot of radius 2, which adds up in a crowd. A missing one moves its block by 40."""
TEXT = Difference(mean=4, worst=56)
"""Skia thickens light letters and fits them to the pixel grid. A word out of place moves a block by over 100."""
VIDEO = Difference(mean=4, worst=56)
"""Two lossy encoders add their noise, and Manim sets its text through Pango."""


def difference(ours: Pixels, theirs: Pixels) -> Difference:
    height, width, _ = ours.shape
    signed = ours[..., :3].astype(np.float32) - theirs[..., :3]
    blocks = np.abs(signed.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3).mean(axis=(1, 3)))
    return Difference(float(blocks.mean()), float(blocks.max()))


def save_pair(ours: Pixels, theirs: Pixels, path: Path) -> None:
    """Save two frames side by side, with ours on the left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.hstack([ours[..., :3], theirs[..., :3]])).save(path, compress_level=1)


def write_images(folder: Path) -> None:
    """photo.png is opaque, with detail at every scale; sprite.png is a shaded ball with a soft edge."""
    random, size = np.random.default_rng(0), (1280, 720)
    octaves = [
        Image.fromarray(random.integers(0, 256, (9 * n, 16 * n, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
        for n in (1, 4, 16)
    ]
    Image.fromarray(np.average(octaves, axis=0, weights=(4, 2, 1)).astype(np.uint8)).save(folder / "photo.png")

    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    light = 1 - np.hypot(x + 0.4, y + 0.4) / 1.6
    channels = np.dstack([0.4 + light, light, 0.3 + 0.4 * light, 6 * (1 - np.hypot(x, y))])
    Image.fromarray((255 * channels.clip(0, 1)).astype(np.uint8)).save(folder / "sprite.png")
