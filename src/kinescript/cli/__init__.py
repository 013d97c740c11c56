"""The `kine` command. A subcommand such as `kine render` is the function `render` in the module `render`.

Typer derives its options and help from that function's signature and docstring. Modules import the heavy parts of the
library late, so that `kine --help` stays quick.
"""

import gc
import io
import os
import sys
from typing import NoReturn

BRIEF_COMMANDS = ("render", "trace", "check")
"""These commands clean up before they return, so they skip Python's shutdown, which takes a tenth of a second."""


def main() -> NoReturn:
    # We multiply no large matrices, and starting OpenBLAS's threads is a good part of importing NumPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; at the default the collector would walk them again and again.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows has an encoding of 256 characters.
    from kinescript.cli.app import run

    code = run(sys.argv[1:])
    if sys.argv[1:2] and sys.argv[1] in BRIEF_COMMANDS:
        os._exit(code)
    sys.exit(code)
