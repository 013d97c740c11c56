"""Writes a display list as a document, with its shapes nested in their groups.

Every element carries its whole transform, so groups, clips, masks and filters all work in the canvas's coordinates.
Editors such as Inkscape 1.2 lack much of SVG 2, so links, masks and filters are written as in SVG 1.1.
"""

from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from kinescript.export.cutouts import Cutouts, cropped
from kinescript.export.svg.geometry import Attributes, box, matrix_text, path_data, scale_of
from kinescript.export.svg.markup import Definitions, element, hex_color, image, numbers, unless_opaque
from kinescript.export.svg.shapes import ShapeWriter
from kinescript.raster.history import covers_canvas
from kinescript.runtime.settings import Settings
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Layer, Rect, Shadow
from kinescript.scene.visit import End, Group, Shape, walk

if TYPE_CHECKING:
    from kinescript.playback.frame import Frame
    from kinescript.playback.player import Player

Pixels = NDArray[np.uint8]

CSS_BLEND_MODES = ("normal", "screen;mix-blend-mode:plus-lighter", "multiply", "screen")
"""A viewer without additive blending, such as Inkscape, skips that declaration and keeps the nearest mode."""
ISOLATED = "isolation:isolate"
TO_WHITE = "0 0 0 0 1  0 0 0 0 1  0 0 0 0 1  0 0 0 1 0"
"""A colour matrix that keeps only alpha. A mask shows by its luminance, which is then the stencil's alpha."""


def svg_still(frame: "Frame", player: "Player") -> str:
    """Return the frame that a player has just given, as a document."""
    scene, settings = frame.display_list, player.settings
    document = Document(scene, settings, Cutouts(scene, player))
    shows_past = settings.keep and frame.index > 0 and not covers_canvas(scene)
    body = None if shows_past or scene.scramble else document.vectors()
    return element(
        "svg",
        document.embedded(frame.pixels) if body is None else body,
        xmlns="http://www.w3.org/2000/svg",
        xmlns__xlink="http://www.w3.org/1999/xlink",
        width=settings.pixel_width,
        height=settings.pixel_height,
        viewBox=numbers((0, 0, *document.size)),
    )


class Fragment(NamedTuple):
    """A shape's or a group's markup, with the blend mode and the clips that are still to be wrapped round it."""

    markup: str
    blend: int
    clips: tuple[str, ...]


@dataclass
class Container:
    """What an open group or the frame holds so far. A clip is none: in SVG it would isolate its content's blending."""

    is_layer: bool
    fragments: list[Fragment] = field(default_factory=list)
    clips: tuple[str, ...] = ()
    masked: str = ""
    """This is what came before a mask's MATTE."""
    effects: list[int] = field(default_factory=list)
    erased: bool = False
    """Whether a part of it was cleared, which SVG cannot say."""

    def add(self, markup: str, blend: int) -> None:
        if markup:
            self.fragments.append(Fragment(markup, blend, self.clips))

    def take_markup(self) -> str:
        parts = []
        for (blend, clips), run in groupby(self.fragments, lambda fragment: fragment[1:]):
            markups = [fragment.markup for fragment in run]
            for markup in markups if blend else ["".join(markups)]:
                for clip in reversed(clips):
                    markup = element("g", markup, clip_path=clip)
                parts.append(
                    element("g", markup, style=f"mix-blend-mode:{CSS_BLEND_MODES[blend]}") if blend else markup
                )
        self.fragments = []
        return "".join(parts)


