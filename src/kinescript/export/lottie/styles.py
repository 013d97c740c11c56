"""Writes a track's fill or stroke."""

import numpy as np

from kinescript.export.lottie.keyframes import POSITIVE, keyed, rounded, static
from kinescript.export.lottie.model import Json, Pen
from kinescript.export.lottie.tracks import Series, Track
from kinescript.export.lottie.transforms import opacity
from kinescript.paths.cubics import real_points
from kinescript.scene.fields import Stop

CAPS = {"butt": 1, "round": 2, "square": 3}
JOINS = {"miter": 1, "round": 2, "bevel": 3}
COLOR_TOLERANCE = 0.75 / 255
SHORTEST_DASH = 3
"""In tolerances. Players leave out a dash of no length, where we draw its caps."""


def style(track: Track, tolerance: float) -> Json:
    """Return a fill or stroke, with a tolerance in the layer's units.

    It carries the opacity, since rlottie draws a translucent layer offscreen, and darkens the canvas in doing so.
    """
    form = track.form
    paint = _gradient(track, tolerance) if form.stops else {"c": color(track.series("color"))}
    paint["o"] = opacity(track.series("alpha"))
    if form.pen:
        return {"ty": "gs" if form.stops else "st", **paint, **_pen(track, form.pen, tolerance)}
    return {"ty": "gf" if form.stops else "fl", **paint, "r": 2 if form.even_odd else 1}


def seam_cover(track: Track, width: float) -> Json:
    """Return a hairline for a mesh's shared edges, which hides the seams that antialiasing leaves there."""
    paint = {"c": color(track.series("color")), "o": static(100)}
    return {"ty": "st", **paint, "w": static(round(width, 6)), "lc": CAPS["butt"], "lj": JOINS["bevel"]}


def color(colors: Series) -> Json:
    # Players truncate to 8 bits, so each channel is raised by less than half a level.
    raised = np.array(colors.values) + 0.3 / 255
    return keyed(colors.having(raised), COLOR_TOLERANCE, (0, 1), lambda rgb, digits: [*rounded(rgb, digits), 1])


def _gradient(track: Track, tolerance: float) -> Json:
    colors, places = track.series("color"), track.series("gradient")
    stops = np.array(colors.values).reshape(len(colors.frames), -1, len(Stop))
    parts = [stops[..., : Stop.ALPHA]]
    if stops[..., Stop.ALPHA].min() < 1:
        parts.append(stops[..., [Stop.OFFSET, Stop.ALPHA]])
    table = np.hstack([part.reshape(len(stops), -1) for part in parts])
    start, end, focus = np.array(places.values).T
    gradient = {
        "t": 2 if track.form.is_radial else 1,
        "g": {"p": track.form.stops, "k": keyed(colors.having(table), COLOR_TOLERANCE, (0, 1))},
        "s": keyed(places.having(real_points(start)), tolerance),
        "e": keyed(places.having(real_points(end)), tolerance),
    }
    if track.form.is_radial:
        gradient["h"] = keyed(places.having(100 * abs(focus)), 0.1, (0, 99))
        gradient["a"] = keyed(places.having(np.degrees(np.unwrap(np.angle(focus)))), 0.1)
    return gradient


def _pen(track: Track, pen: Pen, tolerance: float) -> Json:
    strokes = track.series("stroke")
    width, offset, *dashes = np.array([each[: 2 + pen.dashes] for each in strokes.values], np.float64).T
    found = {"w": keyed(strokes.having(width), tolerance / 2, POSITIVE), "lc": CAPS[pen.cap], "lj": JOINS[pen.join]}
    if pen.join == "miter":
        found["ml"] = pen.miter_limit
    if dashes:
        for dash, gap in zip(dashes[::2], dashes[1::2], strict=True):
            lacking = (SHORTEST_DASH * tolerance - dash).clip(0, gap)
            dash += lacking
            gap -= lacking
        # An error in one dash adds up along the path. Each entry needs a name of its own in lottie-web.
        lengths = [keyed(strokes.having(each), tolerance / 50, POSITIVE) for each in dashes]
        entries = [("dg"[index % 2], length) for index, length in enumerate(lengths)]
        period = np.sum(dashes, axis=0)
        offset -= np.floor((offset / period).min()) * period  # Players disagree on negative offsets.
        entries.append(("o", keyed(strokes.having(offset), tolerance)))
        found["d"] = [{"n": kind, "nm": f"{kind}{index}", "v": value} for index, (kind, value) in enumerate(entries)]
    return found
