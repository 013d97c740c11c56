"""What the page asks about a text. The answers are worked out on a thread, so pictures flow meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from kinescript.studio import curve_editing


def requests(folder: Path) -> dict[str, Callable[..., Awaitable[object]]]:
    answers: dict[str, Callable[..., object]] = {
        "plot_curve": curve_editing.plot,
        "move_curve_point": curve_editing.move_point,
    }
    return {name: partial(asyncio.to_thread, answer) for name, answer in answers.items()}
