"""`transition::morph`: a morph from the scene that leaves to the one that enters, both of which go on running."""

import numpy as np

from kinescript.base.memo import Memo
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.pairing import pair
from kinescript.scene.morphing.splicing import Flights
from kinescript.scene.offsets import Indexer, add_offsets

_WITH_RESOURCES = sum(1 << number for number, kind in enumerate(commands.KINDS) if kind.has_resource)
_morphs: Memo[tuple[Flights, Indexer]] = Memo(budget=8 << 20)
"""The scenes are paired again only in a frame in which one of them has changed."""


def carried_over(leaving: DisplayList, entering: DisplayList, amount: float) -> DisplayList:
    """Return the picture between two scenes. Its numbers and its resources begin with those of `entering`."""
    key = *_content(leaving), *_content(entering), entering.numbers.tobytes()
    if not (known := _morphs.get(key)):
        indexer, weight = Indexer(), leaving.commands.nbytes + entering.commands.nbytes + entering.numbers.nbytes
        known = _morphs.put(key, (Flights([pair(leaving, entering, indexer)]), indexer), weight)
    flights, indexer = known
    ((offsets, morph),) = flights.animations
    scene = DisplayList(entering.commands.copy(), entering.numbers.copy(), entering.resources)
    index = indexer.index(scene)
    add_offsets(scene, [(offsets.placed_in(index, scene), 1.0 - amount)])
    return flights.apply(scene, index, [1.0 - amount]) if morph else scene


def _content(scene: DisplayList) -> tuple[object, ...]:
    positions = np.flatnonzero(commands.each_among(scene.commands["kind"], _WITH_RESOURCES))
    return scene.commands.tobytes(), *map(scene.resource_at, positions)
