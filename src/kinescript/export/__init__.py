"""Writes a sketch's frames to files: `rendering` plans the work, and `formats` lists who does it."""

from kinescript.export.errors import ExportError
from kinescript.export.rendering import Rendered, render

__all__ = ["ExportError", "Rendered", "render"]
