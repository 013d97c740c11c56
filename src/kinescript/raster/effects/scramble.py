"""Scramble, a feedback loop: the frame is laid over its own faded history, and the two are rearranged."""

import math

import numpy as np

from kinescript.raster.abi.filters import Scrambling
from kinescript.raster.abi.structs import LANES
from kinescript.raster.chain import FilterChain
from kinescript.raster.effects.rearrangements import source_table
from kinescript.raster.fine import premultiplied
from kinescript.raster.memory import address
from kinescript.raster.retained import Feedback
from kinescript.scene.display_list import Scramble

REFRESH_RATE = 60
"""How many times a second the refresh colour is laid over the history, whatever the frame rate."""
MOST_REFRESHES = 256
"""After this many, no level changes any more."""
ROUNDING = 1e-9


def scramble(chain: FilterChain, settings: Scramble, earlier: Feedback | None, dt: float, scale: float) -> Feedback:
    """Scramble a whole canvas that has no backdrop. The result is complete after the chain's next sweep."""
    table = source_table(settings.type, *chain.window[2:], scale)
    size = table[0].size
    history, due = earlier or (np.zeros(size, np.int32), 0.0)
    due = 1.0 if settings.is_opaque else due + dt * REFRESH_RATE
    refreshes = math.floor(due + ROUNDING)
    color = tuple(math.floor(channel * 255 + 0.5) for channel in premultiplied(*settings.refresh_color))
    straight, result = chain.memory("scrambled", size + 1), np.empty(size, np.int32)
    straight[size] = 0
    pixels = address(history), address(straight), address(result)
    sources = address(table), len(table), size // LANES
    scrambling = Scrambling(*pixels, *sources, min(refreshes, MOST_REFRESHES), (color,))
    chain.add("scramble.over_history", scrambling, history, straight, result, table)
    chain.sweep()
    chain.add("scramble.rearrange", scrambling)
    return Feedback(result, due - refreshes)
