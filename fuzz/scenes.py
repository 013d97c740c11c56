"""Draws nested scenes of awkward shapes, text and effects, and programs from the grammar, with every check on.

    python fuzz/scenes.py [--seconds 60] [--seed 1]

Numba checks the indexes of the effects' kernels. The rasteriser's routines work through bare pointers, so each of
their buffers is put between two pages that nothing may touch: a stray access ends the process. It needs POSIX.
"""

import ctypes
import mmap
import os
import random
import tempfile
import zlib
from pathlib import Path

import numpy as np

# Checked kernels must not share a cache with ordinary ones.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["KINESCRIPT_CACHE"] = str(Path(tempfile.gettempdir(), "kinescript-checked"))

from calls import PRELUDE, call, make_assets
from harness import SMALL, Campaign

import kinescript as ks
from kinescript.library.registry import Role, builtins
from kinescript.raster import structs

from generated_programs import program  # isort: skip (`harness` puts tests/ on the path)

SIZES = [(64, 64), (1, 1), (33, 17), (130, 5), (7, 200), (257, 129)]
WRAPPERS = [
    "opacity(0.5, {})",
    "clip({}, 9)",
    "layer({}, 0.5)",
    "shadow({}, 4)",
    'mask(text("M"), {})',
    "scaled(9, {})",
]
DRAWING = [b for b in dict.fromkeys(builtins().values()) if b.role in (Role.DRAWING, Role.DRAWABLE)]
NO_ACCESS = 0


def fenced(size: int, zeroed: bool = False) -> np.ndarray:
    """Stands in for `structs.aligned`. Memory that is not to be zeroed is filled with a pattern instead."""
    room = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * mmap.PAGESIZE), np.uint8)
    for page in (0, room + mmap.PAGESIZE):
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(structs.address(memory) + page), mmap.PAGESIZE, NO_ACCESS):
            raise OSError("cannot protect a page")
    start = mmap.PAGESIZE + (room - size) // structs.CACHE_LINE * structs.CACHE_LINE
    if not zeroed and size < 1 << 20:
        memory[start : start + size] = 0x7F
    return memory[start : start + size]


def statement(chance: random.Random, folder: Path) -> str:
    """One that the runtime accepts, so that the scene reaches the rasteriser."""
    while True:
        text = "".join(call(chance.choice(DRAWING), chance))
        try:
            ks.compile(PRELUDE + text, folder).play(pixels=False, limits=SMALL).step()
        except ks.ScriptError:
            continue
        return text


def scene(chance: random.Random, statements: list[str], depth: int = 2) -> str:
    parts = ["draw::circle(20, 20, 15, red)", *chance.choices(statements, k=chance.randint(1, 4))]
    if depth and chance.random() < 0.6:
        parts.append("draw " + chance.choice(WRAPPERS).format(f"drawable {{ {scene(chance, statements, depth - 1)} }}"))
    chance.shuffle(parts)
    return "\n".join(parts)


def main() -> None:
    campaign, structs.aligned = Campaign(__doc__), fenced
    chance, folder = random.Random(campaign.options.seed), campaign.folder
    make_assets(folder)

    def draw(text: str) -> None:
        setup = random.Random(zlib.crc32(text.encode()))
        options = {"size": setup.choice(SIZES), "scale": setup.choice([1, 1, 0.5, 2.5]), "keep": setup.random() < 0.3}
        player = ks.compile(text, folder).play(limits=SMALL, native=False, threads=1, **options)
        for _ in range(2):
            assert player.step().pixels.ndim == 3

    statements: list[str] = []
    while True:
        statements = [*statements[-30:], statement(chance, folder), statement(chance, folder)]
        is_program = chance.random() < 0.03
        campaign.attempt(program(chance.getrandbits(32)) if is_program else PRELUDE + scene(chance, statements), draw)


if __name__ == "__main__":
    main()
