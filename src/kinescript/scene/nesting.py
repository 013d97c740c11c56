"""Finds the commands that bear on some wanted ones, with array operations, so that a reader can skip the rest."""

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands

WORTH_PRUNING = 200
"""In a list of more commands than this, it pays to find the scopes that hold nothing wanted."""


def with_context(kinds: NDArray[np.int32], wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the positions of the wanted commands, and of those that may set their matrix, blend mode or groups."""
    needed = commands.each_among(kinds, commands.CONTEXT) | wanted
    if len(kinds) > WORTH_PRUNING:
        enters, leaves = _scopes(kinds)
        seen, edges = np.cumsum(wanted), np.zeros(len(kinds) + 1, np.int64)
        is_empty = seen[enters] - wanted[enters] == seen[leaves]
        edges[enters[is_empty]] += 1
        edges[leaves[is_empty] + 1] -= 1
        needed &= np.cumsum(edges[:-1]) == 0
    return np.flatnonzero(needed)


def _scopes(kinds: NDArray[np.int32]) -> NDArray[np.intp]:
    """Return the positions of the ENTERs and of their LEAVEs. A stable sort by depth puts each pair together."""
    brackets = np.flatnonzero((kinds == commands.ENTER) | (kinds == commands.LEAVE))
    leaves = kinds[brackets] == commands.LEAVE
    depths = np.cumsum(1 - 2 * leaves) + leaves
    order = np.argsort(depths.astype(np.uint16 if len(depths) < 2**16 else np.int64), kind="stable")
    return brackets[order].reshape(-1, 2).T
