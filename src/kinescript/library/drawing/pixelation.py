"""Pixelation.

These effects cut the picture into cells, and give each the colour at its centre. The grid starts at the top left of
the frame or layer, and an angle turns it about the middle.
"""

from typing import Annotated

from kinescript.library.drawing.effects import Degrees, Radians
from kinescript.library.drawing.shape_commands import radians
from kinescript.library.registry import STOPS_AT_ZERO, Role, builtin
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import TRANSPARENT, Color, Identity
from kinescript.scene import effects
from kinescript.scene.commands import EFFECT

Gap = Annotated[float, "The space between neighbouring cells, which is not part of their size.", STOPS_AT_ZERO]
GapColor = Annotated[Color, "The colour between the cells."]
Side = Annotated[float, "The length of a side.", STOPS_AT_ZERO]
Tips = Annotated[float, "The diameter of the circle through the tips.", STOPS_AT_ZERO]


def _add_cells(
    run: Run, identity: int, shape: int, width: float, height: float, gap: float, gap_color: Color, angle: float
) -> None:
    run.recorder.add(EFFECT, identity, width, height, gap, angle, *run.effect_bounds, color=gap_color, option=shape)


@builtin("effect::pixelate", role=Role.DRAWING)
def pixelate(
    run: Run,
    identity: Identity,
    size: Side = 10.0,
    gap: Gap = 0.0,
    gap_color: GapColor = TRANSPARENT,
    average: Annotated[
        bool, "Whether a cell takes the mean of its pixels, which flickers less as things move."
    ] = False,
) -> None:
    """Turns the picture into squares.

    Example:
        draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::pixelate(size: 16, gap: 2)
    """
    _add_cells(run, identity, effects.MOSAIC if average else effects.RECTANGLES, size, size, gap, gap_color, 0.0)


@builtin("effect::pixelate_rect", role=Role.DRAWING)
def pixelate_rect(
    run: Run,
    identity: Identity,
    width: Annotated[float, "The width of a cell.", STOPS_AT_ZERO] = 10.0,
    height: Annotated[float, "The height of a cell.", STOPS_AT_ZERO] = 10.0,
    gap: Gap = 0.0,
    gap_color: GapColor = TRANSPARENT,
    deg: Degrees = None,
    rad: Radians = None,
) -> None:
    """Turns the picture into rectangles.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::pixelate_rect(width: 40, height: 12, gap: 2, deg: 30)
    """
    _add_cells(run, identity, effects.RECTANGLES, width, height, gap, gap_color, radians(deg, rad))


@builtin("effect::pixelate_circle", role=Role.DRAWING)
def pixelate_circle(
    run: Run,
    identity: Identity,
    size: Annotated[float, "The diameter of a dot.", STOPS_AT_ZERO] = 10.0,
    gap: Gap = 0.0,
    gap_color: GapColor = TRANSPARENT,
) -> None:
    """Turns the picture into dots, on a square grid.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::pixelate_circle(size: 16, gap: 2)
    """
    _add_cells(run, identity, effects.CIRCLES, size, size, gap, gap_color, 0.0)


def _declare_polygon(name: str, shape: int, arguments: str, cells: str) -> None:
    """Declare a pixelation into regular polygons, sized by a side, or into stars, sized by their tips."""

    def polygons(
        run: Run,
        identity: Identity,
        side_length: Side = 10.0,
        gap: Gap = 0.0,
        gap_color: GapColor = TRANSPARENT,
        deg: Degrees = None,
        rad: Radians = None,
    ) -> None:
        _add_cells(run, identity, shape, side_length, side_length, gap, gap_color, radians(deg, rad))

    def stars(
        run: Run,
        identity: Identity,
        size: Tips = 10.0,
        gap: Gap = 0.0,
        gap_color: GapColor = TRANSPARENT,
        deg: Degrees = None,
        rad: Radians = None,
    ) -> None:
        _add_cells(run, identity, shape, size, size, gap, gap_color, radians(deg, rad))

    name = f"effect::pixelate_{name}"
    example = f'draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))\n{name}({arguments})'
    declare = builtin(name, role=Role.DRAWING, doc=f"Turns the picture into {cells}.", example=example)
    declare(stars if shape in (effects.PENTAGRAMS, effects.HEXAGRAMS) else polygons)


_declare_polygon("triangle", effects.TRIANGLES, "side_length: 40, gap: 2", "equilateral triangles, up and down in turn")
_declare_polygon("pentagon", effects.PENTAGONS, "side_length: 16", "regular pentagons, on a square grid")
_declare_polygon("hexagon", effects.HEXAGONS, "side_length: 16, gap: 2", "a honeycomb")
_declare_polygon("pentagram", effects.PENTAGRAMS, "size: 32", "five-pointed stars, on a square grid")
_declare_polygon("hexagram", effects.HEXAGRAMS, "size: 32", "six-pointed stars, on a square grid")
