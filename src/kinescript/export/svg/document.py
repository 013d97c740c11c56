"""Walks a display list, and nests its shapes in their groups.

Every element carries its whole transform, so groups, clips, masks and filters all work in the canvas's coordinates.
Editors such as Inkscape 1.2 lack much of SVG 2, so links, masks and filters are written as in SVG 1.1.
"""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray

from kinescript.export.svg.cursor import Cursor
from kinescript.export.svg.geometry import Attributes, Row, box, matrix_text, scale_of
from kinescript.export.svg.markup import Definitions, element, hex_color, image, numbers, unless_opaque
from kinescript.export.svg.shapes import Shapes
from kinescript.raster.history import HALF_LIFE, covers_canvas, needs_history
from kinescript.raster.retained import RetainedState
from kinescript.runtime.settings import Settings
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList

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
    """The frame that a player has just given, as a document."""
    scene, settings = frame.display_list, player.settings
    document = Document(scene, settings, player.kept_pixels() if needs_history(scene) else None)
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


class Item(NamedTuple):
    markup: str
    blend: int
    clips: tuple[str, ...]


@dataclass
class Group:
    """An open group, or the frame. A clip is none, since in SVG it would hide what lies beneath from blend modes."""

    row: Row
    index: int
    matrix: Transform
    blend: int
    items: list[Item] = field(default_factory=list)
    clips: tuple[str, ...] = ()
    masked: str = ""
    """What came before the MATTE."""
    effects: list[int] = field(default_factory=list)
    erased: bool = False
    """Whether a part of it was cleared, which SVG cannot say."""

    def add(self, markup: str, blend: int) -> None:
        if markup:
            self.items.append(Item(markup, blend, self.clips))

    def take_markup(self) -> str:
        parts = []
        for (blend, clips), run in groupby(self.items, lambda item: item[1:]):
            markups = [item.markup for item in run]
            for markup in markups if blend else ["".join(markups)]:
                for clip in reversed(clips):
                    markup = element("g", markup, clip_path=clip)
                parts.append(
                    element("g", markup, style=f"mix-blend-mode:{CSS_BLEND_MODES[blend]}") if blend else markup
                )
        self.items = []
        return "".join(parts)


