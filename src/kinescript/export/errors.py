"""The one error of an export that is not the script's fault."""


class ExportError(OSError):
    """An output could not be written, or a worker could not be used. `str()` of it is one line."""
