"""Turns usvg's output into an artwork: commands, a tree of parts, and fallbacks for the rest."""

import re
from base64 import b64decode
from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.media.svg.artwork import Artwork, Fallback, Palette, Rgba, Shape
from kinescript.media.svg.elements import HREF, Tree, matrix_text, number, outline, region, style, transformed
from kinescript.media.svg.paints import PaintWriter, Side, Use, scale_of, sides, stroke_width
from kinescript.paths.data import LARGEST
from kinescript.paths.path import Path
from kinescript.scene import commands
from kinescript.scene.ink import Bounds, intersection
from kinescript.scene.outlines import box, mapped
from kinescript.scene.parts import Part
from kinescript.scene.recorder import Recorder
from kinescript.scene.resources import Bitmap

BLEND_MODES = {"normal": 0} | {name: commands.BLEND_MODES.index(name) for name in ("multiply", "screen")}
MAX_FILTERS = 100
"""With more filters than this, a file is rasterised whole, which is then quicker."""
WHITE = (1.0, 1.0, 1.0, 1.0)
_COLOR = re.compile(rb'="(#[0-9a-f]{6})"')


class Context(NamedTuple):
    """What an element inherits."""

    matrix: Transform = Identity
    ids: tuple[str, ...] = ()
    opacity: float = 1.0
    use: Use = "picture"

    def within(self, element: Element) -> "Context":
        ids = (*self.ids, element.attrib["id"]) if "id" in element.attrib and self.use == "picture" else self.ids
        return Context(transformed(self.matrix, element), ids, self.opacity * number(element, "opacity", 1), self.use)


