"""A display list as SVG. Only what has no outline is embedded as an image: effects, trails and a kept canvas."""

from kinescript.export.svg.document import svg_still

__all__ = ["svg_still"]
