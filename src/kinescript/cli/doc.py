"""`kine doc`."""

import sys
from typing import Annotated

from typer import Argument, Option

EXAMPLES = """\b
Examples:
  kine doc                  list the subjects
  kine doc draw::circle     one built-in; `circle` finds it too
  kine doc shapes           all of a subject, a line each; so does a prefix such as `array`
"""


def doc(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A built-in, a subject or a prefix.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference, as Markdown.")] = False,
) -> None:
    """Print a built-in's entry in the reference."""
    from kinescript.ide.editor import reference, terminal

    if markdown and name:
        raise ValueError("`--markdown` prints the whole reference, so it takes no name")
    if markdown:
        sys.stdout.buffer.write(reference.markdown().encode())  # The same bytes on every system.
    else:
        print(terminal.look_up(name) if name else terminal.contents())
