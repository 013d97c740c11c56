"""SVG files."""

import posixpath
from dataclasses import replace
from functools import lru_cache
from math import copysign
from pathlib import Path
from typing import Annotated, Literal

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.base.memo import Memo
from kinescript.library.registry import Role, builtin, memoised
from kinescript.media.svg.artwork import CURRENT_COLOR, Artwork, Rgba, hex_of
from kinescript.runtime.host import Host, MissingFile
from kinescript.runtime.identity import scope_of
from kinescript.runtime.run import END_COMMAND, LEAVE_COMMAND, Run
from kinescript.runtime.values.conversions import NULL, to_color
from kinescript.runtime.values.css import parse_color
from kinescript.runtime.values.model import BLACK, Array, Color, Identity, Record, Size
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList

SvgFile = Annotated[str | Artwork, "An SVG file, or an `asset::vector`."]

STEPS_PER_PART = 4
PIXELS_PER_STEP = 64

_recolored: Memo[Artwork] = Memo(budget=64 << 20)


@memoised()
def names_svg(name: str) -> bool:
    return name.lower().endswith((".svg", ".svgz"))


@memoised()
def open_vector(run: Run, source: str | Artwork, argument: str) -> tuple[Artwork, float, float, bool, bool]:
    """Return an artwork, its size, whether it overflows that, and whether any of it must be rasterised."""
    artwork = run.host.load(source, _read, source, run.host, argument=argument) if isinstance(source, str) else source
    return artwork, artwork.width, artwork.height, artwork.overflows, bool(artwork.fallbacks)


def _read(path: Path, name: str, host: Host) -> Artwork:
    from kinescript.media.svg.loading import load
    from kinescript.media.svg.source import read_file

    def read_link(link: str) -> bytes | None:
        if "://" in link:
            raise Fault(f'it links to "{link[:200]}", and scripts cannot load URLs', "embed the image in the SVG")
        try:
            linked = host.locate(posixpath.join(posixpath.dirname(name.replace("\\", "/")), link))
            host.refuse_hidden(link, linked)
            return read_file(linked)
        except MissingFile:
            return None

    try:
        artwork = load(path, read_link)
    except Fault as fault:
        raise Fault(f'cannot read the SVG "{name}": {fault.message}', fault.hint) from fault
    for warning in artwork.warnings:
        host.warn(f'in "{name}", {warning}')
    return artwork


