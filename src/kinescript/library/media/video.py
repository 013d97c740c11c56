"""Video.

A command holds only the footage and a frame's number, so rehearsals and seeks decode nothing. See [Video](video.md).
"""

import re
from typing import TYPE_CHECKING, Annotated
from weakref import WeakKeyDictionary

from kinescript.base.diagnostics import Fault
from kinescript.library.media.images import Fit, Smooth, add_fitted, image_size
from kinescript.library.registry import Range, Role, builtin, memoised
from kinescript.media.audio.clips import Clip
from kinescript.runtime.host import Host
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import SAME_TIME, Identity, Size

if TYPE_CHECKING:
    from kinescript.media.video.footage import Footage
    from kinescript.media.video.sources import VideoSource

SEQUENCE_FPS = 30.0
AUDIBLE_SPEEDS = Range(least=0.25, most=4)
STEPS_PER_FRAME = 100
_NUMBERED = re.compile(r"(.*)%(?:0(\d))?d([^/%]*\.(?:png|jpe?g|webp|avif|bmp|tiff?))", re.IGNORECASE)

Source = Annotated[str, 'An MP4, MOV, WebM, MKV, GIF or WebP file, or numbered pictures such as `"shot_%04d.png"`.']
Fps = Annotated[float, "The frame rate of numbered pictures. A file has its own.", Range(least=0.001, most=10_000)]

_opened: "WeakKeyDictionary[Host, dict[tuple[str, float], VideoSource]]" = WeakKeyDictionary()


@builtin("video", role=Role.DRAWABLE, traits=("identity", "slot", "clock", "live_sound"))
def video(
    run: Run,
    identity: Identity,
    path: Source,
    from_: Annotated[float, "The seconds of the file to skip.", Range(least=0, most=1e9)] = 0.0,
    speed: Annotated[float, "2 is twice as fast, 0 is still, and -1 is backwards.", Range(least=-1e3, most=1e3)] = 1.0,
    loop: Annotated[bool, "Whether the file starts again when it ends. If not, its last frame stays."] = False,
    fit: Fit = "contain",
    gain: Annotated[float, "The change of its sound's level, in dB.", Range(most=60)] = 0.0,
    time: Annotated[float | None, "The seconds for which it has played, in place of its own clock."] = None,
    mute: Annotated[bool, "Whether to leave its sound out."] = False,
    fps: Fps = SEQUENCE_FPS,
    smooth: Smooth = True,
) -> Size | None:
    """A video that plays from when it is first reached, and measures as its size in pixels.

    It is shown upright and in sRGB, and its sound is heard for as long as it is drawn.

    Example:
        draw video("clip.gif", loop: true, fit: "cover")
    """
    source = _source(run, path, fps)
    footage = source.footage
    if run.measuring:
        return float(footage.width), float(footage.height)
    run.budget.charge(STEPS_PER_FRAME)
    played = run.time - run.clock(identity, run.origin) if time is None else min(max(time, -1e9), 1e9)
    position = from_ + speed * played
    if loop:
        position -= (position + SAME_TIME) // footage.duration * footage.duration
    frame = source.frame_at(position)
    add_fitted(run, identity, frame, (footage.width, footage.height), fit, smooth)
    if footage.has_sound and not mute and not run.rehearsing and AUDIBLE_SPEEDS.holds(speed):
        clip = Clip(footage.files[0], run.time - position / speed, footage.duration / speed, gain=gain, speed=speed)
        run.held_sounds += ((frame, clip),)
    return None


@builtin("video::duration", constant=True)
@memoised()
def duration(run: Run, path: Source, fps: Fps = SEQUENCE_FPS) -> float:
    """The seconds from the start of a video's first frame to the end of its last.

    Example:
        show(video::duration("clip.gif") > 0)  // expect: true
    """
    return _source(run, path, fps).footage.duration


def _source(run: Run, name: str, fps: float) -> "VideoSource":
    known, numbered = _opened.setdefault(run.host, {}), _NUMBERED.fullmatch(name)
    key = name, fps if numbered else 0.0
    if key not in known:
        from kinescript.media.video.sources import VideoSource, open_footage

        try:
            footage = _sequence(run, numbered, fps) if numbered else run.host.load(name, open_footage)
            known[key] = VideoSource(footage, run.host.running_span())
        except Fault as fault:
            fault.argument = "path"
            raise
    return known[key]


def _sequence(run: Run, pattern: re.Match[str], fps: float) -> "Footage":
    from kinescript.media.video.sources import open_sequence

    before, digits, after = pattern.groups("1")
    numbered = re.compile(f"{re.escape(before)}([0-9]{{1,9}}){re.escape(after)}")
    matches = filter(None, map(numbered.fullmatch, run.host.names_beside(pattern[0])))
    names = {int(match[1]): match[0] for match in matches if match[1] == f"{int(match[1]):0{digits}}"}
    if not names:
        raise Fault(
            f'there are no files such as "{before}{1:0{digits}}{after}"', "paths start from the script's folder"
        )
    width, height = image_size(run, names[min(names)])
    files = {number: run.host.locate(name) for number, name in names.items()}
    return open_sequence(files, fps, (int(width), int(height)))
