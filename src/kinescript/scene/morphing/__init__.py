"""Morphs: what `offsets` cannot move between two display lists, because it is no change of a command's numbers.

A morph is worked out once, from the lists before and after a change and from nothing else, so that a seek can rebuild
it. `partners` finds each old command's partner, by identity or by name, and `matching` pairs the parts of text and
formulas. From those, `pairing` gives a *track* to each atom that does not simply stay. A new atom *enters*: it comes
from an old atom, its *source*, or fades in. An old atom may *exit*, and is drawn as a *ghost* while it fades.

In each frame, `poses` blends the entering atoms of the live list with their old selves. Those are themselves posed by
any older morphs and offsets, which is why an interruption never jumps. `splicing` writes the result as plain commands.
Both plan once for a given structure of the list, and then only do arithmetic on arrays.
"""
