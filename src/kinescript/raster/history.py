"""Whether a frame depends on the pixels of earlier ones. This loads no kernels."""

from kinescript.scene import rows
from kinescript.scene.display_list import DisplayList


def needs_history(scene: DisplayList) -> bool:
    """Whether it has a layer with a trail."""
    layers = scene.rows[scene.rows["kind"] == rows.LAYER]
    return bool((layers["values"][:, 2] > 0).any())


def covers_canvas(scene: DisplayList) -> bool:
    """Whether it begins by hiding whatever was on the canvas."""
    if not len(scene.rows):
        return False
    first = scene.rows[0]
    opaque = first["values"][rows.ALPHA] >= 1 and first["values"][rows.OPACITY] >= 1
    return bool(first["kind"] == rows.CLEAR or (first["kind"] == rows.BACKGROUND and opaque))
