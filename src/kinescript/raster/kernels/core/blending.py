"""Porter-Duff blending of premultiplied colours, one column of 16 pixels at a time."""

from kinescript.raster.abi.bands import Column
from kinescript.raster.abi.items import BlendMode, DrawItem
from kinescript.raster.abi.structs import Floats
from kinescript.raster.kernels.dsl.compiler import inlined
from kinescript.raster.kernels.dsl.lanes import fma, minimum, splat

Color = tuple[Floats, Floats, Floats, Floats]


@inlined
def mix(source: Floats, under: Floats, source_alpha: Floats, under_alpha: Floats, mode: int) -> Floats:
    """Blend one premultiplied channel in a mode other than the normal one."""
    if mode == BlendMode.ADDITIVE:
        return minimum(source + under, 1.0)
    if mode == BlendMode.SCREEN:
        return source + under * (1.0 - source)
    if mode == BlendMode.MULTIPLY:
        return source * (1.0 - under_alpha) + under * (1.0 - source_alpha + source)
    return under * (1.0 - source_alpha)


@inlined
def blend(column: Column, red: Floats, green: Floats, blue: Floats, alpha: Floats, covered: Floats, mode: int) -> None:
    """Blend premultiplied pixels into a column, weighted by their coverage."""
    r, g, b = column.red, column.green, column.blue
    if not BlendMode.ADDITIVE <= mode <= BlendMode.ERASE:
        keep = fma(covered, -alpha, 1.0)
        r, g, b = fma(r, keep, red * covered), fma(g, keep, green * covered), fma(b, keep, blue * covered)
        if mode != BlendMode.ONTO_OPAQUE:
            column.alpha = fma(column.alpha, keep, alpha * covered)
    else:
        a, alpha = column.alpha, alpha * covered
        r, g = mix(red * covered, r, alpha, a, mode), mix(green * covered, g, alpha, a, mode)
        b, column.alpha = mix(blue * covered, b, alpha, a, mode), mix(alpha, a, alpha, a, mode)
    column.red, column.green, column.blue = r, g, b


@inlined
def blend_through(column: Column, source: Column, coverage: Floats, mode: int) -> None:
    """Blend one column into another, weighted by a coverage."""
    blend(column, source.red, source.green, source.blue, source.alpha, coverage, mode)


@inlined
def color_of(item: DrawItem) -> Color:
    return splat(item.red), splat(item.green), splat(item.blue), splat(item.alpha)
