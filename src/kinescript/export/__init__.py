"""Writes a sketch's frames to files: `rendering` plans the work, and `formats` lists who does it."""

from kinescript.export.errors import ExportError
from kinescript.export.options import Rendered, RenderOptions
from kinescript.export.rendering import render

__all__ = ["ExportError", "RenderOptions", "Rendered", "render"]
