"""Effects.

An effect applies to a copy of the finished frame, or of the `layer` that it is called in, and several apply in the
order of their calls. Its positions ignore the transform. Whatever lies outside the canvas is transparent.
"""

from math import hypot
from typing import Annotated, Literal

from kinescript.library.drawing.shape_commands import radians
from kinescript.library.media.images import data_bitmap
from kinescript.library.parameters import Opacity
from kinescript.library.registry import STOPS_AT_ZERO, Range, Role, builtin
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import BLACK, Color, Identity
from kinescript.scene import effects
from kinescript.scene.commands import EFFECT
from kinescript.scene.resources import ImageFile

X = Annotated[float | None, "The x of the centre; by default the middle of the frame or layer."]
Y = Annotated[float | None, "The y of the centre; by default the middle of the frame or layer."]
Radius = Annotated[float | None, "The radius; by default half the shorter side of the frame or layer.", STOPS_AT_ZERO]
Degrees = Annotated[float | None, "The angle, clockwise, in degrees."]
Radians = Annotated[float | None, "The angle in radians, as an alternative to degrees."]
Factor = Annotated[float, "1 changes nothing; less weakens it and more strengthens it."]
Strength = Annotated[float, "From 0, which changes nothing, to 1."]

FARTHEST = 1e300
"""Commands may hold only finite numbers."""


def _center(run: Run, x: float | None, y: float | None) -> tuple[float, float]:
    width, height = run.effect_bounds
    return width / 2 if x is None else x, height / 2 if y is None else y


def _radius(run: Run, radius: float | None) -> float:
    return min(map(abs, run.effect_bounds)) / 2 if radius is None else radius


@builtin("effect::bloom", role=Role.DRAWING)
def bloom(
    run: Run,
    identity: Identity,
    threshold: Annotated[float, "How bright a pixel's brightest channel must be to glow, from 0 to 1."] = 0.8,
    intensity: Annotated[float, "How much of the glow is added."] = 1.2,
    radius: Annotated[float, "The spread of the glow: the Gaussian's σ.", STOPS_AT_ZERO] = 12.0,
) -> None:
    """Makes bright parts glow.

    Example:
        draw::background() draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::bloom(threshold: 0.3, radius: 20)
    """
    run.recorder.add(EFFECT, identity, threshold, intensity, radius, option=effects.BLOOM)


@builtin("effect::vignette", role=Role.DRAWING)
def vignette(
    run: Run,
    identity: Identity,
    x: X = None,
    y: Y = None,
    radius: Radius = None,
    softness: Annotated[float, "The fraction of the radius over which it fades in."] = 0.5,
    amount: Annotated[float, "How dark it gets, from 0 to 1."] = 0.5,
) -> None:
    """Darkens the picture away from a centre.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::vignette(radius: @width * 0.6, amount: 0.8)
    """
    run.recorder.add(
        EFFECT, identity, *_center(run, x, y), _radius(run, radius), softness, amount, option=effects.VIGNETTE
    )


@builtin("effect::kaleidoscope", role=Role.DRAWING)
def kaleidoscope(
    run: Run,
    identity: Identity,
    x: X = None,
    y: Y = None,
    segments: Annotated[float, "How many times the wedge and its mirror image go round."] = 8.0,
    branches: Annotated[float, "More than 1 closes the wedge with a third mirror, that many times nearer."] = 1.0,
    deg: Degrees = None,
    rad: Radians = None,
) -> None:
    """Repeats one wedge of the picture, mirrored, around a centre. The wedge begins at the angle.

    Example:
        draw::rect(x: 0, y: @height / 2 - 20, width: @width, height: 40, color: "teal")
        effect::kaleidoscope(segments: 6)
    """
    x, y = _center(run, x, y)
    width, height = run.effect_bounds
    furthest = hypot(max(abs(x), abs(width - x)), max(abs(y), abs(height - y)))
    run.recorder.add(
        EFFECT,
        identity,
        x,
        y,
        segments,
        branches,
        radians(deg, rad),
        min(furthest, FARTHEST),
        option=effects.KALEIDOSCOPE,
    )


