"""The error for a failed export that is not the script's fault."""


class ExportError(OSError):
    """A file or a worker failed. `str()` of it is one line."""
