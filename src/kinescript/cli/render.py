"""`kine render`."""

import sys
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from kinescript.cli.messages import FAULT, complain, describe, warn
from kinescript.cli.options import Playing, Scene, Script, Start, moment, with_playing
from kinescript.cli.signals import stoppable
from kinescript.export.formats import SUFFIXES
from kinescript.export.spec import Quality
from kinescript.machine.cache import on_compile

if TYPE_CHECKING:
    from kinescript.export.batch.rendering import RowResult

EXAMPLES = """\b
Examples:
  kine render a.kine -o a.mp4 --scale 1.5 --audio song.mp3
  kine render a.kine -o a.webm --transparent --set title=Hello
  kine render a.kine -o a.html --include levels/
  kine render a.kine -o a.lottie --rasterize
  kine render a.kine -o a.png --at 2.5
  kine render a.kine -o frame_%04d.png --start 10 --duration 2
  kine render a.kine -o intro.mp4 --scene Intro
  kine render card.kine --each people.csv -o "out/{name}.mp4"
  kine render a.kine -o sheet.png --sheet
  kine render a.kine -o a.gif --click 0.5:640,360 --click 2:640,360
"""

OUTPUT_HELP = f"The file to write: {' '.join(SUFFIXES)}, a sequence such as f_%04d.png, or a web site such as site/. "
OUTPUT_HELP += "Default: FILE as .mp4."


@with_playing
def render(
    script: Script,
    *,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT", help=OUTPUT_HELP)] = None,
    at: Annotated[str | None, Option(metavar="WHEN", help="The seconds, scene or mark of a still. Default: 0.")] = None,
    start: Start = None,
    scene: Scene = None,
    sheet: Annotated[
        bool, Option("--sheet", help="Make a PNG of thumbnails of the beats, or of the whole piece.")
    ] = False,
    quality: Annotated[Quality, Option(help="Trade time and size for fidelity.")] = "medium",
    transparent: Annotated[bool, Option("--transparent", help="Leave the background out.")] = False,
    motion_blur: Annotated[int | None, Option(metavar="N", help="Average N sub-frames in each frame.")] = None,
    include: Annotated[
        list[str] | None, Option(metavar="PATH", help="Put more files in a web page, for input to reach. Repeatable.")
    ] = None,
    rasterize: Annotated[bool, Option("--rasterize", help="Embed what Lottie cannot hold as images.")] = False,
    playing: Playing,
    each: Annotated[Path | None, Option(metavar="CSV", help="Render once for each row, as in -o '{name}.mp4'.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither reuse nor keep encoded chunks.")] = False,
    workers: Annotated[int | None, Option(metavar="N", help="Share the work among N local processes.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="Share it among a Dask cluster's workers.")] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Threads that draw. Default: one a core.")] = None,
    no_native: Annotated[bool, Option("--no-native", help="Compile no loop to machine code.")] = False,
    profile: Annotated[bool, Option("--profile", help="Say where a frame's time goes.")] = False,
) -> None:
    """Make a video, a still or a sequence of stills."""
    began = time.perf_counter()
    with stoppable(), on_compile(_first_run_note):
        sketch, options = playing.load(script)
        chosen = {"transparent": transparent, "motion_blur": motion_blur, "threads": threads, "native": not no_native}
        options |= {name: value for name, value in chosen.items() if value is not None}
        exporting: dict[str, Any] = {
            "at": moment(at),
            "start": moment(start),
            "scene": scene,
            "sheet": sheet,
            "quality": quality,
            "include": include,
            "rasterize": rasterize,
            "workers": workers,
            "cluster": cluster,
            "progress": True,
            "cache": not no_cache,
        }
        target = output or script.with_suffix(".png" if sheet or at is not None else ".mp4").name
        if each is not None:
            _report_batch(sketch.render_each(each, output or f"{{row}}-{target}", **exporting, **options))
            return
        rendered = sketch.render(target, **exporting, **options)
        warn(rendered.warnings)
        if rendered.files:
            complain("\n  ".join([f"{rendered.path} holds the script, and:", *rendered.files]))
        if sys.stderr.isatty():
            frames = "1 frame" if rendered.frames == 1 else f"{rendered.frames:,} frames"
            complain(f"wrote {rendered.path}: {frames} in {time.perf_counter() - began:.1f} s")
        if profile:
            from kinescript.export.frame_range import frame_at
            from kinescript.playback import profiling

            if start is not None or scene is not None:
                options["duration"] = None  # With `start` it is the excerpt's length, not the script's.
            player = sketch.play(**options)
            first = frame_at(player, "start", moment(start or at), scene)
            complain(str(profiling.profile(sketch, player.settings.time_of(first), **options)))


def _report_batch(results: "list[RowResult]") -> None:
    warn(dict.fromkeys(warning for result in results if result.rendered for warning in result.rendered.warnings))
    failures = [(result, result.error) for result in results if result.error]
    for result, error in failures:
        complain(f"kine: {result.place}: {result.path} was not written\n{describe(error)}")
    if failures:
        complain(f"kine: error: {len(failures):,} of {len(results):,} rows failed")
        raise Exit(FAULT)


@cache
def _first_run_note() -> None:
    complain("kine: compiling kernels, which later runs will find in a cache")