@builtin("effect::mirror", role=Role.DRAWING)
def mirror(
    run: Run,
    identity: Identity,
    axis: Annotated[Literal["x", "y", "both"], "Left onto right, top onto bottom, or both."] = "x",
) -> None:
    """Reflects one half of the picture onto the other.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::mirror(axis: "x")
    """
    x, y = _center(run, None, None)
    if axis != "y":
        run.recorder.add(EFFECT, identity, x, option=effects.MIRROR_X)
    if axis != "x":
        run.recorder.add(EFFECT, identity + 1, y, option=effects.MIRROR_Y)


@builtin("effect::swirl", role=Role.DRAWING)
def swirl(
    run: Run,
    identity: Identity,
    x: X = None,
    y: Y = None,
    radius: Radius = None,
    deg: Degrees = None,
    rad: Radians = None,
) -> None:
    """Twists the picture: by the whole angle at the centre, and not at all at the radius.

    Example:
        draw::rect(x: 0, y: @height / 2 - 20, width: @width, height: 40, color: "teal")
        effect::swirl(deg: 180)
    """
    run.recorder.add(
        EFFECT, identity, *_center(run, x, y), _radius(run, radius), radians(deg, rad), option=effects.SWIRL
    )


@builtin("effect::ripple", role=Role.DRAWING)
def ripple(
    run: Run,
    identity: Identity,
    x: X = None,
    y: Y = None,
    wavelength: Annotated[float, "The distance from one ring to the next.", STOPS_AT_ZERO] = 40.0,
    amplitude: Annotated[float, "How far a ring moves the picture."] = 8.0,
    phase: Annotated[float, "In turns. As it grows, the rings travel outwards."] = 0.0,
) -> None:
    """Bends the picture in rings, like water around a stone.

    Example:
        draw::rect(x: 0, y: @height / 2 - 20, width: @width, height: 40, color: "teal")
        effect::ripple(phase: $TIME_SEC)
    """
    run.recorder.add(EFFECT, identity, *_center(run, x, y), wavelength, amplitude, phase, option=effects.RIPPLE)


@builtin("effect::displace", role=Role.DRAWING)
def displace(
    run: Run,
    identity: Identity,
    map_: Annotated[str | ImageFile, "A PNG, JPEG or WebP file, or an `asset::bitmap`."],
    amount: Annotated[float, "How far full red or green moves the picture."] = 20.0,
) -> None:
    """Bends the picture by a map that is stretched over it.

    Red moves the picture left, and green moves it up. Half of each moves nothing, and less moves it the other way.
    Where the map is translucent, it has that much less effect.

    Example:
        draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::displace(map: "photo.jpg", amount: 30)
    """
    resource = run.recorder.keep(data_bitmap(run, map_, "map"))
    run.recorder.add(EFFECT, identity, amount, *run.effect_bounds, resource=resource, option=effects.DISPLACE)


@builtin("effect::chromatic_aberration", role=Role.DRAWING)
def chromatic_aberration(
    run: Run,
    identity: Identity,
    amount: Annotated[float, "The distance that each channel moves."] = 5.0,
    deg: Degrees = None,
    rad: Radians = None,
) -> None:
    """Moves red along the angle and blue the other way, as a cheap lens does.

    Example:
        draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::chromatic_aberration(amount: 4)
    """
    run.recorder.add(EFFECT, identity, amount, radians(deg, rad), option=effects.CHROMATIC_ABERRATION)


@builtin("effect::scanlines", role=Role.DRAWING)
def scanlines(
    run: Run,
    identity: Identity,
    spacing: Annotated[float, "The distance from one stripe to the next.", STOPS_AT_ZERO] = 4.0,
    amount: Annotated[float, "How dark they get, from 0 to 1."] = 0.3,
    deg: Degrees = None,
    rad: Radians = None,
) -> None:
    """Darkens the picture in soft stripes, which are horizontal at an angle of 0. The top edge is bright.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::scanlines(spacing: 6)
    """
    run.recorder.add(EFFECT, identity, spacing, amount, radians(deg, rad), option=effects.SCANLINES)


