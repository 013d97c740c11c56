"""Writes a sketch's frames to files. Start reading at `rendering.render`.

`render` resolves its options to an `OutputSpec`, and picks a `Writer` from the table in `formats`. A writer works in
three steps: it captures a *picture* from each frame, encodes pictures as *segments* of bytes, and joins the segments
into a file. In one process, capturing and encoding overlap through `pipeline`. With `workers`, each worker encodes the
segments of a *chunk* of frames, and this process only joins them. Either way the file goes through a `StagedOutput`, so
a failed export replaces nothing. A video is always encoded in chunks, which `cache` keeps for the next export.
"""

from kinescript.export.errors import ExportError

__all__ = ["ExportError"]
