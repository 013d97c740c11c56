"""Writes tracks as layers. Groups, clips and masks are precompositions that cover the canvas and never move."""

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

import numpy as np

from kinescript.export.lottie import geometry, styles
from kinescript.export.lottie.assets import Assets, Picture
from kinescript.export.lottie.keyframes import held, keyed, rounded, static
from kinescript.export.lottie.model import Json, Kind, Outline
from kinescript.export.lottie.text import EM, Slot, slots
from kinescript.export.lottie.tracks import Series, Track
from kinescript.export.lottie.transforms import largest_scale, opacity, transforms
from kinescript.paths.path import MOVE
from kinescript.scene import outlines

PRECOMP, IMAGE, NULL, SHAPE = 0, 2, 3, 4
INLINE_GLYPHS = 100
"""Later glyphs of one opaque colour refer to shared precompositions, which are smaller but slower to play."""


class LayerWriter:
    def __init__(
        self, assets: Assets, size: tuple[int, int], frames: int, tolerance: float, poll: Callable[[], object]
    ) -> None:
        self._assets, self._size, self._frames, self._tolerance, self._poll = assets, size, frames, tolerance, poll
        self._glyphs = 0
        self._glyph_paths = cache(self._paths_of)

    def layers(self, tracks: Iterable[Track]) -> list[Json]:
        """Return the layers of a stack, topmost first."""
        return self._finished(self._stack(tracks))

    def _finished(self, layers: list[Json]) -> list[Json]:
        """Give each layer its index, and its end. Until now, a reference to a parent or a matte is relative."""
        for index, layer in enumerate(layers, 1):
            layer |= {"ind": index} | {link: index + layer[link] for link in ("parent", "tp") if link in layer}
            if layer["op"] < self._frames:  # rlottie shows a layer in the frame of its out point too.
                keys = layer["ks"].get("o", static(100))["k"]
                keys = keys if isinstance(keys, list) else [{"t": layer["ip"], "s": [keys], "h": 1}]
                layer["ks"] = layer["ks"] | {"o": {"a": 1, "k": [*keys, {"t": layer["op"], "s": [0], "h": 1}]}}
        return layers

    def _stack(self, tracks: Iterable[Track]) -> list[Json]:
        return [layer for track in reversed(list(tracks)) for layer in self._track(track)]

    def _track(self, track: Track) -> list[Json]:
        self._poll()
        if not any(pose.alpha for pose in track.poses):
            return []
        match track.form.kind:
            case Kind.GROUP:
                inner = self._stack(track.children or ())
                return self._canvas(track, inner) if any(pose.alpha < 1 for pose in track.poses) else inner
            case Kind.MASK:
                content, stencil = (self._stack([child]) for child in track.children or ())
                return _matted(self._canvas(track, content), self._canvas(track, stencil))
            case Kind.CLIP:
                return self._clip(track)
            case Kind.IMAGE:
                return self._image(track)
            case Kind.TEXT:
                return self._text(track)
        return self._shape(track)

    def _canvas(self, track: Track, inner: list[Json]) -> list[Json]:
        if not inner:
            return []
        return [_layer(PRECOMP, track, _faded(track), **self._precomp(inner, *self._size))]

    def _precomp(self, layers: list[Json], width: int, height: int) -> Json:
        return {"refId": self._assets.precomp(self._finished(layers)), "w": width, "h": height}

    def _placed(self, kind: int, track: Track, radius: float, own: Json, matrices: Series | None = None) -> list[Json]:
        """Return a track's layer with its transform, and the parent that a skewed one needs."""
        first, *parents = transforms(matrices or track.series("matrix"), radius, self._tolerance)
        layer = _layer(kind, track, first | (_faded(track) if kind == IMAGE else {}), **own)
        return [_layer(NULL, track, parents[0]), layer | {"parent": -1}] if parents else [layer]

    def _local_tolerance(self, track: Track) -> float:
        return self._tolerance / largest_scale(track.series("matrix"))

    def _clip(self, track: Track) -> list[Json]:
        content, clip = self._canvas(track, self._stack(track.children or ())), track.poses[0].content
        placed = [Outline.of(outlines.mapped(pose.content.path(), pose.matrix)) for pose in track.poses]
        contours = geometry.contours(Series(track.frames, placed, track.stop), self._tolerance)
        if not (content and contours):
            return []
        if clip.verbs.count(MOVE) == 1 and not track.form.even_odd:
            mask = {"mode": "a", "inv": False, "pt": contours[0], "o": static(100), "x": static(0)}
            return [content[0] | {"hasMask": True, "masksProperties": [mask]}]
        fill = {"ty": "fl", "c": static([1, 1, 1, 1]), "o": static(100), "r": 2 if track.form.even_odd else 1}
        shapes: list[Json] = [*({"ty": "sh", "ks": contour} for contour in contours), fill]
        return _matted(content, [_layer(SHAPE, track, {}, shapes=[geometry.group(shapes)])])

    def _image(self, track: Track) -> list[Json]:
        picture, matrices = track.poses[0].content, track.series("matrix")
        if not isinstance(picture, Picture):
            height, width, _ = picture.pixels.shape
            picture = self._assets.resampled(picture, largest_scale(matrices), track.form.is_pixelated)
            factors = width / picture.width, height / picture.height
            matrices = matrices.having([matrix.scale(*factors) for matrix in matrices.values])
        return self._placed(IMAGE, track, math.hypot(picture.width, picture.height), {"refId": picture.name}, matrices)

    def _shape(self, track: Track) -> list[Json]:
        contents, trims, tolerance = track.series("content"), track.series("trim"), self._local_tolerance(track)
        radius, is_path = geometry.radius_of(contents), track.form.kind is Kind.PATH
        items = geometry.paths(contents, tolerance) if is_path else [geometry.box(track.form.kind, contents, tolerance)]
        if not (items and (radius or track.form.pen)):
            return []
        paint = styles.style(track, tolerance)
        if trims.values == [(0, 1)]:
            groups = [geometry.group([*items, paint])]
        else:
            cuts = (
                geometry.contour_trims(contents, trims, tolerance)
                if is_path
                else [geometry.trim(trims, min(100 * tolerance / (math.tau * radius or 1), 0.1))]
            )
            groups = [geometry.group([item, cut, paint]) for item, cut in zip(items, cuts, strict=True)]
        if track.form.shared_edges and not _faded(track):
            seams = geometry.edges(contents, track.form.shared_edges, tolerance)
            groups.append(geometry.group([*seams, styles.seam_cover(track, 1.4 * tolerance / self._tolerance)]))
        pen = max(pose.stroke[0] for pose in track.poses) if track.form.pen else 0
        return self._placed(SHAPE, track, radius + pen, {"shapes": groups})

    def _text(self, track: Track) -> list[Json]:
        glyphs = slots(track.series("content"), track.form.pen is not None)
        if not glyphs:
            return []
        # Tolerances are powers of ten, so that texts of about one size share their outlines.
        tolerance = min(10.0 ** math.floor(math.log10(2 * self._local_tolerance(track))), 1.0)
        corners = np.concatenate([_corners(slot.outline) + place for slot in glyphs for place in slot.places])
        radius, paint = float(np.hypot(*corners.T).max()), styles.style(track, tolerance)
        self._glyphs += len(glyphs)
        if self._glyphs <= INLINE_GLYPHS or paint["ty"] != "fl" or paint["c"]["a"] or _faded(track):
            # One style paints all the glyphs, so a hidden one must have no size.
            groups = [
                geometry.group(
                    self._glyph_paths(slot.outline, tolerance, 0, 0),
                    {"p": self._slot_position(track, slot, 0, 0), **_shown(track, slot, "s", [100, 100], [0, 0])},
                )
                for slot in glyphs
            ]
            return self._placed(SHAPE, track, radius, {"shapes": [geometry.group([*groups, paint])]})
        left, top, width, height = _frame(corners)
        inner = [self._shared_glyph(track, slot, paint, tolerance, left, top) for slot in glyphs]
        layers = self._placed(PRECOMP, track, radius, self._precomp(inner, width, height))
        layers[-1]["ks"]["a"] = static([-left, -top])
        return layers

    def _shared_glyph(self, track: Track, slot: Slot, paint: Json, tolerance: float, x: int, y: int) -> Json:
        left, top, width, height = _frame(_corners(slot.outline))
        shapes = [geometry.group([*self._glyph_paths(slot.outline, tolerance, left, top), paint])]
        always = {"ip": 0, "op": self._frames}
        glyph = self._precomp([_layer(SHAPE, track, {}, shapes=shapes) | always], width, height)
        transform = {"p": self._slot_position(track, slot, x - left, y - top), **_shown(track, slot, "o", 100, 0)}
        return _layer(PRECOMP, track, transform, **glyph) | always

    def _slot_position(self, track: Track, slot: Slot, left: int, top: int) -> Json:
        places = np.array(slot.places) - (left, top)
        if slot.is_reset or len(places) == 1:
            return held(slot.moves, [rounded(place, 1) for place in places])
        return keyed(Series(slot.moves, places, track.stop), self._local_tolerance(track))

    @staticmethod
    def _paths_of(outline: Outline, tolerance: float, left: int, top: int) -> list[Json]:
        moved = outline._replace(points=(outline.path().points - (left, top)).tobytes())
        return geometry.paths(Series([0], [moved], 1), tolerance)


