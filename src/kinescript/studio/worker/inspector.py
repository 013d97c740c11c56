"""Answers what the page asks about the frame: its outline, the selected item, and what the cursor's line draws.

All of that needs the frame to be played again without the JIT. So it is done only while something is asked, after the
picture has been sent, and during play only for the outline and only now and then.
"""

import math
from collections.abc import Callable
from time import perf_counter

from kinescript.base.diagnostics import Span
from kinescript.playback.frame import Frame
from kinescript.studio.channel import Message
from kinescript.studio.places import place
from kinescript.studio.worker.handles import describe_handles
from kinescript.studio.worker.outline import Item, Outline
from kinescript.studio.worker.piece import Piece

MOST_COMMANDS = 50_000
"""A frame with more commands would keep the worker from its other work for seconds."""
MOST_ROWS = 1000
MOST_BOXES = 100
LONGEST_DETAIL = 80

PLAYING_SECONDS = 0.25
PLAYING_SHARE = 0.05
"""During play, the outline takes at most this share of the worker's time."""


class Inspector:
    def __init__(self, announce: Callable[..., None]) -> None:
        self._announce = announce
        self._cursor: Message | None = None
        self._selected: str | None = None
        self._pick: Message | None = None
        self._shows_outline = False
        self._outline: tuple[Frame, Outline | None] | None = None
        self._answered: object = None
        self._next_while_playing = 0.0

    @property
    def has_press(self) -> bool:
        return self._pick is not None

    def handle(self, command: Message) -> None:
        match command["type"]:
            case "pick":
                self._pick = command
            case "select":
                self._selected = command["key"]
            case "inspect":
                self._cursor, self._shows_outline = command["cursor"], command["outline"]
        self._answered = None

    def pick(self, piece: Piece) -> bool:
        """Selects what lies under the latest press, and returns whether that is anything."""
        press, self._pick = self._pick, None
        if press is None:
            return False
        outline = self._outline_of(piece)
        if outline is None:
            raise ValueError(f"a frame of more than {MOST_COMMANDS:,} commands is too large to point at")
        item = outline.item_at(press["x"], press["y"], press["tolerance"])
        own = next((each for each in item.lineage() if piece.is_editable(each.span)), item) if item else None
        self._selected = own.key if own else None
        return own is not None

    def answer(self, piece: Piece, is_moving: bool) -> None:
        began = perf_counter()
        if self._answered == (piece.frame, is_moving):
            return
        self._answered = piece.frame, is_moving
        is_asked = not is_moving and (self._cursor or self._selected)
        outline = self._outline_of(piece) if is_asked else None
        item = outline.by_key.get(self._selected or "") if outline else None
        boxes = [outline.bounds(each) for each in self._under_cursor(outline)[:MOST_BOXES]] if outline else []
        selection = outline and item and _describe_selection(outline, item, piece.is_editable)
        self._announce("selection", selection=selection, boxes=[box for box in boxes if _is_finite(box)])
        if self._shows_outline and (not is_moving or began > self._next_while_playing):
            outline = self._outline_of(piece)
            rows = [_describe_row(item) for item in outline.items[:MOST_ROWS]] if outline else None
            self._announce("outline", rows=rows, omitted=max(0, len(outline.items) - MOST_ROWS) if outline else 0)
            self._next_while_playing = began + max(PLAYING_SECONDS, (perf_counter() - began) / PLAYING_SHARE)

    def _outline_of(self, piece: Piece) -> Outline | None:
        frame = piece.frame
        if self._outline is None or self._outline[0] is not frame:
            fits = len(frame.display_list.commands) <= MOST_COMMANDS
            self._outline = frame, Outline(frame.display_list, piece.player.origins()) if fits else None
        return self._outline[1]

    def _under_cursor(self, outline: Outline) -> list[Item]:
        """Returns the outermost items that begin on the cursor's line, or else the shapes whose calls span it."""
        if self._cursor is None:
            return []
        file, line = self._cursor["file"], self._cursor["line"]
        here = [item for item in outline.items if item.span.source.name == file and item.line <= line]
        begun = {item: None for item in here if item.line == line}
        spanning = (item for item in here if not item.children and item.span.source.position(item.span.end)[0] >= line)
        return [item for item in begun if item.parent not in begun] or list(spanning)


def _is_finite(box: tuple[float, ...] | None) -> bool:
    return box is not None and all(map(math.isfinite, box))


def _describe_row(item: Item) -> Message:
    texts = [span.text for name, span in item.site.arguments.items() if name not in ("d", "f")]
    inside = ", ".join(texts) if item.site.builtin else item.span.text.partition("(")[2].removesuffix(")")
    detail = " ".join(inside[:200].split())
    depth = sum(1 for _ in item.lineage()) - 1
    return {"key": item.key, "depth": depth, "name": item.name, "detail": detail[:LONGEST_DETAIL]} | {
        "place": place(item.span)
    }


def _describe_selection(outline: Outline, item: Item, is_editable: Callable[[Span], bool]) -> Message | None:
    box = outline.bounds(item)
    if not _is_finite(box):
        return None
    # What a drag moves cannot be snapped to, and that is all that the same line draws.
    moving = {each.span for each in item.lineage()}
    others = [each for each in outline.items if not each.children and each.span not in moving]
    neighbours = [outline.bounds(each) for each in others[-MOST_BOXES:] if item not in each.lineage()]
    return {
        **_describe_row(item),
        **describe_handles(outline, item, is_editable),
        "box": box,
        "neighbours": [each for each in neighbours if _is_finite(each)],
    }
