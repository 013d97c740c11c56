"""Planning: walks the rows, follows the transform, and hands each shape to its planner."""

from math import cos, sin

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.discs import plan_disc
from kinescript.raster.kernels.fingerprints import mixed, note_sides, take_fingerprint
from kinescript.raster.kernels.lanes import bits_of, clamp
from kinescript.raster.kernels.lids import note_lid
from kinescript.raster.kernels.memory import as_u8, null, prefetch, size_of
from kinescript.raster.kernels.planning import (
    LARGEST,
    charge,
    delegate,
    determinant,
    enlist,
    new_upright,
    project_box,
    request,
    submit,
    translate,
    turn,
)
from kinescript.raster.kernels.seams import may_be_in_series
from kinescript.raster.layout import (
    CLOSE_SEAMS,
    ERASE,
    NO_ROW,
    NO_SCOPE,
    PLAN_ARC,
    PLAN_BOX,
    PLAN_ELLIPSE,
    PLAN_GRADIENT,
    PLAN_IMAGE,
    PLAN_OUTLINE,
    PLAN_SCOPE,
    PLAN_TEXT,
    SCREEN,
    TILE,
    WANT_EFFECT,
    Page,
    Request,
    Row,
    Share,
)
from kinescript.raster.structs import CACHE_LINE
from kinescript.scene import rows

LOOK_AHEAD = 24
"""In rows."""


@native
def plan_share(share: Share) -> None:
    job = share.job
    begin(share)
    top = 1  # Of the stack of transforms.
    for step in range(-share.lasting_count, job.end_row - share.first_row):
        index = share.index = share.first_row + step if step >= 0 else share.lasting[share.lasting_count + step]
        if index >= share.end_row and not (share.hidden or share.card.depth):  # Those are followed to their END.
            break
        row = job.rows[index]
        for line in range(0, size_of(Row), CACHE_LINE):  # Another core wrote them.
            prefetch(as_u8(job.rows + (index + LOOK_AHEAD)) + line)
        kind = row.kind
        if job.tracked and not share.hidden and (kind <= rows.CLEAR or rows.GROUP <= kind < rows.END):
            take_fingerprint(share, row)
        if kind <= rows.CLEAR:
            if not share.hidden:
                plan_shape(share, row)
        elif rows.ENTER <= kind <= rows.BLEND:
            top = follow_transform(share, row, top)
        elif rows.GROUP <= kind <= rows.END:
            delegate(share, PLAN_SCOPE, as_u8(row))
        elif kind == rows.EFFECT and not share.hidden:
            request(share, WANT_EFFECT, 0, size_of(Request))
        if share.failure:
            break


@native
def begin(share: Share) -> None:
    job = share.job
    for band in range(job.bands):
        share.bins[band].first = share.bins[band].last = null(Page)
    share.used = share.failure = share.needs = share.lacking = share.deepest = 0
    share.depth = share.levels = share.hidden = share.home = share.card.depth = share.context = 0
    share.covered, share.has_lids, share.mixes = 0.0, 0, job.blend
    share.requests, share.series.next = null(Request), NO_ROW
    share.matrix, share.blend, share.scope = job.matrix, job.blend, NO_SCOPE
    share.saved[0].matrix = job.home
    clip, extent = share.clip, share.extent
    clip.left = clip.top = extent.right = extent.bottom = 0
    clip.right = extent.left = job.tiles * TILE
    clip.bottom = extent.top = job.bands * TILE


