"""Builds the Typer application, and turns each kind of failure into a message and an exit code."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.cli.messages import FAULT, SIGNALLED, USAGE, complain, describe

COMMANDS = ("new", "studio", "render", "narrate", "check", "trace", "curve", "doc", "lsp")

EXAMPLES = """\b
Examples:
  kine new hello                         write a starter script, hello.kine
  kine studio hello.kine                 edit it live in a browser
  kine render hello.kine -o hello.mp4    make a video
  kine render --help                     see all that a command takes
"""


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        try:
            _application(arguments)(list(arguments), prog_name="kine")
        finally:
            sys.stdout.flush()
    except (SystemExit, KeyboardInterrupt) as end:
        code = int(end.code or 0) if isinstance(end, SystemExit) else SIGNALLED + signal.SIGINT
        if code > SIGNALLED:
            complain("kine: interrupted")
        return code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would try again as it exits.
        return FAULT
    except (ScriptError, Fault, OSError, MemoryError) as error:
        complain(describe(error))
        return FAULT
    except ValueError as error:
        complain(describe(error))
        return USAGE
    return 0


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Build the application. If the first argument names a command, import only that one."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(epilog=EXAMPLES)(_kine)
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        module = import_module(f"{__package__}.{name}")
        epilog, parser = getattr(module, "EXAMPLES", None), getattr(module, "Command", None)
        app.command(name, cls=parser, epilog=epilog)(getattr(module, name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kine {version('kinescript')}")
        raise typer.Exit


def _kine(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Kinescript: 2D animation from a short script, live in a browser and frame-exact in video."""
