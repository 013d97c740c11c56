"""A contact sheet: labelled thumbnails from across an animation, in one PNG."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kinescript.export.output import StagedOutput
from kinescript.export.writer import Writer
from kinescript.media.images.encode import encode_png
from kinescript.playback.frame import Frame

TILE_SIDE = 480
"""The longer side of a thumbnail, at most."""
NARROWEST_CELL = 180
"""The least width of a cell, which leaves room for its label."""
SHEET_ASPECT = 2
GAP, LABEL_HEIGHT, LABEL_SIZE, CHECK_SIDE = 16, 26, 15, 8
PAPER, TIME_INK, FRAME_INK = "#2b2d33", "#f2f3f5", "#a4a8b3"

Tile = tuple[int, Image.Image]


class SheetWriter(Writer[Tile]):
    def capture(self, frame: Frame) -> Tile:
        tile = Image.fromarray(frame.pixels)
        tile.thumbnail((TILE_SIDE, TILE_SIDE), Image.Resampling.LANCZOS)
        return frame.index, Image.alpha_composite(_checkerboard(*tile.size), tile)

    def encode(self, pictures: Iterable[Tile]) -> Iterator[bytes]:
        tiles = list(pictures)
        width, height = tiles[0][1].size
        across, down = max(width, NARROWEST_CELL) + GAP, height + LABEL_HEIGHT + GAP
        columns = min(
            (count for count in range(1, len(tiles) + 1) if len(tiles) % count == 0),
            key=lambda count: abs(math.log(count * across / (len(tiles) / count * down) / SHEET_ASPECT)),
        )
        sheet = Image.new("RGBA", (columns * across + GAP, len(tiles) // columns * down + GAP), PAPER)
        pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(LABEL_SIZE)
        for place, (index, tile) in enumerate(tiles):
            x, y = GAP + place % columns * across, GAP + place // columns * down
            sheet.paste(tile, (x, y))
            baseline = y + height + LABEL_HEIGHT - 6
            pen.text((x, baseline), f"{float(index / self.spec.fps):.2f} s", TIME_INK, font, "ls")
            pen.text((x + across - GAP, baseline), f"frame {index}", FRAME_INK, font, "rs")
        yield encode_png(np.asarray(sheet), self.spec.quality)

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        output.staged().write_bytes(b"".join(segments))


def _checkerboard(width: int, height: int) -> Image.Image:
    y, x = np.ogrid[:height, :width]
    return Image.fromarray(np.where((x // CHECK_SIDE + y // CHECK_SIDE) % 2, 110, 140).astype(np.uint8)).convert("RGBA")
