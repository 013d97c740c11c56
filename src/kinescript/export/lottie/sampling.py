"""Reads a frame as a tree of samples. What Lottie cannot hold is refused, or else becomes an image."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from math import isfinite
from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Identity

from kinescript.base.diagnostics import ScriptError, Span
from kinescript.export.cutouts import Cutouts, cropped
from kinescript.export.lottie.assets import Assets
from kinescript.export.lottie.model import Form, Kind, Outline, Pose, Sample, Unsupported
from kinescript.export.lottie.shapes import ShapeReader
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels
from kinescript.playback.player import Player
from kinescript.raster.history import covers_canvas, needs_history
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Layer
from kinescript.scene.nesting import modifiers_of
from kinescript.scene.transitions.cues import DISSOLVE
from kinescript.scene.visit import End, Group, Node, Shape, walk

MAX_SHAPES = 5000
"""Players redraw every layer in every frame, and cannot keep up with more."""
HINT = "leave it out, or embed it as images with `--rasterize`"


class Item(NamedTuple):
    """The commands from `first` to `last`, as samples, or with None if they are to be rasterised."""

    first: int
    last: int
    samples: list[Sample] | None


@dataclass
class Container:
    """What an open group or the frame holds so far."""

    group: Group | None
    items: list[Item] = field(default_factory=list)
    stencil: "Container | None" = None
    is_raster: bool = False
    blends: bool = False
    """Whether it is a clip whose content blends with what lies under the clip."""

    def add(self, item: Item, blends: bool) -> None:
        if blends:  # It can be rasterised only together with its backdrop.
            self.items = [Item(self.items[0].first if self.items else item.first, item.last, None)]
            self.blends = self.group is not None and self.group.is_clip
        else:
            self.items.append(item)


class Sampler:
    def __init__(self, player: Player, assets: Assets, rasterize: bool) -> None:
        settings = player.settings
        self._player, self._assets, self._rasterize = player, assets, rasterize
        self._shapes = ShapeReader(assets, settings.pixel_width, settings.pixel_height, settings.scale)
        self._backdrop = []
        if not settings.transparent:
            (*color, alpha), width, height = settings.background, settings.pixel_width, settings.pixel_height
            pose = Pose(Identity.translate(width / 2, height / 2), alpha, (width, height, 0.0), color=tuple(color))
            self._backdrop = [Sample(0, Form(Kind.RECT), pose)]
        self._previous: DisplayList | None = None

    def samples(self, frame: Frame) -> list[Sample] | None:
        """Return the samples of the player's latest frame, lowest first, or None if it is as the one before."""
        scene, self._frame = frame.display_list, frame
        shows_past = self._player.settings.keep and frame.index > 0 and not covers_canvas(scene)
        previous, self._previous = self._previous, None if shows_past or needs_history(scene) else scene
        if previous and self._previous and _is_same(previous, scene):
            return None
        shapes = np.flatnonzero(commands.each_among(scene.commands["kind"], commands.SHAPES))
        if shows_past:
            self._refuse("a canvas that keeps earlier frames", r"\bkeep\s*:")
        elif scene.scramble:
            self._refuse("`effect::scramble`", r"\beffect::scramble\b")
        elif len(shapes) > MAX_SHAPES:
            self._refuse(f"more than {MAX_SHAPES:,} shapes in a frame", int(shapes[MAX_SHAPES]))
        else:
            self._cutouts = Cutouts(scene, self._player)
            if not (root := self._read(scene)).is_raster:
                return self._backdrop + self._resolved(root)
        return self._embedded(frame.pixels)

    def _read(self, scene: DisplayList) -> Container:
        stack, kinds = [Container(None)], scene.commands["kind"]
        for node in walk(scene):
            inner, kind, position = stack[-1], node.command.kind, node.command.position
            match node:
                case Shape():
                    first = modifiers_of(kinds, position).start
                    inner.add(Item(first, position, self._shape(node)), node.paint.alpha > 0 and self._blends(node))
                case Group():
                    stack.append(Container(node))
                case End(group=group) if group.command.kind == commands.MATTE:
                    stack[-2].stencil = stack[-1]
                    stack.pop()
                case End(group=group):
                    stack.pop()
                    self._close(group, inner, position, stack[-1])
                case _ if kind == commands.CLEAR and inner.group and inner.group.is_clip:
                    self._refuse("clearing inside a clip", position)
                    next(each for each in reversed(stack) if not (each.group and each.group.is_clip)).is_raster = True
                case _ if kind == commands.CLEAR:
                    inner.items.clear()
                case _ if kind == commands.EFFECT:
                    self._refuse("an effect", position)
                    layers = [each for each in stack if not each.group or each.group.command.kind == commands.LAYER]
                    layers[-1].is_raster = True
        return stack[0]

    def _shape(self, shape: Shape) -> list[Sample] | None:
        try:
            return self._shapes.samples(shape)
        except Unsupported as error:
            if not shape.paint.alpha:
                return []
            self._refuse(str(error), shape.command.position)
            return None

    def _blends(self, node: Node) -> bool:
        outer = node.parent.command if node.parent else None
        if outer and outer.kind == commands.GROUP and outer.option == DISSOLVE:
            return False
        if node.blend:
            self._refuse(f"{commands.BLEND_MODES[node.blend]} blending", node.command.position)
        return bool(node.blend)

    def _close(self, group: Group, inner: Container, end: int, outer: Container) -> None:
        command = group.command
        if command.kind == commands.LAYER and command.values[Layer.HALF_LIFE] > 0:
            self._refuse("a trail", command.position)
            inner.is_raster = True
        elif not (inner.items or inner.is_raster):
            return
        elif command.kind == commands.SHADOW and command.values[commands.ALPHA] > 0:
            self._refuse("a shadow", command.position)
            inner.is_raster = True
        is_raster = inner.is_raster or bool(inner.stencil and inner.stencil.is_raster)
        blends = inner.blends if group.is_clip else self._blends(group)
        samples = None if is_raster or blends else self._group(group, inner)
        outer.add(Item(command.position, end, samples), blends)

    def _group(self, group: Group, inner: Container) -> list[Sample]:
        children = self._resolved(inner)
        # The groups that morphs and transitions add have no identity of their own.
        identity = group.command.identity or (children[0].identity if children else 0)
        if group.is_clip:
            outline, matrix = Outline.of(group.path), self._shapes.to_pixels.transform(group.matrix)
            form, pose = Form(Kind.CLIP, outline.verbs, even_odd=group.even_odd), Pose(matrix, content=outline)
            return [Sample(identity, form, pose, children)] if isfinite(sum(matrix)) else []
        if inner.stencil:
            both = [
                Sample(n, Form(Kind.GROUP), Pose(), part)
                for n, part in enumerate([children, self._resolved(inner.stencil)])
            ]
            return [Sample(identity, Form(Kind.MASK), Pose(), both)]
        return [Sample(identity, Form(Kind.GROUP), Pose(alpha=group.opacity), children)]

    def _resolved(self, container: Container) -> list[Sample]:
        """Return a container's samples, with one image for each run of items that are to be rasterised."""
        found: list[Sample] = []
        for is_raster, run in groupby(container.items, lambda item: item.samples is None):
            items = list(run)
            if is_raster:
                found += self._embedded(self._cutouts.draw(items[0].first, items[-1].last))
            else:
                found += [sample for item in items for sample in item.samples or ()]
        return found

    def _embedded(self, pixels: Pixels) -> list[Sample]:
        part, x, y = cropped(pixels)
        if not part.size:
            return []
        picture = self._assets.picture(part)
        return [Sample(0, Form(Kind.IMAGE, picture), Pose(Identity.translate(x, y), content=picture))]

    def _refuse(self, what: str, where: int | str) -> None:
        """Raise an error, unless images may stand in for it."""
        if not self._rasterize:
            raise ScriptError(self._place(where), f"Lottie cannot hold {what}", HINT, frame=self._frame.index)

    def _place(self, where: int | str) -> Span:
        """Return what drew the command at a position. A cause that leaves no command is found by a pattern."""
        source = self._player.sketch.source
        if isinstance(where, str):
            found = re.search(where, source.text)
            return Span(source, *(found.span() if found else (0, 0)))
        origins = self._player.origins()
        sites = origins[where] if where < len(origins) else ()
        return (sites[-1].span if sites else None) or Span(source, 0, 0)


def _is_same(one: DisplayList, other: DisplayList) -> bool:
    return (
        one.commands.tobytes() == other.commands.tobytes()
        and one.numbers.tobytes() == other.numbers.tobytes()
        and list(map(id, one.resources)) == list(map(id, other.resources))
        and one.scramble == other.scramble
    )
