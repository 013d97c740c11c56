"""Parameters that many shapes share."""

from typing import Annotated, Literal

from kinescript.library.registry import STOPS_AT_ZERO
from kinescript.runtime.values.model import Array, Gradient, Paint

PaintColor = Annotated[Paint | None, "Its colour; by default black or white, whichever shows on the background."]
PaintGradient = Annotated[Gradient | None, "A gradient to use instead of the colour."]
Opacity = Annotated[float, "From 0, invisible, to 1."]

Stroke = Annotated[bool, "Whether to stroke the outline instead of filling the shape."]
StrokeWidth = Annotated[float, "The width of the line.", STOPS_AT_ZERO]
StrokeColor = Annotated[Paint | None, "The outline's colour; by default `color` if that is given, else black."]

RotationDeg = Annotated[float | None, "The clockwise rotation about its centre, in degrees."]
RotationRad = Annotated[float | None, "The angle in radians, as an alternative to degrees."]

LineCap = Annotated[Literal["butt", "round", "square"], "The shape of the line's ends."]
LineJoin = Annotated[Literal["bevel", "round", "miter"], "The shape of the line's corners."]
MiterLimit = Annotated[float, "A mitre longer than this many stroke widths is bevelled instead. From 1 to 1,000."]
Dash = Annotated[Array | None, "The lengths of dashes and gaps, in turn. Each stops at 0."]
DashOffset = Annotated[float, "The distance into the dash pattern at which the line starts."]
TrimStart = Annotated[float, "Where drawing starts, as a fraction of the length. Below 0, it wraps on a closed path."]
TrimEnd = Annotated[float, "Where drawing ends, as a fraction of the length. Past 1, it wraps on a closed path."]
