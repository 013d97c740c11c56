"""Loads the rasteriser's routines from the WebAssembly that the exporter compiled."""

from pathlib import Path

import shell
from pyodide.ffi import to_js


def load(name: str) -> int:
    return int(shell.link(to_js(Path("/routines", name).read_bytes()), to_js(b"")))