@builtin("effect::scramble", role=Role.DRAWING, traits=("scramble",))
def scramble(
    run: Run,
    identity: Identity,
    type_: Annotated[int, "The pattern of rearrangement.", Range(least=1, most=40)] = 1,
    refresh_color: Annotated[Color, "Laid over the earlier frames 60 times a second. Opaque leaves no trails."] = BLACK,
) -> None:
    """Lays the frame over the earlier ones and rearranges their pixels, so that trails drift and break up.

    It applies to the whole frame, before any other effect, even when it is called in a layer. The last call counts.
    Types 1 to 24 mostly split and swap the channels, 25 to 34 flow, and 35 to 40 move blocks.

    Example:
        draw::circle(x: @width / 2 + 100 * sin($TIME_SEC * 3), y: @height / 2, radius: 20, color: "aqua")
        effect::scramble(type: 30, refresh_color: color::rgb(a: 0.05))
    """
    run.recorder.add(EFFECT, identity, color=refresh_color, flags=type_, option=effects.SCRAMBLE)


@builtin("effect::posterize", role=Role.DRAWING)
def posterize(
    run: Run, identity: Identity, levels: Annotated[float, "The number of levels, at least 2."] = 6.0
) -> None:
    """Rounds red, green and blue to a few levels each.

    Example:
        draw fill(color::linear_gradient(0, 0, @width, 0, [[0, "navy"], [1, "gold"]]))
        effect::posterize(levels: 4)
    """
    run.recorder.add(EFFECT, identity, levels, option=effects.POSTERIZE)


@builtin("effect::filter::blur", role=Role.DRAWING)
def blur(run: Run, identity: Identity, radius: Annotated[float, "The Gaussian's σ.", STOPS_AT_ZERO] = 0.0) -> None:
    """Blurs the picture. A wide blur takes no longer than a narrow one.

    Example:
        draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::filter::blur(radius: 8)
    """
    run.recorder.add(EFFECT, identity, radius, option=effects.BLUR)


def _declare_filter(name: str, effect: int, amount_type: object, example: float, summary: str) -> None:
    """Declare a CSS filter that takes one amount."""

    def apply(run: Run, identity: Identity, amount: float = 1.0) -> None:
        run.recorder.add(EFFECT, identity, amount, option=effect)

    apply.__annotations__["amount"] = amount_type
    doc, name = f"{summary}, as CSS's `{name}()` does.", f"effect::filter::{name}"
    circle = 'draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")'
    builtin(name, role=Role.DRAWING, doc=doc, example=f"{circle}\n{name}(amount: {example})")(apply)


_declare_filter("brightness", effects.BRIGHTNESS, Factor, 1.3, "Multiplies the colours")
_declare_filter("contrast", effects.CONTRAST, Factor, 1.5, "Raises or lowers the contrast about middle grey")
_declare_filter("saturate", effects.SATURATE, Factor, 2, "Raises or lowers the saturation")
_declare_filter("grayscale", effects.GRAYSCALE, Strength, 1, "Converts the picture to greyscale")
_declare_filter("invert", effects.INVERT, Strength, 1, "Turns the picture into its negative")
_declare_filter("sepia", effects.SEPIA, Strength, 0.8, "Tints the picture like an old photograph")
_declare_filter("opacity", effects.OPACITY, Opacity, 0.5, "Fades the picture")


@builtin("effect::filter::hue_rotate", role=Role.DRAWING)
def hue_rotate(run: Run, identity: Identity, deg: Degrees = None, rad: Radians = None) -> None:
    """Rotates every hue around the colour wheel, as CSS's `hue-rotate()` does.

    Example:
        draw::circle(x: @width / 2, y: @height / 2, radius: 60, color: "tomato")
        effect::filter::hue_rotate(deg: 120)
    """
    run.recorder.add(EFFECT, identity, radians(deg, rad), option=effects.HUE_ROTATE)
