"""A piece as the exporter hands it to a page. It is pickled, and names files only by their paths in the page."""

from dataclasses import dataclass, field
from typing import Any

from kinescript.jit.policy.queue import CompileQueue
from kinescript.playback.player import Player

PIECE_FILE, FOLDER = "/piece/piece.pickle", "/piece/files"

FRAMES_TO_REPAY = 100
"""Translating a region stalls a page, so only one that repays that within so many frames is compiled."""


@dataclass(frozen=True)
class Piece:
    source: str
    name: str
    options: dict[str, Any]
    files: dict[str, str]
    """Where each name that the script is known to use has been put."""
    is_timed: bool
    """Whether the piece has a length of its own. Any other plays on for ever."""
    tape: dict[bytes, bytes] = field(default_factory=dict)
    digests: dict[str, bytes] = field(default_factory=dict)
    """The digest of each file, which stands for it on the tape. A sound file is itself left empty."""
    symbols: list[Any] = field(default_factory=list)
    """The JIT's interned strings and tags in order, since precompiled code holds their numbers."""


def video_frame_path(video: str, index: int) -> str:
    """Return the path in a pack of the picture of one frame, given that of its video."""
    return f"/video{video}/{index}"


def limit_jit(player: Player, frame: int) -> None:
    """Call this before each frame, in the page and in its exporter alike, so that both compile the same regions."""
    CompileQueue.is_inline = True
    player.jit.expect_end(frame + FRAMES_TO_REPAY)
