"""Finds what each share needs from the rows before its own.

The thread that has the rows in its cache does this for all, since reading them from another core is slow.
"""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.memory import view
from kinescript.raster.layout import Pass, Share
from kinescript.raster.structs import I32, Pointer
from kinescript.scene import rows


def _kinds(*kinds: int) -> int:
    return sum(1 << kind for kind in kinds)


MOVES = _kinds(rows.TRANSLATE, rows.ROTATE, rows.SCALE, rows.RESET)
SETTINGS = MOVES | _kinds(rows.PUSH, rows.POP, rows.BLEND)
OPENINGS = _kinds(rows.GROUP, rows.CLIP, rows.SHADOW, rows.MASK, rows.LAYER)


@native
def list_lasting(job: Pass) -> None:
    """List, for each share, the rows that change the transform or open a group and have not been undone."""
    lasting, count = view(Share, job.shares[job.share_count - 1]).lasting, 0
    for number in range(1, job.share_count):
        share = view(Share, job.shares[number])
        for index in range(view(Share, job.shares[number - 1]).first_row, share.first_row):
            kind = job.rows[index].kind
            if rows.ENTER <= kind <= rows.END:
                lasting[count] = index
                if kind == rows.POP:
                    count = undone(job, lasting, count, 1 << rows.PUSH, MOVES)
                elif kind == rows.LEAVE:
                    count = undone(job, lasting, count, 1 << rows.ENTER, SETTINGS)
                elif kind == rows.END:
                    count = undone(job, lasting, count, OPENINGS, 1 << rows.MATTE)
                else:
                    count += 1
        share.lasting_count = count
        for position in range(count):
            share.lasting[position] = lasting[position]


@inlined
def undone(job: Pass, lasting: Pointer[I32], count: int, openings: int, undoes: int) -> int:
    """How many rows last after one that closes something. It stays itself, unless it undoes all since its opening."""
    for position in range(count - 1, -1, -1):
        kind = 1 << job.rows[lasting[position]].kind
        if kind & openings:
            return position
        if not kind & undoes:
            break
    return count + 1
