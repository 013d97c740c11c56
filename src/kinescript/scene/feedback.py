"""Finds a frame's scramble. Only the lists of scripts that call it are searched."""

from dataclasses import replace

import numpy as np

from kinescript.scene import commands, effects
from kinescript.scene.display_list import DisplayList, Scramble
from kinescript.scene.recorder import bare_command

_CLEAR = np.frombuffer(bare_command(commands.CLEAR), commands.COMMAND)


def lift_scramble(scene: DisplayList) -> DisplayList:
    """Turn a list's SCRAMBLE commands into its `scramble`. The last counts, and the scene then starts transparent."""
    is_call = (scene.commands["kind"] == commands.EFFECT) & (scene.commands["option"] == effects.SCRAMBLE)
    if not is_call.any():
        return scene
    last = scene.commands[is_call][-1]
    scramble = Scramble(int(last["flags"]), tuple(last["values"][commands.RED : commands.ALPHA + 1].tolist()))
    return replace(
        scene, commands=np.concatenate([_CLEAR, scene.commands[~is_call]], dtype=commands.COMMAND), scramble=scramble
    )
