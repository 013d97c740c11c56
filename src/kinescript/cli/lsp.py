"""`kine lsp`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from kinescript.base.diagnostics import Fault
from kinescript.cli.options import Allow


def lsp(
    allow: Allow = None,
    stdio: Annotated[bool, Option("--stdio", hidden=True, help="Some editors always pass this.")] = True,
) -> None:
    """Run the language server on standard input and output. An editor starts it."""
    if find_spec("pygls") is None:
        raise Fault("the language server needs pygls", "install Kinescript's `lsp` extra, or run `pip install pygls`")
    from kinescript.ide.lsp import serve

    serve(allow or ())