@inlined
def follow_transform(share: Share, row: Row, top: int) -> int:
    """Gives the new height of the stack. ENTER takes two entries: what LEAVE restores, then what RESET does."""
    matrix, stack, kind, x, y = share.matrix, share.saved, row.kind, row.values[0], row.values[1]
    if kind == rows.TRANSLATE:
        translate(matrix, x, y)
    elif kind == rows.PUSH:
        stack[top].matrix = matrix
        top += 1
    elif kind == rows.POP:
        if top > share.home + 1:
            top -= 1
            share.matrix = stack[top].matrix
    elif kind == rows.ROTATE:
        turn(matrix, cos(x), sin(x))
    elif kind == rows.SCALE:
        matrix.a, matrix.b, matrix.c, matrix.d = matrix.a * x, matrix.b * x, matrix.c * y, matrix.d * y
    elif kind == rows.ENTER:
        saved = stack[top]
        saved.matrix, saved.blend, saved.home = matrix, share.blend, share.home
        translate(matrix, x, y)
        stack[top + 1].matrix = matrix
        share.home = top + 1
        top += 2
    elif kind == rows.LEAVE:
        if share.home:
            top = share.home - 1
            saved = stack[top]
            share.matrix, share.blend, share.home = saved.matrix, saved.blend, saved.home
    elif kind == rows.RESET:
        share.matrix = stack[share.home].matrix
    else:
        share.blend = clamp(row.option, 0, SCREEN)
        share.mixes |= share.blend
    return top


@inlined
def plan_shape(share: Share, row: Row) -> None:
    kind, flags, values, frame = row.kind, row.flags, row.values, share.frame
    share.row, share.frame = row, share.matrix
    share.shader, share.strength = 0, 1.0
    if not 0.0 < abs(determinant(frame)) < LARGEST and kind < rows.BACKGROUND:
        return
    if flags & rows.HAS_GRADIENT and not delegate(share, PLAN_GRADIENT, as_u8(row)):
        return

    stroked = flags & rows.STROKED
    if stroked and not values[rows.STROKE_WIDTH] > 0.0:
        return
    planner = PLAN_OUTLINE
    if stroked and flags & rows.DASHED:
        pass
    elif kind == rows.CIRCLE:
        if plan_disc(share, row):
            return
        planner = PLAN_ELLIPSE
    elif kind == rows.ELLIPSE:
        planner = PLAN_ELLIPSE
    elif kind == rows.RECT or kind == rows.LINE:
        planner = PLAN_BOX
    elif kind == rows.ARC:
        planner = PLAN_ARC
    if kind >= rows.BACKGROUND or (kind == rows.RECT and is_upright(share, row)):
        plan_upright(share, row)
        return
    if kind == rows.TEXT:
        planner = PLAN_TEXT
    elif kind == rows.IMAGE:
        planner = PLAN_IMAGE
    delegate(share, planner, as_u8(row))


@inlined
def is_upright(share: Share, row: Row) -> bool:
    plain = not row.flags & rows.STROKED and row.values[4] <= 0.0 and row.values[5] == 0.0
    return plain and share.frame.b == 0.0 and share.frame.c == 0.0


@native
def plan_upright(share: Share, row: Row) -> None:
    """A rectangle along the axes, a BACKGROUND or a CLEAR."""
    left, top, right, bottom = -LARGEST, -LARGEST, LARGEST, LARGEST
    if row.kind == rows.RECT:
        x, y = row.values[0], row.values[1]
        left, top, right, bottom = project_box(share.frame, x, y, x + row.values[2], y + row.values[3])
        if may_be_in_series(share):
            delegate(share, CLOSE_SEAMS, as_u8(row))
            left, top, right, bottom = share.series.left, share.series.top, share.series.right, share.series.bottom
    item = new_upright(share, left, top, right, bottom)
    if not item:
        return
    bounds = item.bounds
    if row.kind == rows.CLEAR:
        item.red = item.green = item.blue = item.shader = 0
        item.alpha, item.blend = 1.0, ERASE
        share.mixes = 1
        charge(share, (bounds.right - bounds.left) * (bounds.bottom - bounds.top))
        enlist(share, item)
    else:
        submit(share, item)
        note_lid(share, item, left, top, right, bottom)
        if share.job.tracked and bounds.bottom - bounds.top > TILE:
            note_sides(share, item, top, bottom, mixed(0, bits_of(left), bits_of(right)))
