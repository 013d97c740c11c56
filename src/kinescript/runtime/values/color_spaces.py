"""The colour spaces of CSS Color 4, each as a function from its coordinates to linear sRGB.

Results are not clamped, so a colour outside the sRGB gamut has a channel below 0 or above 1.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

Triple: TypeAlias = tuple[float, float, float]
Matrix: TypeAlias = tuple[Triple, Triple, Triple]

# Each matrix leads to linear sRGB. Those of D50 spaces include the Bradford adaptation to D65.
_SRGB = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_P3 = (1.2249402, -0.2249402, 0.0), (-0.042057, 1.042057, 0.0), (-0.0196376, -0.078636, 1.0982736)
_A98 = (1.3983557, -0.3983557, 0.0), (0.0, 1.0, 0.0), (0.0, -0.042929, 1.042929)
_PHOTO = ((2.0343675, -0.7276345, -0.3067331), (-0.2288268, 1.2317534, -0.0029266), (-0.0085584, -0.1532682, 1.1618266))
_REC2020 = (1.660491, -0.5876411, -0.0728499), (-0.1245505, 1.1328999, -0.0083494), (-0.0181508, -0.1005789, 1.1187297)
_XYZ_D50 = (3.1341359, -1.617386, -0.4906622), (-0.9787955, 1.9162544, 0.0334429), (0.0719554, -0.2289768, 1.405386)
_XYZ_D65 = (3.2409699, -1.5373832, -0.4986108), (-0.9692436, 1.8759675, 0.0415551), (0.0556301, -0.203977, 1.0569715)
_D50_X, _D50_Z = 0.3457 / 0.3585, (1 - 0.3457 - 0.3585) / 0.3585


def to_linear(channel: float) -> float:
    """Decode an sRGB channel to linear light."""
    return channel / 12.92 if channel <= 0.04045 else float(((channel + 0.055) / 1.055) ** 2.4)


_RGB_SPACES: dict[str, tuple[Callable[[float], float], Matrix]] = {
    "srgb": (to_linear, _SRGB),
    "srgb-linear": (float, _SRGB),
    "display-p3": (to_linear, _P3),
    "display-p3-linear": (float, _P3),
    "a98-rgb": (lambda channel: channel ** (563 / 256), _A98),
    "prophoto-rgb": (lambda channel: channel / 16 if channel <= 1 / 32 else channel**1.8, _PHOTO),
    "rec2020": (lambda channel: channel**2.4, _REC2020),
    "xyz": (float, _XYZ_D65),
    "xyz-d65": (float, _XYZ_D65),
    "xyz-d50": (float, _XYZ_D50),
}
"""The transfer function and matrix of each space that `color()` can name."""


def from_rgb_space(name: str, coordinates: Triple) -> Triple:
    transfer, matrix = _RGB_SPACES[name]
    return _product(matrix, *[math.copysign(transfer(abs(value)), value) for value in coordinates])


def from_lab(lightness: float, green_red: float, blue_yellow: float) -> Triple:
    """Convert CIE Lab, with a lightness from 0 to 100."""
    y = (lightness + 16) / 116
    return _product(_XYZ_D50, _D50_X * _cubed(y + green_red / 500), _cubed(y), _D50_Z * _cubed(y - blue_yellow / 200))


def from_oklab(lightness: float, green_red: float, blue_yellow: float) -> Triple:
    # The two matrices that define Oklab: to the cube roots of the cones' responses, and on to linear sRGB.
    long = lightness + 0.3963377774 * green_red + 0.2158037573 * blue_yellow
    medium = lightness - 0.1055613458 * green_red - 0.0638541728 * blue_yellow
    short = lightness - 0.0894841775 * green_red - 1.2914855480 * blue_yellow
    long, medium, short = long * long * long, medium * medium * medium, short * short * short
    return (
        4.0767416621 * long - 3.3077115913 * medium + 0.2309699292 * short,
        -1.2684380046 * long + 2.6097574011 * medium - 0.3413193965 * short,
        -0.0041960863 * long - 0.7034186147 * medium + 1.7076147010 * short,
    )


def _cubed(value: float) -> float:
    """Invert Lab's transfer function, which is a cube with a linear segment near black."""
    return value**3 if value > 6 / 29 else (116 * value - 16) * 27 / 24389


def _product(matrix: Matrix, x: float, y: float, z: float) -> Triple:
    red, green, blue = [a * x + b * y + c * z for a, b, c in matrix]
    return red, green, blue
