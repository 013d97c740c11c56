"""Plays a compiled script: stepping, seeking and live edits. Every host gets its frames here.

A `Player` owns the runtime's state and the JIT. Its current `Session` plays one program with one set of options, and a
live edit replaces the session. For each frame, the session runs the script to get a display list, hands that to its
`Painter`, and returns a `Frame`, whose pixels are usually drawn only when they are asked for. Seeking replays from the
nearest of the session's `Checkpoints`.

The rasteriser is imported when the first pixels are drawn, and LLVM when the first loop is compiled. With
`pixels=False` and `native=False`, neither is needed.
"""
