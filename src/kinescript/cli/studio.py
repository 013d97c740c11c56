"""`kine studio`."""

import os
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from kinescript.cli.options import Playing, with_playing

if TYPE_CHECKING:
    from kinescript.studio.project import Project

EXAMPLES = """\b
Examples:
  kine studio                 offers examples to start from
  kine studio a.kine
  kine studio a.kine --audio song.mp3 --set bars=30
  kine studio a.kine --input take.jsonl --no-open
"""


@with_playing
def studio(
    script: Annotated[Path | None, Argument(metavar="[FILE]", help="The script.", show_default=False)] = None,
    *,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="Listen here. Default: the first free from 7420.")
    ] = None,
    open_browser: Annotated[bool, Option("--open/--no-open", help="Open the page in a browser.")] = True,
    playing: Playing,
) -> None:
    """Edit, play, scrub, record and export a script, live in a browser."""
    import asyncio

    sys.setswitchinterval(0.001)  # Pictures must not wait for the thread that works out a completion.
    asyncio.run(_serve(_project(script, playing), script is not None, port, open_browser))


def _project(script: Path | None, playing: Playing) -> "Project":
    """Return what the studio starts from: the script's path, and the command line's options, params and input."""
    from kinescript.runtime.host import read_source
    from kinescript.runtime.input.recording import read_recording
    from kinescript.runtime.settings import PlayOptions, overrides
    from kinescript.studio.params import encode
    from kinescript.studio.project import Project

    if script:
        read_source(script)
    options = playing.options()
    overrides(cast(PlayOptions, options))  # Report a bad option now, since no edit would fix it.
    params, events = options.pop("params"), options.pop("events", [])
    # A script that does not run is opened all the same, unless `--set` needs to know its params.
    if params:
        if script is None:
            raise ValueError("`--set` needs a script: name its file")
        declared = playing.load(script)[0].play(**options, params=params).params
        params = {name: encode(declared[name].value) for name in params}
    options.pop("scale", None)  # The stage is drawn at the screen's scale, and an export asks for its own.
    options.setdefault("clock", datetime.now())  # An export then tells the time as the stage did.
    events = read_recording(events) if isinstance(events, Path) else events
    return Project(
        Path(os.path.abspath(script or "untitled.kine")),
        tuple(playing.allow or ()),
        options,
        params,
        events,
        playing.python and playing.python.absolute(),
    )


async def _serve(project: "Project", has_script: bool, port: int | None, open_browser: bool) -> None:
    import asyncio
    import signal
    import threading
    import webbrowser

    from kinescript.cli.signals import STOPS
    from kinescript.studio.server.app import serving

    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    async with serving(project, port, has_script) as address:
        opened = f"{project.script.name} is in the studio" if has_script else "The studio is open"
        print(f"{opened} (Ctrl-C ends it) at {address}", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await stopped.wait()
