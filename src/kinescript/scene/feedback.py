"""Finds a frame's scramble. Only the lists of scripts that call it are searched."""

from dataclasses import replace
from itertools import compress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kinescript.scene import commands, effects
from kinescript.scene.display_list import DisplayList, Scramble
from kinescript.scene.recorder import bare_command

T = TypeVar("T")

_CLEAR = np.frombuffer(bare_command(commands.CLEAR), commands.COMMAND)


def lift_scramble(scene: DisplayList) -> DisplayList:
    """Turn a list's SCRAMBLE commands into its `scramble`. The last counts, and the scene then starts transparent."""
    is_call = _scramble_calls(scene)
    if not is_call.any():
        return scene
    last = scene.commands[is_call][-1]
    scramble = Scramble(int(last["flags"]), tuple(last["values"][commands.RED : commands.ALPHA + 1].tolist()))
    return replace(
        scene, commands=np.concatenate([_CLEAR, scene.commands[~is_call]], dtype=commands.COMMAND), scramble=scramble
    )


def lift_alongside(scene: DisplayList, notes: list[T], blank: T) -> list[T]:
    """Rearrange a note for each of a list's commands as `lift_scramble` rearranges the commands."""
    is_call = _scramble_calls(scene)
    return [blank, *compress(notes, ~is_call)] if is_call.any() else notes


def _scramble_calls(scene: DisplayList) -> NDArray[np.bool_]:
    listed = scene.commands
    found: NDArray[np.bool_] = (listed["kind"] == commands.EFFECT) & (listed["option"] == effects.SCRAMBLE)
    return found
