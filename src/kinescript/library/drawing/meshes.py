"""Grids and meshes.

Separate shapes that share an edge can show a pale seam along it. The cells and triangles of these do not.
"""

from itertools import chain
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.library.parameters import Opacity
from kinescript.library.registry import Role, builtin, memoised
from kinescript.runtime.identity import scope_of
from kinescript.runtime.run import Run
from kinescript.runtime.values.arguments import pack_colors, pack_points
from kinescript.runtime.values.conversions import to_int, wrong_kind
from kinescript.runtime.values.model import WHITE, Array, Color, Identity, is_array
from kinescript.scene import commands
from kinescript.scene.fields import Outline
from kinescript.scene.resources import Bitmap

_grids: Memo[Bitmap] = Memo(budget=16 << 20)
"""A grid that has not changed keeps its bitmap, so the rasteriser need not paint it again."""


@memoised()
def _grid_bitmap(run: Run, colors: Array) -> Bitmap:
    rows = list(colors)
    for index, row in enumerate(rows):
        if not is_array(row):
            wrong_kind(row, f"row {index}", "an array of colours")
        if len(row) != len(rows[0]):
            raise Fault(f"row {index} has {len(row)} colours, but row 0 has {len(rows[0])}", argument="colors")
    run.budget.charge(len(rows) * (1 + len(rows[0])))
    cells = np.frombuffer(b"".join(map(pack_colors, rows))).reshape(len(rows), len(rows[0]), 4).clip(0, 1)
    cells[:, :, :3] *= cells[:, :, 3:]
    pixels = (cells * 255 + 0.5).astype(np.uint8) if cells.size else np.zeros((1, 1, 4), np.uint8)
    key = pixels.shape, pixels.tobytes()
    opaque = bool((pixels[:, :, 3] == 255).all())
    return _grids.get(key) or _grids.put(key, Bitmap(pixels, opaque), 16_000 + 3 * pixels.nbytes)


@builtin("draw::grid", role=Role.DRAWING)
def grid(
    run: Run,
    identity: Identity,
    colors: Annotated[Array, "The rows from the top, each an array of colours from the left."],
    x: Annotated[float, "The left edge."] = 0.0,
    y: Annotated[float, "The top edge."] = 0.0,
    width: Annotated[float | None, "The width of all the columns, or else `@width`; a negative one flips it."] = None,
    height: Annotated[float | None, "The height of all the rows, or else `@height`; a negative one flips it."] = None,
    opacity: Opacity = 1.0,
    smooth: Annotated[bool, "Whether to blend from the centre of each cell to the next."] = False,
) -> None:
    """Draws a table of colours, such as a heat map, as cells of equal size.

    Example:
        draw::grid([["tomato", "gold", "teal"], ["navy", "white", "plum"]], x: 20, y: 20, width: 180, height: 120)
    """
    if len(colors):
        run.recorder.add(
            commands.IMAGE, identity, x, y, run.width if width is None else width,
            run.height if height is None else height, color=WHITE, opacity=opacity,
            flags=0 if smooth else commands.PIXELATED, resource=run.recorder.keep(_grid_bitmap(run, colors)),
        )  # fmt: skip


@builtin("draw::triangles", role=Role.DRAWING)
def triangles(
    run: Run,
    identity: Identity,
    points: Annotated[Array, "An array of `[x, y]`. Without `indices`, each three are a triangle."],
    colors: Annotated[Array | None, "A colour for each triangle."] = None,
    indices: Annotated[Array | None, "For each triangle, an array of three positions in `points`."] = None,
    color: Annotated[Color | None, "One colour for all; by default black or white, whichever shows."] = None,
    opacity: Opacity = 1.0,
) -> None:
    """Draws a mesh of triangles in order, each in a flat colour. Those with two points in common leave no seam.

    Example:
        let corners = [[20, 20], [180, 40], [160, 160], [40, 140]]
        draw::triangles(corners, ["tomato", "gold"], indices: [[0, 1, 2], [0, 2, 3]])
    """
    run.budget.charge(len(points) + 3 * len(indices or ()))
    corners = _corners(np.frombuffer(pack_points(points), np.complex128), indices)
    if colors is not None and len(colors) != len(corners):
        raise Fault(f"there are {len(corners)} triangles, but {len(colors)} colours", argument="colors")
    facets, numbers = np.zeros(len(corners), commands.COMMAND), np.arange(len(corners))
    facets["identity"] = scope_of(identity) + numbers
    facets["kind"], facets["flags"] = commands.POLYGON, commands.CLOSED | commands.FACET
    facets["start"], facets["count"] = len(run.recorder.numbers) // 8 + 6 * numbers, 6
    facets["option"] = _shared_edges(corners) @ (1, 2, 4)
    values = facets["values"]
    values[:, Outline.TRIM_END], values[:, commands.OPACITY] = 1.0, opacity
    paints = color or run.foreground if colors is None else np.frombuffer(pack_colors(colors)).reshape(-1, 4)
    values[:, commands.RED : commands.ALPHA + 1] = paints
    run.recorder.numbers += corners.tobytes()
    run.recorder.emit(facets.tobytes())


def _corners(points: NDArray[np.complex128], indices: Array | None) -> NDArray[np.complex128]:
    """Return a line of three points for each triangle."""
    if indices is None:
        if len(points) % 3:
            raise Fault(f"{len(points)} points do not make whole triangles", "give three for each", "points")
        return points.reshape(-1, 3)
    triples = list(indices)
    if not all(is_array(triple) and len(triple) == 3 for triple in triples):
        raise Fault("each of `indices` must be an array of three ints", "as in `[[0, 1, 2], [0, 2, 3]]`", "indices")
    flat = np.array([to_int(index, "an index") for index in chain.from_iterable(triples)], np.int64)
    if len(outside := flat[(flat < 0) | (flat >= len(points))]):
        raise Fault(f"there is no point {outside[0]}: there are {len(points)}, counted from 0", argument="indices")
    return points[flat].reshape(-1, 3)


def _shared_edges(corners: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Mark each edge that has another triangle on its other side. Where a mesh folds over, both are on one side."""
    with np.errstate(all="ignore"):
        sides = corners[:, 1:] - corners[:, :1]
        area = (sides[:, :1].conj() * sides[:, 1:]).imag
    starts = np.unique(corners, return_inverse=True)[1].reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    forwards, backwards = starts * starts.size + ends, ends * starts.size + starts
    clockwise, reverse = np.where(area > 0, forwards, backwards), np.where(area > 0, backwards, forwards)
    return np.isin(reverse, clockwise[area[:, 0] != 0])