class Document:
    def __init__(self, scene: DisplayList, settings: Settings, kept: RetainedState | None) -> None:
        self.size = settings.pixel_width / settings.scale, settings.pixel_height / settings.scale
        self._scene = scene
        self._settings = settings
        self._canvas = box(0, 0, *self.size)
        self._definitions = Definitions()
        self._kept = kept
        self._in_trail = np.zeros(len(scene.rows), bool)
        """The rows that are already part of a trail's kept pixels."""

    def vectors(self) -> str | None:
        """The document's content, or None if the whole frame can only be given as pixels."""
        shapes = Shapes(self._scene, self._definitions, self._canvas, self._settings.scale)
        cursor = Cursor()
        groups = [Group(Row(commands.LAYER, 0, 0, [], np.empty(0), 0), 0, cursor.matrix, 0)]
        for index, row in enumerate(self._rows()):
            group = groups[-1]
            if row.kind < commands.CLEAR:
                group.add(shapes.markup(row, cursor.matrix), cursor.blend)
            elif row.kind in (commands.LINEAR_GRADIENT, commands.RADIAL_GRADIENT, commands.DASH):
                shapes.modify(row)
            elif row.kind in (commands.GROUP, commands.SHADOW, commands.MASK, commands.LAYER):
                groups.append(Group(row, index, cursor.matrix, cursor.blend))
            elif row.kind == commands.CLIP:
                group.clips += (self._clip(row, cursor.matrix),)
            elif row.kind == commands.MATTE:
                group.masked = group.take_markup()
            elif row.kind == commands.END and group.clips:
                group.clips = group.clips[:-1]
            elif row.kind == commands.END:
                groups.pop()
                groups[-1].add(self._closed(group, index), group.blend)
            elif row.kind == commands.CLEAR and not group.clips:
                group.items.clear()
            elif row.kind == commands.CLEAR:
                group.erased = True
            elif row.kind == commands.EFFECT:
                next(outer for outer in reversed(groups) if outer.row.kind == commands.LAYER).effects.append(index)
            else:
                cursor.follow(row)
        if groups[0].effects or groups[0].erased:
            return None
        picture = element("g", groups[0].take_markup(), style=ISOLATED)
        return self._definitions.markup() + self._backdrop() + picture

    def embedded(self, pixels: Pixels) -> str:
        """The part of a canvas's pixels that is not transparent, in its place."""
        ys, xs = (np.flatnonzero(pixels[:, :, 3].any(axis=axis)) for axis in (1, 0))
        if not len(xs):
            return ""
        part, scale = pixels[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1], self._settings.scale
        return image(part, xs[0] / scale, ys[0] / scale, part.shape[1] / scale, part.shape[0] / scale)

    def _rows(self) -> list[Row]:
        table, pool = self._scene.rows, self._scene.numbers
        columns = (table[name].tolist() for name in ("kind", "flags", "option", "values", "start", "count", "resource"))
        return [
            Row(kind, flags, option, values, pool[start : start + count], resource)
            for kind, flags, option, values, start, count, resource in zip(*columns, strict=True)
        ]

    def _backdrop(self) -> str:
        color = self._settings.background
        if self._settings.transparent:
            return ""
        return element("rect", "", **self._canvas, fill=hex_color(color), fill_opacity=unless_opaque(color[3]))

    def _clip(self, row: Row, matrix: Transform) -> str:
        shape = element("rect", "", **box(*row.values[:5]), transform=matrix_text(matrix))
        return self._definitions.url(element("clipPath", shape, clipPathUnits="userSpaceOnUse"))

    def _closed(self, group: Group, end: int) -> str:
        trails = group.row.kind == commands.LAYER and group.row.values[HALF_LIFE] > 0
        if trails:
            self._in_trail[group.index + 1 : end] = True
            self._in_trail[group.effects] = False
        if trails or group.effects or group.erased:
            return self.embedded(self._drawn_alone(group.index, end))
        content, row = group.take_markup(), group.row
        if not content:
            return ""
        if row.kind == commands.MASK:
            # A shadow may be cast onto the canvas from outside it, so the mask reaches well past the edges.
            width, height = self.size
            region = box(-width, -height, 3 * width, 3 * height)
            whiten = self._filter(element("feColorMatrix", type="matrix", values=TO_WHITE), region)
            mask = element("mask", element("g", content, filter=whiten), **region, maskUnits="userSpaceOnUse")
            return element("g", group.masked, mask=self._definitions.url(mask))
        if row.kind == commands.SHADOW:
            return element("g", content, filter=self._shadow(row, group.matrix))
        opacity = unless_opaque(row.values[commands.OPACITY]) if row.kind == commands.GROUP else None
        return element("g", content, opacity=opacity, style=ISOLATED)

    def _shadow(self, row: Row, matrix: Transform) -> str:
        dx, dy = matrix.transformVector(row.values[:2])
        sigma, color = max(row.values[2], 0) / 2 * scale_of(matrix), row.values[commands.RED :]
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

    def _drawn_alone(self, first: int, last: int) -> Pixels:
        """Some rows on a transparent canvas, after those that set their transform."""
        from kinescript.raster.renderer import Renderer

        table, settings = self._scene.rows, self._settings
        kinds = table["kind"][:first]
        steering = table[:first][(kinds >= commands.ENTER) & (kinds <= commands.BLEND)]
        own = table[first : last + 1][~self._in_trail[first : last + 1]]
        renderer = Renderer(settings.pixel_width, settings.pixel_height, settings.scale)
        renderer.restore(self._kept)
        return renderer.draw(replace(self._scene, rows=np.concatenate([steering, own], dtype=commands.COMMAND)))
