"""Additive animation: a moving value is its destination plus *offsets*, each of which decays on its own curve.

A change that interrupts another adds one more offset, so nothing ever jumps. Three kinds of thing have offsets:

- The commands of the display list are moved after the run, as arrays; see `scene.offsets`.
- Numbers that feed back into the script, such as sizes in layout, are moved during the run; see `number_offsets`.
- A follower keeps offsets in the shape of its own value; see `value_offsets`.
"""
