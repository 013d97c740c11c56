"""Draws nested scenes of awkward shapes, text and effects, and programs from the grammar, with guard pages.

    python fuzz/scenes.py [--seconds 60] [--seed 1]

The rasteriser's routines work through bare pointers, so each of their buffers is put between two guard pages, and
a stray access ends the process. Each scene is played twice, and the frames must be the same: on several threads
into one buffer, and on one thread into fresh ones. It needs POSIX.
"""

import ctypes
import itertools
import mmap
import random
import zlib
from pathlib import Path

import numpy as np
from calls import PRELUDE, call, make_assets
from harness import SMALL, Campaign

import kinescript as ks
import kinescript.raster.memory
from kinescript.library.registry import Role, builtins
from kinescript.raster import buffers, coarse, fine, retained
from kinescript.raster.abi.structs import CACHE_LINE
from kinescript.raster.memory import address

from generated_programs import program  # isort: skip (`harness` puts tests/ on the path)

SIZES = [(64, 64), (1, 1), (33, 17), (130, 5), (7, 200), (257, 129), (3, 1100)]
WRAPPERS = [
    "opacity(0.5, {})",
    "clip({}, 9)",
    'clip({}, path: "M3 2 C90 -9 70 80 9 60 L50 9 Z M20 20 h9 v30 z", fill_rule: "evenodd")',
    "layer({}, 0.5)",
    "shadow({}, 4)",
    'mask(text("M"), {})',
    "scaled(9, {})",
]
DRAWING = [b for b in dict.fromkeys(builtins().values()) if b.role in (Role.DRAWING, Role.DRAWABLE)]
NO_ACCESS = 0
PATTERNS = itertools.cycle([0x7F, 0xFF, 0x3E])
"""As floats, these bytes are huge, NaN and plausible. Pixels that read uninitialised memory differ between plays."""
FRAMES = 3


def guarded(size: int, zeroed: bool = False) -> np.ndarray:
    """Replace `memory.aligned` with an allocation between guard pages. Memory that is not zeroed gets a pattern."""
    room = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), np.uint8)
    for page in (0, room + mmap.PAGESIZE):
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(address(memory) + page), mmap.PAGESIZE, NO_ACCESS):
            raise OSError("cannot protect a page")
    start = mmap.PAGESIZE + (room - size) // CACHE_LINE * CACHE_LINE
    if not zeroed and size < 1 << 20:
        memory[start : start + size] = next(PATTERNS)
    return memory[start : start + size]


def statement(chance: random.Random, folder: Path) -> str:
    """Return a drawing statement that the runtime accepts, so that the scene reaches the rasteriser."""
    while True:
        text = "".join(call(chance.choice(DRAWING), chance))
        try:
            ks.compile(PRELUDE + text, folder).play(pixels=False, limits=SMALL).step()
        except ks.ScriptError:
            continue
        return text


def scene(chance: random.Random, statements: list[str], depth: int = 2) -> str:
    parts = ["draw::circle(20 + 9 * $FRAME_INDEX, 20, 15, red)", *chance.choices(statements, k=chance.randint(1, 4))]
    if depth and chance.random() < 0.6:
        parts.append("draw " + chance.choice(WRAPPERS).format(f"drawable {{ {scene(chance, statements, depth - 1)} }}"))
    chance.shuffle(parts)
    return "\n".join(parts)


def main() -> None:
    campaign = Campaign(__doc__)
    kinescript.raster.memory.aligned = buffers.aligned = retained.aligned = guarded
    coarse.WORK_PER_THREAD = fine.TILES_PER_THREAD = 1  # Or such small scenes would never be shared out,
    coarse.FIRST_ARENA, coarse.FIRST_POINTS = 1 << 12, 1 << 4  # nor come near the end of their memory.
    chance, folder = random.Random(campaign.options.seed), campaign.folder
    make_assets(folder)

    def draw(text: str) -> None:
        setup = random.Random(zlib.crc32(text.encode()))
        options = {"size": setup.choice(SIZES), "scale": setup.choice([1, 1, 0.5, 2.5]), "keep": setup.random() < 0.3}
        options |= {"transparent": setup.random() < 0.3, "limits": SMALL, "native": False}
        alone, shared = (ks.compile(text, folder).play(threads=count, **options) for count in (1, setup.randint(2, 4)))
        for index, held in enumerate([alone.step().pixels for _ in range(FRAMES)]):
            assert np.array_equal(shared.step().pixels, held), f"frame {index} differs"

    statements: list[str] = []
    while True:
        statements = [*statements[-30:], statement(chance, folder), statement(chance, folder)]
        is_program = chance.random() < 0.03
        campaign.attempt(program(chance.getrandbits(32)) if is_program else PRELUDE + scene(chance, statements), draw)


if __name__ == "__main__":
    main()
