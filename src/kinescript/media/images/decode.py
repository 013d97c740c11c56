"""Reads an image file as a browser would show it: upright, in sRGB."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base

from kinescript.base.diagnostics import Fault
from kinescript.media.images.png import SIGNATURE, Png
from kinescript.scene.resources import Bitmap

MAX_PIXELS = 80_000_000
"""This admits a 61-megapixel camera's pictures. It is checked in the header, before anything is decompressed."""

_FORMATS = ("JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
# What Pillow's readers raise for damaged data.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, IndexError, TypeError, RuntimeError, struct.error)
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TURNED_ON_ITS_SIDE = range(5, 9)


def read_size(path: Path) -> tuple[int, int]:
    """Return the width and height of an image after EXIF orientation, without decoding it."""
    with _opened(path) as (image, _):
        return (image.height, image.width) if _orientation(image) in _TURNED_ON_ITS_SIDE else image.size


def read_bitmap(path: Path, is_data: bool = False) -> Bitmap:
    """Decode the first frame of a file. With `is_data`, its channels are left as they are stored."""
    with _opened(path) as (image, png):
        if image.info.get("default_image") and getattr(image, "is_animated", False):
            image.seek(1)  # The picture before it is only for programs that know no APNG.
        return to_bitmap(image, png, is_data)


def read_frames(path: Path) -> Iterator[Bitmap]:
    """Decode each frame of an animated WebP file in turn."""
    try:
        with Image.open(io.BytesIO(path.read_bytes()), formats=["WEBP"]) as image:
            yield from map(to_bitmap, ImageSequence.Iterator(image))
    except _DAMAGE as error:
        raise Fault(f'the image "{path.name}" is damaged: {error}') from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Image.Image, Png | None]]:
    """Open an image without decoding it. Any damage that is found inside the `with` block becomes a `Fault`."""
    name = path.name
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            png = Png(file.read()) if file.peek().startswith(SIGNATURE) else None
            with png.open() if png else Image.open(file, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise _too_large(name)
                yield image, png
        except Image.DecompressionBombError as error:
            raise _too_large(name) from error
        except UnidentifiedImageError as error:
            raise Fault(
                f'"{name}" is not a PNG, JPEG, WebP, AVIF, GIF, BMP or TIFF image', "save it as one of those"
            ) from error
        except _DAMAGE as error:
            raise Fault(f'the image "{name}" is damaged: {error}') from error


def to_bitmap(image: Image.Image, png: Png | None = None, is_data: bool = False) -> Bitmap:
    uprighting = _UPRIGHTING.get(_orientation(image))
    color, alpha = _split(image)
    if png is not None:
        color = color.convert("L") if png.is_gray else color  # Pillow opens 16-bit grey with alpha as RGBA.
        alpha = png.keyed_alpha() or alpha
    if not is_data:
        color = _to_srgb(color, png.profile() if png else image.info.get("icc_profile"), png)
    picture = color.convert("RGBA")
    opaque = alpha is None or alpha.getextrema() == (255, 255)
    if alpha is not None and not opaque:
        picture.putalpha(alpha)
        picture = picture.convert("RGBa")
    return Bitmap(np.array(picture if uprighting is None else picture.transpose(uprighting)), opaque)


def _too_large(name: str) -> Fault:
    return Fault(f'the image "{name}" has more than {MAX_PIXELS:,} pixels', "scale it down to its size on screen")


def _orientation(image: Image.Image) -> int:
    """Return the EXIF orientation. As in browsers, XMP is ignored, although Pillow would fall back on it."""
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif", b""))
        return int(exif.get(Base.Orientation, 1))
    except _DAMAGE:  # Damaged metadata spoils no picture.
        return 1


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """Split an image into its colours, as 8-bit L, RGB or CMYK, and its alpha if it has any."""
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's `convert` would clip instead of scaling.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)), None
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if not image.has_transparency_data:
        return image.convert(mode), None
    image = image.convert("RGBA")
    return image.convert(mode), image.getchannel("A")


def _to_srgb(image: Image.Image, profile: bytes | None, png: Png | None) -> Image.Image:
    """Convert to sRGB. As in browsers, a profile that is damaged or does not fit the image is ignored."""
    if profile:
        with suppress(OSError, ImageCms.PyCMSError):
            source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image
    space = png and png.color_space()
    return space.to_srgb(image) if space else image
