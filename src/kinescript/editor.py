"""The public names of `ide.editor`."""

from kinescript.ide.editor import *  # noqa: F403
