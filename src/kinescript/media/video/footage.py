"""What is known of a video without decoding it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, eq=False)
class Footage:
    kind: Literal["video", "webp", "sequence"]
    files: tuple[Path, ...]
    """One file, or one for each frame of a sequence."""
    version: object
    """It differs once a file has changed."""
    width: int
    height: int
    """The size as shown: upright, with square pixels."""
    opaque: bool
    starts: Sequence[float]
    """When each frame begins, in seconds from the first."""
    duration: float
    has_sound: bool = False
    stamps: Sequence[int] = ()
    """Each frame's timestamp, in the file's own units."""
    keyframes: Sequence[int] = (0,)
    """The frames at which decoding can start."""
    tolerance: float = 1e-9
    """A frame shows this many seconds early, since its timestamp was rounded. Matroska's are in milliseconds."""
