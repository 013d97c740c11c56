"""Builds the list of spans: the ranges of columns that the current shape covers in the current band."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.structs import Floats
from kinescript.raster.kernels.dsl.compiler import inlined
from kinescript.raster.kernels.dsl.lanes import iota, splat


@inlined
def clear_spans(band: Band) -> None:
    band.span_count, band.uniform, band.constant_y = 0, splat(1.0), False


@inlined
def add_span(band: Band, left: int, right: int, uniform: bool) -> None:
    """List a range of columns that the shape covers. Spans must be added from left to right."""
    if left < right:
        span = band.spans[band.span_count]
        span.left, span.right, span.uniform = left, right, uniform
        band.span_count += 1


@inlined
def extend_spans(band: Band, left: int, right: int, uniform: bool) -> None:
    """Add a span, merging it with the previous one if it can."""
    last = band.spans[band.span_count - 1]
    if band.span_count and last.right == left and last.uniform == uniform:
        last.right = right
    else:
        add_span(band, left, right, uniform)


@inlined
def row_centres(band: Band, origin: float) -> Floats:
    """Return how far each row's centre is below `origin`."""
    return iota() + (band.top + 0.5 - origin)
