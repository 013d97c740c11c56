"""Sketches in notebooks: `preview`, and the `%%kine` cell magic."""

import ast
from pathlib import Path
from typing import Any

from kinescript.api.preview import Preview, preview
from kinescript.api.sketch import compile
from kinescript.base.diagnostics import Fault

__all__ = ["load_ipython_extension", "preview"]

USAGE = "write `%%kine`, then perhaps a name for the sketch, then options, as in `%%kine bars, duration=2`"


def load_ipython_extension(shell: Any) -> None:
    """Register `%%kine`. IPython calls this for `%load_ext kinescript`."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand

    def kine(line: str, cell: str) -> Preview:
        """Play the cell as a script: `%%kine`, or `%%kine bars, duration=2, params={"values": values}`.

        A name, if one is given, is assigned the compiled sketch. The options are those of `Sketch.render`.
        """
        try:
            name, options = _arguments(line, shell.user_ns)
            # The empty line stands for the magic's own, so that errors count lines as the cell does.
            sketch = compile(f"\n{cell}", Path.cwd(), name=name or "<cell>")
            if name:
                shell.user_ns[name] = sketch
            return preview(sketch, **options)
        except (Fault, NameError, OSError, TypeError, ValueError) as error:
            raise UsageError(str(error)) from None

    shell.register_magic_function(no_var_expand(kine), "cell")


def _arguments(line: str, variables: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """Return the name and the options in the magic's line, which is evaluated as the arguments of a Python call."""
    try:
        call = ast.parse(f"dict({line}\n)", mode="eval").body
    except SyntaxError:
        raise ValueError(USAGE) from None
    match call:
        case ast.Call(args=[] | [ast.Name()] as names):
            call.args = []
            return ast.unparse(names[0]) if names else None, eval(ast.unparse(call), variables)
    raise ValueError(USAGE)
