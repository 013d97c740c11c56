"""A contact sheet: labelled thumbnails from across an animation, in one PNG."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from kinescript.export.output import StagedOutput
from kinescript.export.storyboard import storyboard
from kinescript.export.writer import Writer
from kinescript.media.images.encode import encode_png
from kinescript.playback.frame import Frame

TILE_SIDE = 480
"""The longer side of a thumbnail, at most."""
NARROWEST_CELL = 180
"""The least width of a cell, which leaves room for its label."""
SHEET_ASPECT = 2
GAP, LABEL_HEIGHT, LABEL_SIZE, CHECK_SIDE = 16, 26, 15, 8
LABEL_FONT = Path(__file__).parents[2] / "media" / "text" / "data" / "Inter.ttf"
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
        columns = _columns_for(len(tiles), across / down)
        sheet = Image.new("RGBA", (columns * across + GAP, math.ceil(len(tiles) / columns) * down + GAP), PAPER)
        pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(LABEL_FONT, LABEL_SIZE)
        captions = storyboard(self.player.schedule, self.spec.frames, self.spec.fps)
        for place, (index, tile) in enumerate(tiles):
            x, y = GAP + place % columns * across, GAP + place // columns * down
            sheet.paste(tile, (x, y))
            baseline = y + height + LABEL_HEIGHT - 6
            time = f"{float(index / self.spec.fps):.2f} s"
            caption = _shortened(captions[index] or f"frame {index}", font, across - 2 * GAP - font.getlength(time))
            pen.text((x, baseline), time, TIME_INK, font, "ls")
            pen.text((x + across - GAP, baseline), caption, FRAME_INK, font, "rs")
        yield encode_png(np.asarray(sheet), self.spec.quality)

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        output.staged().write_bytes(b"".join(segments))


def _columns_for(count: int, aspect: float) -> int:
    """Return the number of columns that makes the best shape, with few cells left empty."""

    def cost(columns: int) -> float:
        rows = math.ceil(count / columns)
        return abs(math.log(columns * aspect / rows / SHEET_ASPECT)) + 3 * (columns * rows - count) / count

    return min(range(1, count + 1), key=cost)


def _shortened(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    whole = text = " ".join(text[:200].split())
    while text and font.getlength(text + "…" * (text != whole)) > width:
        text = text[:-1]
    return text + "…" * (text != whole)


def _checkerboard(width: int, height: int) -> Image.Image:
    y, x = np.ogrid[:height, :width]
    return Image.fromarray(np.where((x // CHECK_SIDE + y // CHECK_SIDE) % 2, 110, 140).astype(np.uint8)).convert("RGBA")
