"""Converts pixels to sRGB from a colour space that is given by primaries and a transfer function, not by a profile.

Where the standards leave a choice, as in the curve of BT.709 and in tone mapping, this module follows Chromium.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats: TypeAlias = NDArray[np.floating]
Transfer: TypeAlias = Callable[[Floats], Floats]
"""A transfer function maps a signal in 0..1 to linear light, in which 1 is reference white."""
Chromaticities: TypeAlias = tuple[float, ...]
"""The x and y of white, red, green and blue."""

D65, ILLUMINANT_C = (0.3127, 0.329), (0.31, 0.316)
SRGB: Chromaticities = (*D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])

WHITE_NITS, PEAK_NITS = 203, 1000
BT2020_LUMINANCE = np.array([0.2627, 0.678, 0.0593], np.float32)

LINEAR_STEPS = 2**14 - 1
STRIP_PIXELS = 1 << 16
"""Pixels are converted this many at a time, so that their floats stay in the processor's cache."""


def power(exponent: float) -> Transfer:
    return lambda signal: signal**exponent


def _srgb(signal: Floats) -> Floats:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _smpte_240(signal: Floats) -> Floats:
    return np.where(signal < 0.0913, signal / 4, ((signal + 0.1115) / 1.1115) ** (1 / 0.45))


def _pq(signal: Floats) -> Floats:
    root = signal ** (1 / 78.84375)
    return (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610) * 10_000 / WHITE_NITS


def _hlg(signal: Floats) -> Floats:
    """Return scene light. `_tone_mapped` converts it to display light."""
    return np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)


# The code points of ITU-T H.273.
PRIMARIES: dict[int, Chromaticities] = {
    1: SRGB,
    4: (*ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    **dict.fromkeys((6, 7), (*D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),
    8: (*ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    12: (*D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),
    22: (*D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}
TRANSFERS: dict[int, Transfer] = {
    **dict.fromkeys((1, 6, 11, 14, 15), power(2.4)),
    4: power(2.2),
    5: power(2.8),
    7: _smpte_240,
    8: power(1),
    13: _srgb,
    16: _pq,
    17: lambda signal: signal**2.6 * 52.37 / 48,
    18: _hlg,
}


@dataclass(frozen=True)
class ColorSpace:
    transfer: Transfer
    primaries: Chromaticities = SRGB

    def to_srgb(self, image: Image.Image) -> Image.Image:
        """Convert an 8-bit L or RGB image from this space to sRGB, clipping the colours that are out of gamut."""
        light = self.transfer(np.linspace(0, 1, 256)).astype(np.float32)
        if self.primaries == SRGB and self.transfer not in (_pq, _hlg):
            return image.point(_encoded(light).tolist() * len(image.getbands()))
        try:
            with np.errstate(all="raise"):
                matrix = self._matrix()
        except (np.linalg.LinAlgError, FloatingPointError):  # The primaries span no gamut, so browsers ignore them.
            return image
        encoding = _encoded(np.linspace(0, 1, LINEAR_STEPS + 1))
        pixels = np.array(image.convert("RGB"))
        for strip in np.array_split(pixels.reshape(-1, 3), pixels.size // 3 // STRIP_PIXELS + 1):
            linear = self._tone_mapped(light.take(strip)) @ matrix
            strip[:] = encoding.take((linear.clip(0, 1) * LINEAR_STEPS + 0.5).astype(np.uint16))
        return Image.fromarray(pixels)

    def signal_to_srgb(self, signal: Floats) -> Floats:
        """Convert rows of red, green and blue, from 0 to 1, as `to_srgb` does but without rounding."""
        return _srgb_signal((self._tone_mapped(self.transfer(signal)) @ self._matrix()).clip(0, 1))

    def _matrix(self) -> Floats:
        return np.linalg.solve(_to_cones(SRGB), _to_cones(self.primaries)).T.astype(np.float32)

    def _tone_mapped(self, light: Floats) -> Floats:
        """Map HDR up to white into the lower half of the range, and highlights into the rest, by Reinhard's curve."""
        if self.transfer not in (_pq, _hlg):
            return light
        peak = PEAK_NITS / WHITE_NITS
        if self.transfer is _hlg:
            light = light * peak * (light @ BT2020_LUMINANCE)[:, None] ** 0.2
        over = np.clip(light.max(axis=1, keepdims=True) - 1, 0, None)
        highlight = np.minimum(over * (1 + over / (peak - 1) ** 2) / (1 + over), 1)
        mapped: Floats = light * (1 + highlight) / (2 + 2 * over)
        return mapped


def _to_cones(space: Chromaticities) -> Floats:
    """Return the matrix from linear RGB to Bradford cone responses, scaled so that the space's white is (1, 1, 1)."""
    x, y = np.reshape(space, (4, 2)).T
    cones = BRADFORD @ np.array([x, y, 1 - x - y])
    primaries = cones[:, 1:] / cones[:, :1]
    matrix: Floats = primaries * np.linalg.solve(primaries, np.ones(3))
    return matrix


def _srgb_signal(light: Floats) -> Floats:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def _encoded(light: Floats) -> NDArray[np.uint8]:
    levels: NDArray[np.uint8] = np.rint(_srgb_signal(light).clip(0, 1) * 255).astype(np.uint8)
    return levels
