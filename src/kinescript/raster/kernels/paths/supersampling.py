"""Corrects the coverage of a fill whose contours overlap, by computing the winding number at 16 points a pixel."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.core.matrix import ALMOST_ONE
from kinescript.raster.kernels.dsl.compiler import native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, minimum, splat, to_bytes, to_floats, where
from kinescript.raster.kernels.dsl.pointers import after, as_bytes, as_u8, view
from kinescript.raster.kernels.paths.fills import FillEdge
from kinescript.raster.kernels.paths.pieces import PieceList, listed_in

SAMPLES = LANES
SCATTER = 7
"""Sample k lies in row k of a pixel's 16 by 16 grid, and in column `SCATTER * k % 16`."""
NOISE = 0.13
"""Samples are coarse, so they overrule the exact area only where they differ from it by more than this."""


@native
def supersample_fill(band: Band, item: DrawItem) -> None:
    pieces, left, right = after(PieceList, item), item.bounds.left, item.bounds.right
    # This holds the change in winding from the previous column, by column, sample and row. Overflow is harmless.
    changes = as_u8(band.windings)
    first, end = listed_in(band, item)
    for position in range(first, end):
        edge = view(FillEdge, pieces.memory)[pieces.order[position]]
        y0, y1 = (edge.y0 - band.top) * SAMPLES - 0.5, (edge.y1 - band.top) * SAMPLES - 0.5
        direction, slope = 1 if y1 > y0 else -1, (edge.x1 - edge.x0) / (y1 - y0)
        origin = edge.x0 - y0 * slope + (1 - 0.5 / SAMPLES)
        top, bottom = minimum(y0, y1) + ALMOST_ONE, maximum(y0, y1) + ALMOST_ONE
        for line in range(int(clamp(top, 0, TILE * SAMPLES)), int(clamp(bottom, 0, TILE * SAMPLES))):
            sample = line & (SAMPLES - 1)
            x = int(clamp(origin + line * slope - (sample * SCATTER & (SAMPLES - 1)) * (1 / SAMPLES), left, right))
            changes[(x * SAMPLES + sample) * TILE + (line >> 4)] += direction

    windings, coverage, zero = as_bytes(band.scratch), band.coverage, to_bytes(splat(0))
    counted = 1 if pieces.even_odd else 0xFF
    for sample in range(SAMPLES):
        windings[sample] = zero
    for x in range(left, right + 1):
        column, hits = band.windings + x * SAMPLES, zero
        for sample in range(SAMPLES):
            winding = windings[sample] = windings[sample] + column[sample]
            column[sample] = zero
            hits += where((winding & counted) != 0, zero + 1, zero)
        sampled = to_floats(hits) * (1 / SAMPLES)
        coverage[x] = where(abs(sampled - coverage[x]) <= NOISE, coverage[x], sampled)