class Reader:
    def __init__(self, markup: bytes, decode_image: Callable[[bytes], Bitmap]) -> None:
        self._tree, self._decode_image = Tree(markup), decode_image
        self._recorder, self._palette = Recorder(), Palette({color.decode() for color in _COLOR.findall(markup)})
        self._fingerprint = _digest(markup)
        self._paints = PaintWriter(self._tree, self._recorder, self._palette)
        self._viewport = Bounds(0.0, 0.0, self._tree.width, self._tree.height)
        self._shapes: list[Shape] = []
        self._fallbacks: list[Fallback] = []
        self._atoms = 0
        """How many shapes have been recorded, stencils included."""
        self._overflows = False

    def read(self) -> Artwork:
        tree, recorder = self._tree, self._recorder
        content = Element("g")
        content.extend(child for child in tree.root if child.tag != "defs")
        modes = {style(group, "mix-blend-mode") or "normal" for group in content.iterfind(".//g[@style]")}
        recorder.add(commands.ENTER, 0)
        recorder.add(commands.PARTS, 0, resource=recorder.keep(None))
        unit = max(tree.width, tree.height)
        recorder.add(commands.SCALE, 0, 1 / unit, 1 / unit)
        if modes - {"normal"}:
            content.set("style", "isolation:isolate")
        if modes - BLEND_MODES.keys() or len(content.findall(".//g[@filter]")) > MAX_FILTERS:
            parts = self._fallback(content, Context(), self._viewport)
        else:
            parts = self._element(content, Context())
        recorder.resources[0] = Part("", range(self._atoms), tuple(parts))
        recorder.add(commands.LEAVE, 0)

        recorded = recorder.finish_list()
        listed = recorded.commands
        np.nan_to_num(listed["values"], copy=False)
        # `animate` must not mix up the shapes of two files, but a morph must find the same PARTS in both.
        listed["identity"][2:] = np.arange(2, len(listed)) + int.from_bytes(self._fingerprint[:7])
        steps = len(listed) + sum(len(each.verbs) for each in recorded.resources if isinstance(each, Path)) // 4
        shapes, fallbacks = tuple(self._shapes), tuple(self._fallbacks)
        return Artwork(tree.width, tree.height, recorded, steps, shapes, self._palette, fallbacks, self._overflows)

    def _element(self, element: Element, outer: Context) -> list[Part]:
        """Record an element, and return the parts that it adds to the tree."""
        if element.get("visibility") == "hidden":
            return []
        context = outer.within(element)
        if bounds := self._raster_bounds(element, context.matrix):
            return self._fallback(element, outer, bounds)
        if context.ids != outer.ids:
            self._palette.by_id.setdefault(context.ids[-1], [])
        parts = {"g": self._group, "path": self._path, "image": self._image}[element.tag](element, context)
        if context.ids == outer.ids or not parts:
            return parts
        atoms = [atom for part in parts for atom in part.atoms]
        # Only the innermost ids pair. An outer one, such as a layer's, would drag unrelated leftovers together.
        key = "" if any(part.labels for part in parts) else f"#{context.ids[-1]}"
        return [Part(key, atoms, tuple(parts), labels=context.ids[-1:])]

    def _group(self, group: Element, context: Context) -> list[Part]:
        recorder, opacity = self._recorder, number(group, "opacity", 1)
        mode = BLEND_MODES.get(style(group, "mix-blend-mode") or "normal", 0)
        is_isolated = opacity < 1 or mode or style(group, "isolation") == "isolate"
        if mode:
            recorder.add(commands.ENTER, 0)
            recorder.add(commands.BLEND, 0, option=mode)
        if is_isolated:
            recorder.add(commands.GROUP, 0, opacity=opacity)
        if mode:
            recorder.add(commands.BLEND, 0)
        stencils = [*self._chain(group, "clip-path"), *self._chain(group, "mask")]
        masks = [self._open_stencil(stencil, context.matrix) for stencil in stencils]
        parts = [part for child in group for part in self._element(child, context)]
        for stencil, is_mask in zip(reversed(stencils), reversed(masks), strict=True):
            if is_mask:
                self._add_matte(stencil, context.matrix)
            recorder.add(commands.END, 0)
        if is_isolated:
            recorder.add(commands.END, 0)
        if mode:
            recorder.add(commands.LEAVE, 0)
        return parts

    def _chain(self, element: Element, attribute: str) -> list[Element]:
        """Return an element's clip or mask, followed by the one that applies to that, and so on."""
        target = self._tree.target(element, attribute)
        return [] if target is None else [target, *self._chain(target, attribute)]

    def _open_stencil(self, stencil: Element, matrix: Transform) -> bool:
        """Begin the group that a clip or a mask applies to. Returns whether it is a MASK, which needs a matte."""
        if stencil.tag == "mask" or len(stencil) != 1 or stencil[0].tag != "path" or "clip-path" in stencil[0].attrib:
            self._recorder.add(commands.MASK, 0)
            return True
        path = mapped(outline(stencil[0]), transformed(transformed(matrix, stencil), stencil[0]))
        flags = commands.EVEN_ODD if stencil[0].get("clip-rule") == "evenodd" else 0
        self._recorder.add(commands.CLIP_PATH, 0, flags=flags, resource=self._recorder.keep(path))
        return False

    def _add_matte(self, stencil: Element, matrix: Transform) -> None:
        self._recorder.add(commands.MATTE, 0)
        if stencil.tag == "mask":
            self._recorder.add(
                commands.CLIP_PATH, 0, resource=self._recorder.keep(mapped(box(*region(stencil)), matrix))
            )
        context = Context(transformed(matrix, stencil), use="luminance" if _is_by_luminance(stencil) else "alpha")
        for child in stencil:
            if rule := child.get("clip-rule"):
                child.set("fill-rule", rule)
            if child.tag == "path" and (clip := child.get("clip-path")):  # Only a clip's paths have clips themselves.
                clipped = Element("g", {"clip-path": clip})
                clipped.append(child)
                child = clipped
            self._element(child, context)
        if stencil.tag == "mask":
            self._recorder.add(commands.END, 0)

    def _path(self, element: Element, context: Context) -> list[Part]:
        local, painted = outline(element), sides(element)
        path = mapped(local, context.matrix)
        if not len(path.points) or not abs(path.points).max() <= LARGEST:
            return []
        first = self._atoms
        positions = {side: self._paints.add(element, side, local, context.matrix, context.use) for side in painted}
        self._atoms += len(painted)
        if context.use != "picture":
            return []
        self._note_shape(element, path, context)
        if not painted:
            return []
        for name in context.ids:
            self._palette.by_id[name].append(positions["fill" if "fill" in positions else "stroke"])
        self._note_extent(_bounds(path, stroke_width(element, context.matrix) / 2 if "stroke" in positions else 0.0))
        key = f"#{element.attrib['id']}" if "id" in element.attrib else _form(path)
        leaves = tuple(Part(f"{key} {side}", (atom,)) for atom, side in enumerate(painted, first))
        return [Part("", range(first, self._atoms), leaves, "shape")]

    def _note_shape(self, element: Element, path: Path, context: Context) -> None:
        def color(side: Side) -> Rgba | None:
            if side not in sides(element):
                return None
            red, green, blue, alpha = self._paints.mean_color(element, side)
            return red, green, blue, alpha * number(element, f"{side}-opacity", 1)

        width, rule = stroke_width(element, context.matrix), element.get("fill-rule", "nonzero")
        self._shapes.append(Shape(context.ids, path, color("fill"), color("stroke"), width, context.opacity, rule))

    def _note_extent(self, bounds: Bounds) -> None:
        _, _, width, height = self._viewport
        excess = max(-bounds.left, -bounds.top, bounds.right - width, bounds.bottom - height)
        self._overflows |= excess > 1e-4 * max(width, height)

    def _image(self, element: Element, context: Context) -> list[Part]:
        bitmap = self._bitmap_of(element)
        hint = element.get("image-rendering") or style(element, "image-rendering")
        flags = commands.PIXELATED if hint in ("optimizeSpeed", "pixelated", "crisp-edges") else 0
        self._note_extent(_bounds(mapped(box(*region(element)), context.matrix)))
        self._recorder.add(commands.PUSH, 0)
        self._recorder.add(commands.MATRIX, 0, *context.matrix)
        part = self._add_image(region(element), bitmap, _digest(element.attrib[HREF].encode()).hex(), flags)
        self._recorder.add(commands.POP, 0)
        return [part]

    def _bitmap_of(self, image: Element) -> Bitmap:
        return self._decode_image(b64decode(image.attrib[HREF].partition(",")[2]))

    def _add_image(self, area: tuple[float, ...], bitmap: Bitmap | None, key: str, flags: int = 0) -> Part:
        x, y, width, height = area
        resource = self._recorder.keep(bitmap)
        self._recorder.add(commands.IMAGE, 0, x, y, width, height, color=WHITE, flags=flags, resource=resource)
        self._atoms += 1
        return Part(key, (self._atoms - 1,), unit="shape")

    def _raster_bounds(self, element: Element, matrix: Transform) -> Bounds | None:
        """Return where an element can leave ink, if commands cannot draw it."""
        tree = self._tree
        if element.tag == "path":
            if not any(
                server.tag == "pattern" for side in ("fill", "stroke") for server in tree.targets(element, side)
            ):
                return None
            reach = number(element, "stroke-width", 1) * number(element, "stroke-miterlimit", 4) / 2
            left, top, right, bottom = _bounds(outline(element), reach if "stroke" in sides(element) else 0.0)
            areas = [(left, top, right - left, bottom - top)]
        elif element.tag == "image":
            areas = [region(element)] if _is_nested_svg(element) else []
        else:
            masks = [mask for mask in self._chain(element, "mask") if not self._is_plain(mask)]
            areas = [region(each) for each in tree.targets(element, "filter") or masks]
        if not areas:
            return None
        corners = np.concatenate([mapped(box(*area), matrix).points for area in areas])
        return Bounds(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())

    def _is_plain(self, mask: Element) -> bool:
        """Whether a mask can be drawn as alpha. By luminance, a dark shape must otherwise erase those under it."""
        if not _is_by_luminance(mask):
            return True
        content = [each for each in mask.iter() if each.tag in ("path", "image") or "filter" in each.attrib]
        if any(each.tag != "path" or self._raster_bounds(each, Identity) for each in content):
            return False
        paints = [each.attrib[side] for each in content for side in sides(each)]
        return all(paint == "#ffffff" for paint in paints[1:])

    def _fallback(self, element: Element, outer: Context, bounds: Bounds) -> list[Part]:
        """Record an image for resvg to fill in, of an element with what it refers to."""
        ids = tuple(each.attrib["id"] for each in element.iter() if "id" in each.attrib)
        if outer.use == "picture":
            self._palette.by_id |= {name: [] for name in ids if name not in self._palette.by_id}
            self._note_shapes(element, outer)
        left, top, right, bottom = intersection(bounds, self._viewport) or (0, 0, 0, 0)
        width, height = right - left, bottom - top
        if not min(width, height, scale_of(outer.matrix)) > 0:
            return []
        root = inner = Element("svg", viewBox=f"{left} {top} {width} {height}", preserveAspectRatio="none")
        ElementTree.SubElement(root, "defs").extend(self._tree.dependencies(element))
        for name in outer.ids:
            inner = ElementTree.SubElement(inner, "g", id=name)
        ElementTree.SubElement(inner, "g", transform=matrix_text(outer.matrix)).append(element)
        for image in root.iter("image"):
            if not _is_nested_svg(image):
                self._bitmap_of(image)  # This checks it, and counts it towards the file's limit.
        markup = ElementTree.tostring(root)
        self._fallbacks.append(Fallback(markup, width, height, len(self._recorder.resources)))
        part = self._add_image((left, top, width, height), None, _digest(markup).hex())
        return [Part("", part.atoms, (part,), labels=ids)]

    def _note_shapes(self, element: Element, outer: Context) -> None:
        context = outer.within(element)
        if element.tag == "path" and element.get("visibility") != "hidden":
            self._note_shape(element, mapped(outline(element), context.matrix), context)
        for child in element:
            self._note_shapes(child, context)


def _is_nested_svg(image: Element) -> bool:
    return image.attrib[HREF].startswith("data:image/svg")


def _is_by_luminance(stencil: Element) -> bool:
    return stencil.tag == "mask" and stencil.get("mask-type") != "alpha"


def _bounds(path: Path, margin: float = 0.0) -> Bounds:
    """Return the bounds of a path's control points, which hold its curves."""
    return Bounds(*(path.points.min(axis=0) - margin).tolist(), *(path.points.max(axis=0) + margin).tolist())


def _form(path: Path) -> str:
    """Return a key that is the same for a path wherever it is, and at any size."""
    offsets = path.points - path.points[0]
    coarse = np.round(offsets * (19.3 / (abs(offsets).max() or 1.0))).astype(np.int8)
    return _digest(path.verbs.tobytes() + coarse.tobytes()).hex()


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=8).digest()
