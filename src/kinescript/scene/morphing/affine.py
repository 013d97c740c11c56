"""Arrays of affine matrices, of shape (n, 3, 3), which map column vectors."""

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.fields import Affine, Outline, Rotation, Text, Vector
from kinescript.scene.offsets import Floats

IDENTITY = np.identity(3)

_ZERO, _ONE, _COS, _SIN, _MINUS_SIN, _TEXT_WIDTH = range(len(Affine), len(Affine) + 6)
_ENTRIES = np.tile([_ONE, _ZERO, _ZERO, _ZERO, _ONE, _ZERO, _ZERO, _ZERO, _ONE], (len(commands.KINDS), 1))
"""For each kind, where the entries of its matrix lie among its fields and the numbers above."""
_ENTRIES[[commands.ENTER, commands.TRANSLATE], :6] = _ONE, _ZERO, Vector.X, _ZERO, _ONE, Vector.Y
_ENTRIES[commands.SCALE, :6] = Vector.X, _ZERO, _ZERO, _ZERO, Vector.Y, _ZERO
_ENTRIES[commands.ROTATE, :6] = _COS, _MINUS_SIN, _ZERO, _SIN, _COS, _ZERO
_ENTRIES[commands.MATRIX, :6] = Affine.A, Affine.C, Affine.E, Affine.B, Affine.D, Affine.F
_ENTRIES[commands.TEXT, :6] = _TEXT_WIDTH, _ZERO, Text.X, _ZERO, Text.SIZE, Text.Y
_ENTRIES[commands.PATH, :6] = _ONE, _ZERO, Outline.X, _ZERO, _ONE, Outline.Y


def own_matrices(kinds: NDArray[np.int32], values: Floats) -> Floats:
    """Return what each command adds to the current matrix. A TEXT and a PATH add the frame of their resource."""
    numbers = np.empty((len(kinds), _TEXT_WIDTH + 1))
    numbers[:, :_ZERO], numbers[:, _ZERO], numbers[:, _ONE] = values[:, :_ZERO], 0.0, 1.0
    numbers[:, _TEXT_WIDTH] = values[:, Text.SIZE] * values[:, Text.SQUEEZE]
    if commands.ROTATE in kinds:
        angles = values[:, Rotation.ANGLE]
        numbers[:, _COS], numbers[:, _SIN], numbers[:, _MINUS_SIN] = np.cos(angles), np.sin(angles), -np.sin(angles)
    return np.take_along_axis(numbers, _ENTRIES[kinds], axis=1).reshape(-1, 3, 3)


def as_fields(matrices: Floats) -> Floats:
    """Return the fields of a MATRIX command for each matrix."""
    return matrices[:, :2].transpose(0, 2, 1).reshape(-1, len(Affine))


def inverse(matrices: Floats) -> Floats:
    """Invert each matrix. One that flattens the plane draws nothing, so any finite answer will do for it."""
    a, c, e, b, d, f = matrices[:, :2].reshape(-1, 6).T
    determinants = a * d - b * c
    result = np.array([d, -c, c * f - d * e, -b, a, b * e - a * f, e, e, e])
    result /= np.where(determinants == 0, 1.0, determinants)
    result[6:] = IDENTITY[2, :, np.newaxis]
    return np.ascontiguousarray(result.T).reshape(-1, 3, 3)


def turns(matrices: Floats) -> Floats:
    """Return the angle by which each matrix rotates. A reflection has none."""
    a, c, _, b, d, _ = matrices[:, :2].reshape(-1, 6).T
    return np.where(a * d > b * c, np.arctan2(b - c, a + d), 0.0)


def blend(starts: Floats, ends: Floats, amount: float, pivots: Floats | None) -> Floats:
    """Interpolate matrices. With `pivots`, of shape (n, 3, 1), they turn rigidly about those, which move straight."""
    mixed = starts + (ends - starts) * amount
    if pivots is None:
        return mixed
    angles = turns(ends @ inverse(starts))
    turned = _rotations(angles * amount) @ (starts + (_rotations(-angles) @ ends - starts) * amount)
    turned[:, :, 2:] += (mixed - turned) @ pivots
    return turned


def _rotations(angles: Floats) -> Floats:
    return own_matrices(
        np.full(len(angles), commands.ROTATE, np.int32), np.repeat(angles[:, np.newaxis], _ZERO, axis=1)
    )
