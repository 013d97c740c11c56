"""Reads a PNG, JPEG or WebP file as a browser would show it: upright, in sRGB."""

import io
import struct
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, UnidentifiedImageError
from PIL.ExifTags import Base

from kinescript.diagnostics import Fault
from kinescript.scene.resources import Bitmap

FORMATS = ("PNG", "JPEG", "WEBP")
MAX_PIXELS = 80_000_000
"""Above a 61-megapixel camera's pictures. It is checked in the header, before anything is decompressed."""

# What Pillow's readers raise for damaged data.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, IndexError, TypeError, struct.error)
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_bitmap(path: Path, room: int = MAX_PIXELS) -> Bitmap:
    """The first frame of a file. `room` is how many pixels the caller can still take."""
    name = path.name
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=FORMATS) as image:
                _check_size(name, image.width * image.height, room)
                return to_bitmap(image)
        except Image.DecompressionBombError as error:
            raise _too_large(name) from error
        except UnidentifiedImageError as error:
            raise Fault(f'"{name}" is not a PNG, JPEG or WebP image', "save it as one of those") from error
        except _DAMAGE as error:
            raise Fault(f'the image "{name}" is damaged: {error}') from error


def to_bitmap(image: Image.Image) -> Bitmap:
    profile = image.info.get("icc_profile")
    uprighting = _uprighting(image)
    color, alpha = _split(image)
    picture = _to_srgb(color, profile).convert("RGBA")
    opaque = alpha is None or alpha.getextrema() == (255, 255)
    if alpha is not None and not opaque:
        picture.putalpha(alpha)
        picture = picture.convert("RGBa")
    return Bitmap(np.array(picture if uprighting is None else picture.transpose(uprighting)), opaque)


def _check_size(name: str, pixels: int, room: int) -> None:
    if pixels > MAX_PIXELS:
        raise _too_large(name)
    if pixels > room:
        raise Fault(f'there is no room for "{name}" beside the other images', "scale them down to their size on screen")


def _too_large(name: str) -> Fault:
    return Fault(f'the image "{name}" has more than {MAX_PIXELS:,} pixels', "scale it down to its size on screen")


def _uprighting(image: Image.Image) -> Image.Transpose | None:
    image.load()  # Outside the `try`: damaged pixels are an error, but damaged metadata spoils no picture.
    try:
        return _UPRIGHTING.get(image.getexif().get(Base.Orientation, 1))
    except _DAMAGE:
        return None


def _split(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colours as 8-bit L, RGB or CMYK, and the alpha if there is any."""
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's `convert` would clip instead of scaling.
        levels, key = np.asarray(image).astype(np.uint32), image.info.get("transparency")
        gray = Image.fromarray(((levels + 128) // 257).astype(np.uint8))
        return gray, None if key is None else Image.fromarray(levels != key).convert("L")
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if not image.has_transparency_data:
        return image.convert(mode), None
    image = image.convert("RGBA")
    return image.convert(mode), image.getchannel("A")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Like browsers, this ignores a profile that is damaged or does not fit the image."""
    if not profile:
        return image
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    except (OSError, ImageCms.PyCMSError):
        return image
