"""Display lists built by hand, for the rasteriser's tests."""

import numpy as np

from kinescript.raster.renderer import Renderer
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import Bitmap

WHITE, BLACK = (1, 1, 1, 1), (0, 0, 0, 1)
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)
WIDTH, HEIGHT = 100, 75


class Scene:
    def __init__(self):
        self.commands, self.numbers, self.resources = [], [], []

    def add(
        self, kind, *values, color=WHITE, opacity=1, width=0, flags=0, numbers=(), resource=None, option=0, identity=1
    ):
        start, index = len(self.numbers), len(self.resources)
        self.numbers += np.ravel(numbers).tolist()
        if resource is not None:
            self.resources.append(resource)
        geometry = [*values, 0, 0, 0, 0, 0, 0][:6]
        if flags & commands.MITER_JOIN and kind != commands.RECT and len(values) <= commands.MITER_LIMIT:
            geometry[commands.MITER_LIMIT] = commands.DEFAULT_MITER_LIMIT
        flags |= commands.STROKED if width else 0
        head = identity, kind, flags, start, len(self.numbers) - start, index, option
        self.commands.append(commands.pack_command(*head, *geometry, width, *color, opacity))
        return self

    def extend(self, other):
        """With a scene that has no numbers or resources."""
        self.commands += other.commands
        return self

    def list(self):
        packed = np.frombuffer(b"".join(self.commands), commands.COMMAND)
        return DisplayList(packed, np.array(self.numbers, np.float64), self.resources)

    def pixels(self, width=WIDTH, height=HEIGHT, **options):
        return Renderer(width, height, **options).draw(self.list()).astype(int)

    def ink(self, width=WIDTH, height=HEIGHT, **options):
        """Coverage of each pixel, from 0 to 1."""
        return self.pixels(width, height, **options)[:, :, 3] / 255


def bitmap(pixels):
    pixels = np.ascontiguousarray(pixels, np.uint8)
    return Bitmap(pixels, bool(pixels[:, :, 3].min() == 255))
