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


def with_modifiers(kinds: NDArray[np.int32], wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return a mask of the wanted commands that has the modifiers of their shapes, and no others."""
    is_modifier = commands.each_among(kinds, commands.MODIFIERS)
    wanted = wanted & ~is_modifier
    for _ in range(commands.MOST_MODIFIERS):
        wanted[:-1] |= wanted[1:] & is_modifier[:-1]
    return wanted


def modifiers_of(kinds: NDArray[np.int32], position: int) -> range:
    """Return the positions of a shape's modifiers."""
    first = position
    while first and commands.among(int(kinds[first - 1]), commands.MODIFIERS):
        first -= 1
    return range(first, position)


def marked_scopes(kinds: NDArray[np.int32], kind: int) -> list[tuple[int, int]]:
    """Return the position of each NAME, PARTS or TRANSITION, in order, with that of the LEAVE that ends its scope."""
    markers = np.flatnonzero(kinds == kind)
    if not len(markers):
        return []
    enters, leaves = _scopes(kinds)
    order = np.argsort(enters)
    ends = leaves[order][np.searchsorted(enters[order], markers) - 1]
    return list(zip(markers.tolist(), ends.tolist(), strict=True))


def _scopes(kinds: NDArray[np.int32]) -> NDArray[np.intp]:
    """Return the positions of the ENTERs and of their LEAVEs. A stable sort by depth puts each pair together."""
    brackets = np.flatnonzero((kinds == commands.ENTER) | (kinds == commands.LEAVE))
    leaves = kinds[brackets] == commands.LEAVE
    depths = np.cumsum(1 - 2 * leaves) + leaves
    order = np.argsort(depths.astype(np.uint16 if len(depths) < 2**16 else np.int64), kind="stable")
    return brackets[order].reshape(-1, 2).T
