"""The public names of `media.audio`."""

from kinescript.media.audio import duration, peaks

__all__ = ["duration", "peaks"]
