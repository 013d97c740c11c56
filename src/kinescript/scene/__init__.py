"""The display list: the commands that one run of a script draws, as flat arrays.

`commands` and `fields` define the format, and `recorder` writes it. `visit` reads it back as shapes and groups with
their geometry, paint, matrix and clips resolved, and is where a new consumer should start. `offsets` and `hit_test`
run in every frame or on every event, so they work on the arrays themselves, from the same table of kinds.
"""