class Document:
    def __init__(self, scene: DisplayList, settings: Settings, cutouts: Cutouts) -> None:
        self.size = settings.pixel_width / settings.scale, settings.pixel_height / settings.scale
        self._scene = scene
        self._settings = settings
        self._canvas = box(0, 0, *self.size)
        self._definitions = Definitions()
        self._cutouts = cutouts

    def vectors(self) -> str | None:
        """Return the document's content, or None if the whole frame can only be given as pixels."""
        shapes = ShapeWriter(self._definitions, self._canvas, self._settings.scale)
        frame = Container(is_layer=True)
        stack = [frame]
        for node in walk(self._scene):
            inner, kind = stack[-1], node.command.kind
            match node:
                case Shape():
                    inner.add(shapes.markup(node), node.blend)
                case Group(is_clip=True):
                    inner.clips += (self._clip(node),)
                case Group() if kind == commands.MATTE:
                    inner.masked = inner.take_markup()
                case Group():
                    stack.append(Container(is_layer=kind == commands.LAYER))
                case End(group=Group(is_clip=True)):
                    inner.clips = inner.clips[:-1]
                case End(group=group) if group.command.kind != commands.MATTE:
                    stack.pop()
                    stack[-1].add(self._closed(group, inner, node.command.position), group.blend)
                case _ if kind == commands.CLEAR and inner.clips:
                    inner.erased = True
                case _ if kind == commands.CLEAR:
                    inner.fragments.clear()
                case _ if kind == commands.EFFECT:
                    next(outer for outer in reversed(stack) if outer.is_layer).effects.append(node.command.position)
        if frame.effects or frame.erased:
            return None
        picture = element("g", frame.take_markup(), style=ISOLATED)
        return self._definitions.markup() + self._backdrop() + picture

    def embedded(self, pixels: Pixels) -> str:
        """Return the part of a canvas's pixels that is not transparent, in its place."""
        (part, x, y), scale = cropped(pixels), self._settings.scale
        return image(part, x / scale, y / scale, part.shape[1] / scale, part.shape[0] / scale) if part.size else ""

    def _backdrop(self) -> str:
        color = self._settings.background
        if self._settings.transparent:
            return ""
        return element("rect", "", **self._canvas, fill=hex_color(color), fill_opacity=unless_opaque(color[3]))

    def _clip(self, clip: Group) -> str:
        placed, scale = matrix_text(clip.matrix), scale_of(clip.matrix) * self._settings.scale
        if clip.command.kind == commands.CLIP:
            shape = element("rect", "", **box(*clip.command.values[: Rect.ROTATION]), transform=placed)
        else:
            data = path_data(clip.path, scale) if 0 < scale < np.inf else ""
            shape = element("path", d=data, clip_rule="evenodd" if clip.even_odd else None, transform=placed)
        return self._definitions.url(element("clipPath", shape, clipPathUnits="userSpaceOnUse"))

    def _closed(self, group: Group, inner: Container, end: int) -> str:
        """Return the markup of a group whose END is at `end`."""
        command = group.command
        trails = inner.is_layer and command.values[Layer.HALF_LIFE] > 0
        if trails or inner.effects or inner.erased:
            return self.embedded(self._cutouts.draw(command.position, end))
        content = inner.take_markup()
        if not content:
            return ""
        if command.kind == commands.MASK:
            # A shadow may be cast onto the canvas from outside it, so the mask reaches well past the edges.
            width, height = self.size
            region = box(-width, -height, 3 * width, 3 * height)
            whiten = self._filter(element("feColorMatrix", type="matrix", values=TO_WHITE), region)
            mask = element("mask", element("g", content, filter=whiten), **region, maskUnits="userSpaceOnUse")
            return element("g", inner.masked, mask=self._definitions.url(mask))
        if command.kind == commands.SHADOW:
            return element("g", content, filter=self._shadow(command.values, group.matrix))
        return element("g", content, opacity=unless_opaque(group.opacity), style=ISOLATED)

    def _shadow(self, values: list[float], matrix: Transform) -> str:
        dx, dy = matrix.transformVector((values[Shadow.X], values[Shadow.Y]))
        sigma, color = max(values[Shadow.BLUR], 0) / 2 * scale_of(matrix), values[commands.RED :]
        flood = {"flood_color": hex_color(color), "flood_opacity": unless_opaque(color[3])}
        steps = (
            element("feGaussianBlur", "", **{"in": "SourceAlpha"}, stdDeviation=sigma),
            element("feOffset", dx=dx, dy=dy, result="silhouette"),
            element("feFlood", "", **flood),
            element("feComposite", in2="silhouette", operator="in", result="shadow"),
            element("feComposite", "", **{"in": "SourceGraphic"}, in2="shadow", operator="over"),
        )
        margin, (width, height) = 3 * sigma + max(abs(dx), abs(dy)), self.size
        region = box(-margin, -margin, width + 2 * margin, height + 2 * margin)
        return self._filter("".join(steps), region)

    def _filter(self, primitives: str, region: Attributes) -> str:
        space = {"filterUnits": "userSpaceOnUse", "color_interpolation_filters": "sRGB"}
        return self._definitions.url(element("filter", primitives, **region, **space))
