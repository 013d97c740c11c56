"""Finds the state that each thread of the coarse pass inherits from the commands before its own.

That state is a list of commands to replay: those that set a transform or open a group, and have not been undone. The
calling thread finds it for all, because the commands are already in its cache.
"""

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.passes import RenderPass
from kinescript.raster.abi.structs import I32, Pointer
from kinescript.raster.kernels.core.bins import among
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.pointers import view
from kinescript.scene import commands

SAVED_BY_ENTER = commands.TRANSFORMS | commands.kind_set(commands.PUSH, commands.POP, commands.BLEND)


@native
def list_inherited(rpass: RenderPass) -> None:
    """Fill in `BinState.inherited` for every thread but the first."""
    inherited, count = view(BinState, rpass.states[rpass.state_count - 1]).inherited, 0
    for number in range(1, rpass.state_count):
        state = view(BinState, rpass.states[number])
        for index in range(view(BinState, rpass.states[number - 1]).first_command, state.first_command):
            kind = rpass.commands[index].kind
            if among(kind, commands.CONTEXT):
                inherited[count] = index
                if kind == commands.POP:
                    count = undone(rpass, inherited, count, 1 << commands.PUSH, commands.TRANSFORMS)
                elif kind == commands.LEAVE:
                    count = undone(rpass, inherited, count, 1 << commands.ENTER, SAVED_BY_ENTER)
                elif kind == commands.END:
                    count = undone(rpass, inherited, count, commands.GROUPS, 1 << commands.MATTE)
                else:
                    count += 1
        state.inherited_count = count
        for position in range(count):
            state.inherited[position] = inherited[position]


@inlined
def undone(rpass: RenderPass, inherited: Pointer[I32], count: int, openings: int, undoes: int) -> int:
    """Return the list's length after a closing command.

    If the command undoes everything since its opening, all of that is dropped. Otherwise it joins the list.
    """
    for position in range(count - 1, -1, -1):
        kind = rpass.commands[inherited[position]].kind
        if among(kind, openings):
            return position
        if not among(kind, undoes):
            break
    return count + 1
