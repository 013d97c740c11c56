"""The options and the result of `render`, and the rules for which options go together."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import get_args

from kinescript.export.formats import FORMATS, PAGE, Format, listed
from kinescript.export.progress import Progress
from kinescript.export.spec import Quality
from kinescript.runtime.settings import PlayOptions, whole


class RenderOptions(PlayOptions, total=False):
    """The keyword arguments of `Sketch.render`: those of `Sketch.play`, and these."""

    start: float | str | None
    """The seconds, scene or mark at which an excerpt begins. `duration` is then its length, not the piece's."""
    at: float | str | None
    """The seconds, scene or mark at which a still is taken, or the picture that a web page opens with."""
    scene: str | None
    """The one scene to export. `start` and `at` then count from its start."""
    quality: Quality | None
    sheet: bool | None
    """Whether to make a contact sheet: a PNG of labelled thumbnails."""
    cache: bool | None
    """False neither reads nor adds to the cache of encoded chunks. The frames are the same."""
    include: Iterable[str | PathLike[str]] | None
    """For a web page: files, folders or patterns to carry as well as those that playing the piece reads."""
    rasterize: bool | None
    """For Lottie: whether to embed what it cannot hold as images, and not refuse it."""
    workers: int | None
    """How many local processes draw and encode. With `executor`, how many workers that has."""
    executor: Executor | None
    """An executor to run the chunks on, in place of local processes. It is left open."""
    cluster: str | None
    """The address of a Dask scheduler to run the chunks on."""
    progress: Progress | bool | None
    """A function of the frames done and their total, which may raise to cancel; or True, for a bar on a terminal."""


@dataclass(frozen=True)
class Rendered:
    """A finished export."""

    path: Path
    """The file; for a sequence, the pattern of its names."""
    frames: int
    warnings: list[str]
    files: list[str] = field(default_factory=list)
    """For a web page: what it carries of the author's, besides the script."""


def check(options: RenderOptions, format: Format, still: bool) -> None:
    """Raise ValueError or TypeError if the options do not fit each other or the format. The player checks its own."""
    given = {name for name, value in options.items() if value is not None}
    if "quality" in given and options["quality"] not in get_args(Quality):
        raise ValueError(f"`quality` must be {listed(list(get_args(Quality)))}, not {options['quality']!r}")
    if options.get("transparent") and not format.alpha:
        able = [f"{each.name} ({suffix})" for suffix, each in FORMATS.items() if each.alpha]
        raise ValueError(f"{format.name} cannot be transparent: use {listed(able)}")
    if options.get("sheet") and format is not FORMATS[".png"]:
        raise ValueError("a contact sheet is a PNG: end its name in .png")
    if format is FORMATS[".svg"] and whole(options.get("motion_blur") or 1, "motion_blur") > 1:
        raise ValueError("an SVG holds the shapes of one moment, so it cannot have `motion_blur`")
    if format.keyframed and whole(options.get("motion_blur") or 1, "motion_blur") > 1:
        raise ValueError("Lottie holds shapes and their keyframes, so it cannot have `motion_blur`")
    if options.get("rasterize") and not format.keyframed:
        raise ValueError("`rasterize` is for Lottie: name the output a.json or a.lottie")
    if format is PAGE and (unfit := given & {"start", "scene", "workers", "executor", "cluster"}):
        raise ValueError(f"a web page plays the whole piece in the browser, so it takes no `{min(unfit)}`")
    if format is not PAGE and options.get("include"):
        raise ValueError("`include` is for a web page: name the output a.html, or site/")
    if "at" in given and not still and format is not PAGE:
        raise ValueError("`at` picks the moment of a still; for an excerpt, use `start` and `duration`")
    if "start" in given and still:
        raise ValueError("a still has no `start`: pick its moment with `at`, or name a sequence, as in frame_%04d.png")
    if "scene" in given and not isinstance(options["scene"], str):
        raise TypeError("`scene` must be a scene's name")
    if "executor" in given and not hasattr(options["executor"], "submit"):
        raise TypeError("`executor` must be a `concurrent.futures.Executor`")
    if "cluster" in given and given & {"workers", "executor"}:
        raise ValueError("a `cluster` brings its own workers, so it cannot be combined with others")
