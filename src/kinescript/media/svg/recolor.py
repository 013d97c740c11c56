"""Replaces an artwork's colours, by id or by value."""

from collections.abc import Mapping
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kinescript.media.svg.artwork import Artwork, Fallback, Rgba, hex_of
from kinescript.scene import commands
from kinescript.scene.fields import Stop

_OPACITY_OF = {"fill": "fill-opacity", "stroke": "stroke-opacity", "stop-color": "stop-opacity"}
_OPACITY_OF |= {"flood-color": "flood-opacity"}


def recolored(artwork: Artwork, by_id: Mapping[str, Rgba], by_color: Mapping[str, Rgba]) -> Artwork:
    """Return a copy with new colours, whose alpha multiplies the file's opacities. The innermost id comes first."""
    original, palette = artwork.display_list, artwork.palette
    listed, numbers = original.commands.copy(), original.numbers.copy()
    colors = listed["values"][:, commands.RED : commands.ALPHA + 1]
    for name, color in by_color.items():
        colors[palette.commands.get(name, [])] = color
        for start in palette.stops.get(name, ()):
            numbers[start + Stop.RED : start + Stop.ALPHA] = color[:3]
            numbers[start + Stop.ALPHA] *= color[3]
    for name, positions in palette.by_id.items() if by_id else ():
        if name in by_id:
            colors[positions] = by_id[name]
            listed["flags"][positions] &= ~commands.HAS_GRADIENT
    fallbacks = tuple(_recolored_fallback(fallback, by_id, by_color) for fallback in artwork.fallbacks)
    return replace(artwork, display_list=replace(original, commands=listed, numbers=numbers), fallbacks=fallbacks)


def _recolored_fallback(fallback: Fallback, by_id: Mapping[str, Rgba], by_color: Mapping[str, Rgba]) -> Fallback:
    def visit(element: Element, inherited: Rgba | None) -> None:
        chosen = by_id.get(element.get("id", ""), inherited)
        main = "stroke" if element.get("fill") == "none" else "fill"
        for attribute, opacity in _OPACITY_OF.items():
            old = element.get(attribute, "none")
            if color := chosen if chosen and attribute == main and old != "none" else by_color.get(old):
                element.set(attribute, hex_of(color))
                element.set(opacity, str(float(element.get(opacity, 1)) * color[3]))
        for child in element:
            if child.tag not in ("mask", "clipPath"):
                visit(child, chosen)

    if not any(f'"{name}"'.encode("ascii", "xmlcharrefreplace") in fallback.markup for name in (*by_id, *by_color)):
        return fallback
    root = ElementTree.fromstring(fallback.markup)
    visit(root, None)
    return fallback._replace(markup=ElementTree.tostring(root))
