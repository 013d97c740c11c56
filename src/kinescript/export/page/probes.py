"""Makes up the input and the params with which `survey` tries a piece, as a curious viewer would."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from kinescript.playback.controls import describe, inputs_used
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.scene import commands, hit_test

FRAMES_OF_INPUT, FRAMES_PAST_THE_END = 240, 60
"""These are multiplied by a probe's effort."""
FEW_VALUES, MANY_VALUES, MOST_INTS = 2, 16, 250
"""A param is tried at few values at first. With more effort it is tried at many, or at all if it is a small int."""
MOMENTS_OF_PARAM = 4
FRAMES_PER_GESTURE = 4
MOST_TRIES_TO_HIT = 40
KEYS = (
    *((letter, f"Key{letter.upper()}") for letter in "abcdefghijklmnopqrstuvwxyz"),
    *((digit, f"Digit{digit}") for digit in "0123456789"),
    *3 * ((" ", "Space"), *((name, name) for name in ("Enter", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"))),
)

Trial = tuple[dict[str, Any], range]
"""Options for a player, and the frames to play. With the option `events`, it is to be given made-up input."""


def trials(player: Player, frames: int, is_timed: bool, effort: int, random: Random) -> Iterator[Trial]:
    """Yield the ways in which a page can come to frames that playing the piece as written does not show."""
    if any(inputs_used(player.sketch.program).values()):
        yield {"events": [], "duration": player.settings.duration}, range(FRAMES_OF_INPUT * effort)
    if not is_timed:
        yield {}, range(frames, frames + FRAMES_PAST_THE_END * effort)
    chosen = {name: param.value for name, param in player.params.items() if param.is_set}
    moments = range(1) if effort == 1 else range(0, frames, max(1, frames // MOMENTS_OF_PARAM))
    for param in player.params.values():
        for value in _other_values(describe(param), effort, random):
            yield {"params": chosen | {param.name: value}, "native": False}, moments


def _other_values(control: dict[str, Any], effort: int, random: Random) -> list[Any]:
    if control["kind"] == "bool":
        return [not control["value"]]
    if not control["range"]:
        return []
    low, high = control["range"]
    count = FEW_VALUES if effort == 1 else MANY_VALUES
    if control["kind"] == "float":
        return [random.uniform(low, high) for _ in range(count)]
    if effort == 2 and high - low < MOST_INTS:
        return list(range(low, high + 1))
    return [random.randint(low, high) for _ in range(count)]


def made_up_input(player: Player, frame: Frame, random: Random) -> Iterator[dict[str, Any]]:
    """Yield the events that follow a frame: a move, and now and then a click, a drag, a key and a turn of the wheel."""
    settings, used, t = player.settings, inputs_used(player.sketch.program), frame.time

    def anywhere() -> dict[str, float]:
        return {"x": random.uniform(0, settings.width), "y": random.uniform(0, settings.height)}

    if frame.index % FRAMES_PER_GESTURE:
        yield {"t": t, "type": "move", **anywhere()}
        return
    has_handlers = np.any(frame.display_list.commands["kind"] == commands.HIT)
    points = [anywhere() for _ in range(MOST_TRIES_TO_HIT if has_handlers else 1)]
    kinds = hit_test.CLICK, hit_test.BUTTON, hit_test.DRAG
    start = next((point for point in points if hit_test.topmost(frame.display_list, kinds, **point)), points[0])
    yield {"t": t, "type": "down", **start}
    yield {"t": t, "type": "up", **(start if random.random() < 0.75 else anywhere())}
    if used["keys"]:
        key, code = random.choice(KEYS)
        yield {"t": t, "type": "key_down", "key": key, "code": code}
        yield {"t": settings.time_of(frame.index + 1), "type": "key_up", "key": key, "code": code}
    if used["scroll"]:
        yield {"t": t, "type": "scroll", "dy": random.uniform(-100, 100)}
