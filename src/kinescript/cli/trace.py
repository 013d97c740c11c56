"""`kine trace`."""

import json

from kinescript.cli.messages import warn
from kinescript.cli.options import Playing, Scene, Script, Start, moment, with_playing
from kinescript.export.frame_range import excerpt

EXAMPLES = """\b
Examples:
  kine trace a.kine --fps 10 --duration 1
  kine trace a.kine --click 0.5:40,60 --start 0.4 --duration 0.2
"""


@with_playing
def trace(script: Script, *, start: Start = None, scene: Scene = None, playing: Playing) -> None:
    """Print what each frame shows, as one JSON line a frame, without drawing."""
    sketch, options = playing.load(script)
    if start is not None or scene is not None:
        options["duration"] = None
    player = sketch.play(**options, native=False, pixels=False, checkpoint_bytes=0)
    frames, _ = excerpt(player, moment(start), playing.duration, scene)
    for index in frames:
        frame = player.seek(index)
        print(json.dumps({"frame": frame.index, "time": frame.time, "shown": frame.shown}))
    warn(map(str, player.host.warnings))
