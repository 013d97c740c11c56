"""The outline of a frame: its shapes, nested under the calls that drew them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.base.diagnostics import Span
from kinescript.runtime.locating import Origin
from kinescript.runtime.program import Site
from kinescript.scene import commands
from kinescript.scene.commands import Category
from kinescript.scene.display_list import DisplayList
from kinescript.scene.ink import Bounds, ink_bounds, shapes_at
from kinescript.scene.visit import DrawingState, Shape, walk

MOVES = (Category.TRANSFORM, Category.STATE)


@dataclass(eq=False)
class Item:
    """One call or `draw`, with all that it drew."""

    site: Site
    span: Span
    parent: "Item | None"
    first: int
    """The position of its first command."""
    shapes: list[int] = field(default_factory=list)
    """The positions of its shapes, and of those of its descendants."""
    children: list["Item"] = field(default_factory=list)
    key: str = ""
    """A name that is unique in the outline, and stays the same while a drag rewrites the call."""

    @property
    def name(self) -> str:
        return self.site.builtin or self.span.text.removeprefix("draw ").partition("(")[0].split("\n")[0][:40]

    @property
    def line(self) -> int:
        return self.span.source.position(self.span.start)[0]

    def lineage(self) -> Iterator["Item"]:
        """Yields the item and its ancestors, innermost first."""
        item: Item | None = self
        while item:
            yield item
            item = item.parent


class Outline:
    def __init__(self, display_list: DisplayList, origins: Sequence[Origin]) -> None:
        self._list = display_list
        self._kinds: list[int] = display_list.commands["kind"].tolist()
        self._owners: dict[int, Item] = {}
        self.items = [item for item in self._nest(origins) if item.shapes]
        """Every item that drew a shape, each before its descendants."""
        self.by_key: dict[str, Item] = {}
        seen = Counter[str]()
        for item in self.items:
            label = f"{item.parent.key if item.parent else ''}/{item.name}@{item.line}"
            seen[label] += 1
            item.key = f"{hash((label, seen[label])):x}"
            self.by_key[item.key] = item
            if item.parent:
                item.parent.children.append(item)

    def item_at(self, x: float, y: float, tolerance: float) -> Item | None:
        """Returns the item of the topmost visible shape at a point. Text and thin lines may be missed by a little."""
        hits = shapes_at(walk(self._list), x, y, tolerance)
        visible = [shape for shape in hits if shape.group_opacity > 0 and shape.command.position in self._owners]
        return self._owners[visible[-1].command.position] if visible else None

    def bounds(self, item: Item, space: Transform = Identity) -> Bounds | None:
        only = np.zeros(len(self._kinds), np.bool_)
        only[item.shapes] = True
        return ink_bounds((node for node in walk(self._list, only) if isinstance(node, Shape)), space)

    def matrix(self, item: Item) -> Transform:
        """Returns the matrix from the coordinates of an item's arguments to the canvas's."""
        moves = [i for i, kind in enumerate(self._kinds[: item.first]) if commands.KINDS[kind].category in MOVES]
        state = DrawingState()
        for command in self._list.read(np.array(moves, np.intp)):
            state.apply(command)
        return state.matrix

    def _nest(self, origins: Sequence[Origin]) -> list[Item]:
        """Groups consecutive commands by the calls that they have in common. A loop's turns share their calls, so an
        item also ends where a box is left and another entered, or where a `draw::` call starts another shape.
        """
        items: list[Item] = []
        path: list[Item] = []
        for position, (kind, origin) in enumerate(zip(self._kinds, origins, strict=True)):
            shared = 0
            while shared < min(len(path), len(origin)) and path[shared].span == origin[shared].span:
                shared += 1
            is_shape = commands.KINDS[kind].category is Category.SHAPE
            if origin and shared == len(origin) == len(path) and self._repeats(path[-1], position, is_shape):
                shared -= 1
            del path[shared:]
            for site in origin[shared:]:
                assert site.span
                path.append(Item(site, site.span, path[-1] if path else None, position))
                items.append(path[-1])
            if is_shape and path:
                self._owners[position] = path[-1]
                for item in path:
                    item.shapes.append(position)
        return items

    def _repeats(self, item: Item, position: int, is_shape: bool) -> bool:
        if self._kinds[position] == commands.ENTER:
            return self._kinds[position - 1] == commands.LEAVE and len(item.site.arguments.keys() & {"d", "f"}) > 0
        if not is_shape or not item.name.startswith("draw::") or item.name == "draw::triangles":
            return False
        return len(item.shapes) >= 1 + ("stroke_color" in item.site.arguments and "stroke" not in item.site.arguments)
