"""Works out how dragging a selected item rewrites the script.

A *handle* is a point that can be dragged. It lists the numbers that it changes, each with its change for one unit of
the canvas across and for one down. The page needs no more than that, whatever the shape and its transforms.
"""

import re
from collections.abc import Callable, Iterator

from fontTools.misc.transform import Transform

from kinescript.base.diagnostics import Span
from kinescript.scene.ink import Bounds, is_invertible
from kinescript.studio.channel import Message
from kinescript.studio.places import literal, numbers_in, omitted, place
from kinescript.studio.worker.outline import Item, Outline

SIZES = ("width", "height", "radius", "radius_x", "radius_y", "size")
POINT = r"\[\s*-?[\d.]+\s*,\s*-?[\d.]+\s*\]"
POINTS = re.compile(rf"{POINT}|\[(?:\s*{POINT}\s*,?)+\s*\]")
AT_ORIGIN = {f"draw::{name}" for name in ("circle", "ellipse", "rect", "arc", "text", "image", "grid")}
"""These calls have an `x` and a `y` that are 0 if left out."""

Rates = dict[str, tuple[float, float]]
"""Arguments' changes for one unit across and for one down, in their own coordinates."""


def describe_handles(outline: Outline, item: Item, is_editable: Callable[[Span], bool]) -> Message:
    """An item is moved by the nearest call around it that has a position, and resized by the nearest with a size."""
    calls = [_Call(outline, each) for each in item.lineage() if is_editable(each.span)]
    mover = next((call for call in calls if call.positions), None)
    reach = calls[: calls.index(mover) + 1] if mover else calls
    sizer = next((call for call in reach if call.arguments.keys() & SIZES), mover)
    computed = {
        name: {"name": name, "text": span.text, "place": place(span)}
        for call, names in ((mover, mover.positions if mover else ()), (sizer, SIZES))
        if call
        for name, span in call.arguments.items()
        if name in names and name not in call.numbers
    }
    return {
        "move": mover.changes(mover.positions) if mover else [],
        "handles": list(sizer.handles()) if sizer else [],
        "computed": list(computed.values()),
    }


class _Call:
    def __init__(self, outline: Outline, item: Item) -> None:
        self._outline, self._item = outline, item
        self.arguments = dict(item.site.arguments) if item.name.startswith("draw::") or item.name == "at" else {}
        if "size" in item.site.arguments:
            self.arguments["size"] = item.site.arguments["size"]
        for name in self.arguments.keys() & {"point", "points"}:
            if POINTS.fullmatch(self.arguments[name].text):
                spans = numbers_in(self.arguments.pop(name))
                self.arguments |= {f"{'xy'[i % 2]}{i // 2}": span for i, span in enumerate(spans)}
        self.numbers = {name: number for name, span in self.arguments.items() if (number := literal(span))}
        if item.name in AT_ORIGIN and self.arguments:
            end = max(span.end for span in self.arguments.values())
            if item.span.source.text[end : item.span.end].strip(", \n") == ")":
                self.numbers |= {
                    name: omitted(item.span, end, 0, f", {name}: ") for name in "xy" if name not in self.arguments
                }
        self.positions: Rates = {
            name: (1, 0) if name[:2].strip("c0123456789") == "x" else (0, 1)
            for name in (*self.arguments, *self.numbers)
            if re.fullmatch(r"c?[xy]\d*|points?", name)
        }

    def changes(self, rates: Rates) -> list[Message]:
        """Returns the literals among some arguments, with their rates in the canvas's coordinates."""
        matrix = self._outline.matrix(self._item)
        if not is_invertible(matrix):
            return []
        xx, xy, yx, yy, _, _ = matrix.inverse()
        return [
            self.numbers[name] | {"rates": (across * xx + down * xy, across * yx + down * yy), "is_size": name in SIZES}
            for name, (across, down) in rates.items()
            if name in self.numbers
        ]

    def handles(self) -> Iterator[Message]:
        matrix: Transform = self._outline.matrix(self._item)
        if not is_invertible(matrix) or self._item.site.arguments.keys() & {"rotation_deg", "rotation_rad"}:
            return
        if box := self._box(matrix):
            for point, rates in self._grips(box):
                if rates.keys() <= self.numbers.keys():
                    yield {"at": matrix.transformPoint(point), "changes": self.changes(rates)}

    def _box(self, matrix: Transform) -> Bounds | None:
        if self.numbers.keys() >= {"x", "y", "width", "height"}:
            x, y, width, height = (self.numbers[name]["value"] for name in ("x", "y", "width", "height"))
            return Bounds(x, y, x + width, y + height)
        return self._outline.bounds(self._item, matrix.inverse())

    def _grips(self, box: Bounds) -> Iterator[tuple[tuple[float, float], Rates]]:
        """Yields each point that would resize the call if its arguments were literals."""
        names = self.arguments.keys()
        xs = {-1: box.left, 0: (box.left + box.right) / 2, 1: box.right}
        ys = {-1: box.top, 0: (box.top + box.bottom) / 2, 1: box.bottom}
        if "size" in self.numbers:
            yield (box.right, box.bottom), {"size": (self.numbers["size"]["value"] / (box.right - box.left or 1), 0)}
            return
        for i, j in ((i, j) for i in xs for j in ys if i or j):
            rates: Rates = {}
            if names & {"width", "height"}:
                rates |= {"width": (i, 0)} if i else {}
                rates |= {"height": (0, j)} if j else {}
                rates |= {"x": (1, 0)} if i < 0 else {}
                rates |= {"y": (0, 1)} if j < 0 else {}
            elif names & {"radius_x", "radius_y"}:
                rates |= {"radius_x": (i, 0)} if i else {}
                rates |= {"radius_y": (0, j)} if j else {}
            elif "radius" in names and not (i and j):
                rates = {"radius": (i, j)}
            if rates:
                yield (xs[i], ys[j]), rates
        for x in self.positions if len(self.positions) > 2 else ():
            y = x.replace("x", "y")
            if x != y and {x, y} <= self.numbers.keys():
                yield (self.numbers[x]["value"], self.numbers[y]["value"]), {x: (1, 0), y: (0, 1)}
