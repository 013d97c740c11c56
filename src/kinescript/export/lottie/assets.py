"""The images and precompositions of one animation. Equal ones are written once."""

import json
from base64 import b64encode
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image
from xxhash import xxh3_128_digest

from kinescript.export.lottie.model import Json
from kinescript.media.images.encode import encode_png
from kinescript.playback.painter import Pixels
from kinescript.scene.resources import Bitmap

LARGEST_ENLARGEMENT = 2048
"""A pixelated image is enlarged to at most this many pixels along a side."""


class Picture(NamedTuple):
    """An image asset."""

    name: str
    width: int
    height: int


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


class Assets:
    def __init__(self) -> None:
        self.written: list[str] = []
        """The JSON of each asset, after those that it refers to."""
        self._precomps: dict[bytes, str] = {}
        self._pictures: dict[object, Picture] = {}
        self._bitmaps: dict[object, Bitmap] = {}
        self._digests: WeakKeyDictionary[Bitmap, object] = WeakKeyDictionary()

    def precomp(self, layers: list[Json]) -> str:
        text = compact(layers)
        if (digest := xxh3_128_digest(text.encode())) not in self._precomps:
            self._precomps[digest] = name = f"c{len(self.written)}"
            self.written.append(f'{{"id":"{name}","layers":{text}}}')
        return self._precomps[digest]

    def picture(self, pixels: Pixels) -> Picture:
        """Return the asset for RGBA pixels with straight alpha."""
        pixels = np.ascontiguousarray(pixels)
        if (key := _digest(pixels)) not in self._pictures:
            self._pictures[key] = name, width, height = Picture(f"i{len(self.written)}", *pixels.shape[1::-1])
            address = "data:image/png;base64," + b64encode(encode_png(pixels, "high")).decode()
            self.written.append(compact({"id": name, "w": width, "h": height, "u": "", "p": address, "e": 1}))
        return self._pictures[key]

    def interned(self, bitmap: Bitmap) -> Bitmap:
        """Return the first bitmap that had these pixels, so that one that is made in every frame keeps its track."""
        if bitmap not in self._digests:
            self._digests[bitmap] = _digest(bitmap.pixels)
        return self._bitmaps.setdefault(self._digests[bitmap], bitmap)

    def resampled(self, bitmap: Bitmap, scale: float, is_pixelated: bool) -> Picture:
        """Return the asset for a bitmap that is shown at up to `scale` times its size.

        Players always smooth an enlarged image, and alias a much reduced one, so it is resized by a power of two.
        """
        height, width, _ = bitmap.pixels.shape
        most = max(np.floor(np.log2(LARGEST_ENLARGEMENT / max(width, height))), 0) if is_pixelated else 0
        factor = 2 ** min(np.ceil(np.log2(scale) - 1e-6), most)
        size = max(round(width * factor), 1), max(round(height * factor), 1)
        if (bitmap, size) not in self._pictures:
            image = Image.frombytes("RGBa", (width, height), bitmap.pixels.tobytes())
            self._pictures[bitmap, size] = self.picture(
                np.asarray(image.resize(size, Image.Resampling.BOX).convert("RGBA"))
            )
        return self._pictures[bitmap, size]


def _digest(pixels: Pixels) -> object:
    return pixels.shape, xxh3_128_digest(np.ascontiguousarray(pixels).data)
