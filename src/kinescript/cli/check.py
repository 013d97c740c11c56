"""`kine check`."""

import json
from glob import glob
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from kinescript import compiler
from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.cli.messages import FAULT, complain, describe, reason
from kinescript.cli.options import Allow
from kinescript.runtime.host import read_source

EXAMPLES = """\b
Examples:
  kine check *.kine
  kine check a.kine --json
"""


def check(
    scripts: Annotated[list[Path], Argument(metavar="FILE...", help="The scripts.", show_default=False)],
    as_json: Annotated[bool, Option("--json", help="Print the errors as one JSON array, on standard output.")] = False,
    allow: Allow = None,
) -> None:
    """Report every compile error and likely mistake, without running anything."""
    errors = [(script, error) for script in _expanded(scripts) for error in _errors(script, allow or [])]
    if as_json:
        print(json.dumps([_record(script, error) for script, error in errors]))
    elif errors:
        complain("\n\n".join(describe(error) for _, error in errors))
    if errors:
        raise Exit(FAULT)


def _expanded(scripts: list[Path]) -> list[Path]:
    """Expand wildcards such as `*.kine`, which the shells of Windows leave to the program."""
    matches = (([] if script.exists() else sorted(glob(str(script)))) or [str(script)] for script in scripts)
    return [Path(name) for names in matches for name in names]


def _errors(script: Path, allow: list[Path]) -> list[ScriptError] | list[ScriptError | OSError]:
    """Return a script's errors, and print its remarks."""
    try:
        errors, remarks = compiler.review(read_source(script), script.parent, allow)
    except (ScriptError, OSError) as error:
        return [error]
    for remark in remarks:
        complain(remark.report("warning") + "\n")
    return errors


def _record(script: Path, error: ScriptError | OSError) -> dict[str, Any]:
    """A file that cannot be read is reported at its start, so that every record has the same fields."""
    if isinstance(error, OSError):
        error = ScriptError(Span(Source("", str(script)), 0, 0), reason(error))
    return error.as_json()
