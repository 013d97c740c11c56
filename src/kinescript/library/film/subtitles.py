"""Subtitles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from kinescript.library.drawing.shapes import rect
from kinescript.library.drawing.text import draw_text, width_in_ems
from kinescript.library.drawing.text_styles import Font, Weight
from kinescript.library.registry import STOPS_AT_ZERO, Role, builtin, memoised
from kinescript.media.text.style import TextStyle, make_style
from kinescript.runtime.host import read_text
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import SAME_TIME, WHITE, Color, Identity, Paint, Size

if TYPE_CHECKING:
    from kinescript.media.speech.cues import Cue

PLATE = Color((0.04, 0.04, 0.05, 0.72))
LARGEST_FILE = 20_000_000

# These are fractions of the bounds. At the default size, a full line fits across a canvas of any shape.
SIZE_BY_HEIGHT, SIZE_BY_WIDTH, MARGIN, WIDEST = 0.042, 0.04, 0.06, 0.94
# These are in ems. The baseline centres Inter's capitals in their line.
LONGEST_LINE, LINE_HEIGHT, BASELINE, PADDING_X, PADDING_Y, CORNER = 21.0, 1.3, 1.0, 0.6, 0.26, 0.3


@builtin("subtitles", role=Role.DRAWABLE)
def subtitles(
    run: Run,
    identity: Identity,
    file: Annotated[str | None, "An SRT or WebVTT file to show in place of what `say` says."] = None,
    size: Annotated[float | None, "The height of an em. By default it suits the bounds.", STOPS_AT_ZERO] = None,
    color: Annotated[Paint, "The colour of the text."] = WHITE,
    background: Annotated[Paint, "The colour of the plate behind the text."] = PLATE,
    font: Font = "sans-serif",
    weight: Weight = 500.0,
    margin: Annotated[float | None, "The gap below the plate. By default it suits the bounds."] = None,
) -> Size | None:
    """What is being said, in one or two balanced lines at the bottom of the bounds.

    Long speech is shown a clause at a time. A line that would not fit is made smaller. A file's times count from the
    start of the scene that this stands in, and its styling is left out.

    Example:
        timeline { say("Subtitles follow the speech, whether it is recorded yet or not.") }
        draw subtitles()
    """
    em = min(run.height * SIZE_BY_HEIGHT, run.width * SIZE_BY_WIDTH) if size is None else size
    if run.measuring or em <= 0.0 or run.width <= 0.0:
        return None
    room = min(run.width * WIDEST / em - 2 * PADDING_X, LONGEST_LINE)
    style = make_style((font, weight, 0.0, False, None, "center", LINE_HEIGHT, False))
    text, ems, lines = _caption(run, file, run.time if file is None else run.local_time, room, style)
    if lines == 0:
        return None
    em = min(em, run.width * WIDEST / (ems + 2 * PADDING_X))
    width, height = (ems + 2 * PADDING_X) * em, (lines * LINE_HEIGHT + 2 * PADDING_Y) * em
    middle, top = run.width / 2, run.height - (run.height * MARGIN if margin is None else margin) - height
    rect(run, identity, middle - width / 2, top, width, height, background, corner_radius=CORNER * em)
    y = top + (PADDING_Y + BASELINE) * em
    label: Identity = identity + 8  # type: ignore[assignment]
    draw_text(
        run,
        label,
        text,
        middle,
        y,
        em,
        color,
        font=font,
        weight=weight,
        align="center",
        line_height=LINE_HEIGHT,
    )
    return None


@memoised(reads_time=True)
def _caption(run: Run, file: str | None, time: float, room: float, style: TextStyle) -> tuple[str, float, int]:
    """Return the text that shows at a time, its width in ems, and its number of lines."""
    from kinescript.media.speech.cues import cue_at, lines_of

    spoken = run.speech.cues if run.speech and file is None else []
    cue = cue_at(spoken if file is None else run.host.load(file, _read_subtitles, argument="file"), time + SAME_TIME)
    if cue is None:
        return "", 0.0, 0
    lines = lines_of(cue.text, lambda line: width_in_ems(run, line, style), room)
    return "\n".join(lines), max(width_in_ems(run, line, style) for line in lines), len(lines)


def _read_subtitles(path: Path) -> "list[Cue]":
    from kinescript.media.speech.cues import divided, one_at_a_time
    from kinescript.media.speech.subtitle_files import read_cues

    return one_at_a_time(list(divided(read_cues(read_text(path, LARGEST_FILE), path.name))))