def _layer(kind: int, track: Track, transform: Json, **own: object) -> Json:
    return {"ty": kind, "ddd": 0, "ind": 0, "ip": track.frames[0], "op": track.stop, "st": 0, "ks": transform, **own}


def _faded(track: Track) -> Json:
    alphas = track.series("alpha")
    return {} if alphas.values == [1] else {"o": opacity(alphas)}


def _matted(content: list[Json], stencil: list[Json]) -> list[Json]:
    return [stencil[0] | {"td": 1}, content[0] | {"tt": 1, "tp": -1}] if content and stencil else []


def _shown(track: Track, slot: Slot, name: str, on: object, off: object) -> Json:
    """Return the property that hides a glyph while its text lacks it, if that ever happens."""
    if slot.toggles == track.frames[:1]:
        return {}
    keys = {track.frames[0]: off} | {frame: off if index % 2 else on for index, frame in enumerate(slot.toggles)}
    return {name: held(list(keys), list(keys.values()))}


@lru_cache(maxsize=1024)
def _corners(outline: Outline) -> np.ndarray:
    points = outline.path().points
    return np.array([points.min(axis=0), points.max(axis=0)])


def _frame(points: np.ndarray) -> tuple[int, int, int, int]:
    """Return the left, top, width and height of a precomposition that clips nothing of some points' antialiasing."""
    (left, top), (right, bottom) = np.floor(points.min(axis=0) - EM / 2), np.ceil(points.max(axis=0) + EM / 2)
    return int(left), int(top), int(right - left), int(bottom - top)
