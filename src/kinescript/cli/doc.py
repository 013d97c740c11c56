"""`kine doc`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

EXAMPLES = """\b
Examples:
  kine doc                  list the subjects
  kine doc draw::circle     one built-in; `circle` finds it too
  kine doc shapes           all of a subject, a line each; so does a prefix such as `array`
  kine doc plot::axes       a function of the standard kit; `plot` lists its module
  kine doc widgets.kine     what a file's doc comments say
"""


def doc(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A built-in, a subject, a prefix or a script.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference, as Markdown.")] = False,
) -> None:
    """Print a built-in's entry in the reference."""
    from kinescript.ide.editor import reference, terminal
    from kinescript.runtime.host import read_source

    if markdown and name:
        raise ValueError("`--markdown` prints the whole reference, so it takes no name")
    if markdown:
        sys.stdout.buffer.write(reference.markdown().encode())  # The same bytes on every system.
    elif name and name.endswith(".kine"):
        print(terminal.of_file(read_source(Path(name))))
    else:
        print(terminal.look_up(name) if name else terminal.contents())