@memoised()
def _prepared(run: Run, artwork: Artwork, color: Color, colors: Record | None, scale: float) -> DisplayList:
    """Return an artwork's commands in the colours that a script asks for, and charge for drawing them."""
    run.budget.charge(artwork.steps + len(colors or ()))
    if colors or CURRENT_COLOR in artwork.palette.colors:
        chosen = [(key, to_color(value, f"the colour of `{key[:40]}`")) for key, value in (colors or {}).items()]
        artwork = _in_colors(run, artwork, color, tuple(chosen))
    if not artwork.fallbacks:
        return artwork.display_list
    from kinescript.media.svg import fallbacks

    level = fallbacks.level_for(artwork.fallbacks, scale * run.scale)
    run.budget.charge(fallbacks.pixels_at(artwork.fallbacks, level) // PIXELS_PER_STEP)
    run.has_renditions = True
    try:
        return fallbacks.rasterised(artwork, level)
    except Fault as fault:
        raise Fault(f"cannot draw this SVG's filters or patterns: {fault.message}", fault.hint) from fault


def _in_colors(run: Run, artwork: Artwork, color: Color, chosen: tuple[tuple[str, Color], ...]) -> Artwork:
    key = artwork, color, chosen
    if (known := _recolored.get(key)) is None:
        from kinescript.media.svg.recolor import recolored

        ids, by_id, by_color = artwork.palette.by_id, dict[str, Rgba](), dict[str, Rgba]({CURRENT_COLOR: color})
        warnings: list[str] = []
        for name, new in chosen:
            if name in ids or name.removeprefix("#") in ids:
                by_id[name if name in ids else name[1:]] = new
                continue
            try:
                by_color[hex_of(parse_color(name))] = new
            except Fault:
                hint = did_you_mean(name, list(ids)[:1000]) if len(warnings) < 3 else None
                warnings.append(f'"{name[:100]}" is neither a colour nor an id in this SVG' + f": {hint}" * bool(hint))
        known = replace(recolored(artwork, by_id, by_color), warnings=tuple(warnings))
        _recolored.put(key, known, 2000 + 200 * artwork.steps + sum(len(each.markup) for each in known.fallbacks))
    for warning in known.warnings:
        run.host.warn(warning)
    return known


def vector_size(run: Run, source: str | Artwork) -> Size:
    _, width, height, _, _ = open_vector(run, source, "path")
    return width, height


def fitted(run: Run, fit: str, width: float, height: float) -> tuple[float, float, float, float]:
    """Return the box in which a picture of a size fits the bounds."""
    if fit == "stretch":
        return 0.0, 0.0, run.width, run.height
    scale = (max if fit == "cover" else min)(abs(run.width) / width, abs(run.height) / height)
    width, height = copysign(width * scale, run.width), copysign(height * scale, run.height)
    return (run.width - width) / 2, (run.height - height) / 2, width, height


def add_vector(
    run: Run,
    identity: int,
    source: str | Artwork,
    argument: str,
    box: tuple[float, float, float, float],
    color: Color,
    colors: Record | None,
) -> None:
    """Record an SVG, stretched over a box."""
    artwork, wide, tall, overflows, has_fallbacks = open_vector(run, source, argument)
    x, y, width, height = box
    scale = max(abs(width) / wide, abs(height) / tall) if has_fallbacks else 0.0
    prepared = _prepared(run, artwork, color, colors, scale)
    run.recorder.add(commands.ENTER, identity, x, y)
    if overflows:
        run.recorder.add(commands.CLIP, identity, 0.0, 0.0, width, height)
    run.recorder.add(commands.SCALE, identity, width * (max(wide, tall) / wide), height * (max(wide, tall) / tall))
    run.recorder.extend(prepared, scope_of(identity))
    if overflows:
        run.recorder.emit(END_COMMAND)
    run.recorder.emit(LEAVE_COMMAND)


@builtin("svg", role=Role.DRAWABLE)
def svg(
    run: Run,
    identity: Identity,
    path: SvgFile,
    fit: Annotated[
        Literal["contain", "cover", "stretch"], "Fit inside the bounds, crop to them, or fill them by distorting it."
    ] = "contain",
    color: Annotated[Color | None, "Its `currentColor`; by default black or white, whichever shows."] = None,
    colors: Annotated[
        Record | None, "New colours, each named by an id in the file or by the colour it replaces."
    ] = None,
) -> Size | None:
    """An SVG file, drawn as vectors in the bounds. It measures as the file's own size.

    Its shapes can be written on, morphed, and found by their ids with `bounds`.

    Example:
        draw at(20, 20, 200, 120, svg("logo.svg", colors: {dot: "tomato", "#000": "navy"}))
    """
    width, height = vector_size(run, path)
    if run.measuring:
        return width, height
    if fit == "cover":
        run.recorder.add(commands.CLIP, identity + 1, 0.0, 0.0, run.width, run.height)
    box = fitted(run, fit, width, height)
    add_vector(run, identity, path, "path", box, run.foreground if color is None else color, colors)
    if fit == "cover":
        run.recorder.emit(END_COMMAND)
    return None


@builtin("svg::size", constant=True)
def size(run: Run, path: SvgFile) -> Array:
    """The `[width, height]` of an SVG file in pixels, which are the units of `svg::parts`.

    Example:
        show(svg::size("logo.svg"))  // expect: [4, 2]
    """
    width, height = vector_size(run, path)
    return [width, height]


@builtin("svg::parts", constant=True)
def parts(run: Run, path: SvgFile, color: Annotated[Color, "Its `currentColor`."] = BLACK) -> Array:
    """The shapes of an SVG file in drawing order, with their transforms applied and without their clips.

    Each is `{id, ids, path, fill, stroke, stroke_width, opacity, fill_rule}`. `ids` has those of the groups around it,
    and its own; `id` is the last of them, or `""`. A missing fill or stroke is `#null`, and a gradient is its mean
    colour.

    Example:
        for part in svg::parts("logo.svg") { draw::path(part.path, stroke: true) }
    """
    artwork = open_vector(run, path, "path")[0]
    run.budget.charge_array(len(artwork.shapes))
    run.budget.charge(STEPS_PER_PART * len(artwork.shapes))
    return _parts_of(artwork, color)


@lru_cache(maxsize=16)
def _parts_of(artwork: Artwork, current: Color) -> Array:
    def paint(color: Rgba | None) -> object:
        if color and hex_of(color) == CURRENT_COLOR:
            return Color((*current[:3], current[3] * color[3]))
        return Color(color) if color else NULL

    return [
        {"id": shape.ids[-1] if shape.ids else ""}
        | shape._asdict()
        | {"ids": list(shape.ids), "fill": paint(shape.fill), "stroke": paint(shape.stroke)}
        for shape in artwork.shapes
    ]


@builtin("asset::vector", constant=True)
@memoised()
def load_vector(run: Run, id: Annotated[str, "An SVG file."]) -> Artwork:
    """Loads an SVG file as a value, for `svg`, `image` and `draw::image`.

    Example:
        let logo = asset::vector(id: "logo.svg")
        draw::image(asset: logo, width: 160, height: 120)
    """
    return open_vector(run, id, "id")[0]
