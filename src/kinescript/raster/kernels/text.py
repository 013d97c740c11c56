"""Text: from cached stamps where it is upright and of a steady size, and otherwise from its outlines."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, floor, fused, greater, lesser, ramp, spread, to_floats, where
from kinescript.raster.kernels.memory import after, as_bytes, as_u8, size_of, view
from kinescript.raster.kernels.outlines import add_path, finish_outline, measure_pen
from kinescript.raster.kernels.pixels import add_run
from kinescript.raster.kernels.planning import (
    LARGEST,
    allocate,
    delegate,
    has_room,
    length,
    new_item,
    project_box,
    request,
    submit,
    translate,
)
from kinescript.raster.layout import COVER_STAMPS, PLAN_IMAGE, TILE, WANT_GLYPH, WANT_STAMP, Item, Request, Row, Share
from kinescript.raster.resource_layout import (
    RESOLUTION_SHIFT,
    STAMP_PHASES,
    STAMP_SIZE_BITS,
    STAMP_SIZE_STEPS,
    Glyph,
    Letter,
    Stamp,
    Table,
    hash_slot,
)
from kinescript.raster.structs import F32, I32, U8, Floats, Pointer, struct
from kinescript.scene import rows
from kinescript.scene.resources import LEAST_RESOLUTION, picture_resolution

LARGEST_STAMP = 200.0
"""In pixels to the em."""
LARGEST_ROUNDED = 40.0
"""An odd size or weight is likely to be changing. It has stamps only up to this, and only among many glyphs."""
LARGEST_EVEN = 64
LARGEST_STAMP_IN_EMS = 4.0
STEP_BACK = 2
"""In pixels, as an accent may be from its letter."""
WIDEST_GAP = TILE
"""A wider one between glyphs is skipped."""

first_slot = inlined(hash_slot)
resolution_for = inlined(picture_resolution)


@struct
class Imprint(Structure):
    """A stamp in its place. The pixel at (left, top) is between four of its samples, which start at `coverage`."""

    coverage: Pointer[U8]
    left: I32
    top: I32
    width: I32
    height: I32
    below: I32
    """From a sample to the one a fine row down."""
    across: F32
    down: F32


@struct
class Imprints(Structure):
    first: Pointer[Imprint]
    count: int
    ordered: int
    """Whether none starts more than `STEP_BACK` to the left of an earlier one."""


@inlined
def look_up(share: Share, table: Table, kind: int, key: int) -> Pointer[U8]:
    """If the key is missing, asks for it and gives null."""
    index = first_slot(key, table.mask)
    while table.slots[index].value and table.slots[index].key != key:
        index = (index + 1) & table.mask
    if not table.slots[index].value:
        request(share, kind, key, size_of(Request))
    return table.slots[index].value


@native
def enter_text(share: Share, row: Row) -> None:
    """Make the frame's units ems from the text's origin."""
    share.frame = share.matrix
    translate(share.frame, row.values[0], row.values[1])
    scale_frame(share, row.values[2] * row.values[3], row.values[2])


@inlined
def scale_frame(share: Share, x: float, y: float) -> None:
    frame = share.frame
    frame.a, frame.b, frame.c, frame.d = frame.a * x, frame.b * x, frame.c * y, frame.d * y


@inlined
def is_usual(size: float) -> bool:
    """Whether text is likely to stay at a size. Large stamps are dear to make, so fewer large sizes count."""
    whole = int(size + 0.5)
    step = 1 if whole <= LARGEST_ROUNDED else 2 if whole <= LARGEST_EVEN else 4
    return abs(size - whole) < 1e-4 and (whole % step == 0 or whole % 10 == 0)


@native
def plan_text(share: Share, row: Row) -> None:
    job, frame, clip = share.job, share.frame, share.clip
    start = job.offsets[row.resource]
    letters, count = view(Letter, job.resources + start), (job.offsets[row.resource + 1] - start) // size_of(Letter)
    if not row.values[2] > 0.0 or not has_room(share, count * size_of(Imprint)):
        return
    enter_text(share, row)
    measure_pen(share)
    steps = floor(frame.a * STAMP_SIZE_STEPS + 0.5)
    upright = frame.a == frame.d and not (frame.b or frame.c) and 1.0 <= frame.a <= LARGEST_STAMP
    crowded = job.wordy != 0 and frame.a <= LARGEST_ROUNDED
    stamping = bool(job.stamps) and upright and (crowded or is_usual(frame.a))
    widest = LARGEST_STAMP_IN_EMS * frame.a
    imprints, made = view(Imprint, allocate(share, count * size_of(Imprint) if stamping else 0)), 0

    share.point_count, baseline = 0, 0.0
    for index in range(count):
        letter = letters[index]
        glyph, x, y = view(Glyph, look_up(share, job.glyphs, WANT_GLYPH, letter.glyph)), letter.x, letter.y
        if not glyph or not (glyph.outline or glyph.picture):
            continue
        left, top, right, bottom = project_box(frame, x + glyph.left, y + glyph.top, x + glyph.right, y + glyph.bottom)
        if not (right > clip.left and left < clip.right and bottom > clip.top and top < clip.bottom):
            continue
        if glyph.picture:
            resolution = resolution_for(greater(length(frame.a, frame.b), length(frame.c, frame.d)))
            if resolution > LEAST_RESOLUTION:
                key = resolution << RESOLUTION_SHIFT | letter.glyph
                glyph = view(Glyph, look_up(share, job.glyphs, WANT_GLYPH, key))
                if not glyph or not glyph.picture:
                    continue
            translate(frame, x + glyph.left, y + glyph.top)
            scale_frame(share, glyph.right - glyph.left, glyph.bottom - glyph.top)
            share.picture, share.strength = (
                glyph.picture,
                1.0 if share.shader else clamp(row.values[rows.ALPHA], 0.0, 1.0),
            )
            delegate(share, PLAN_IMAGE, as_u8(row))
            share.strength = 1.0
            enter_text(share, row)
        elif stamping and (crowded or glyph.steady != 0) and greater(right - left, bottom - top) < widest:
            stamp = view(Stamp, look_up(share, job.stamps, WANT_STAMP, letter.glyph << STAMP_SIZE_BITS | int(steps)))
            if made and abs(y - baseline) > 0.5:  # An item for each line, so that a band sees only its own.
                submit_imprints(share, imprints, made)
                imprints, made = imprints + made, 0
            if stamp:
                baseline = y
                place(imprints[made], stamp, frame.e + x * frame.a, frame.f + y * frame.a)
                made += 1
        else:
            add_path(share, glyph.outline, x, y)
    if made:
        submit_imprints(share, imprints, made)
    finish_outline(share, row)


@inlined
def place(imprint: Imprint, stamp: Stamp, x: float, y: float) -> None:
    """Put a glyph's origin at (x, y)."""
    left, top = -floor(-x), -floor(-y)
    across, down = (left - x) * STAMP_PHASES, (top - y) * STAMP_PHASES
    phase_x, phase_y = int(clamp(across, 0, STAMP_PHASES - 1)), int(clamp(down, 0, STAMP_PHASES - 1))
    stride = stamp.height + 1
    imprint.coverage = stamp.coverage + (phase_x * STAMP_PHASES + phase_y) * stride
    imprint.left, imprint.top = int(left) + stamp.left, int(top) + stamp.top
    imprint.width, imprint.height = stamp.width, stamp.height
    imprint.below = stride if phase_y < STAMP_PHASES - 1 else 1 - phase_y * stride
    imprint.across, imprint.down = across - phase_x, down - phase_y


@native
def submit_imprints(share: Share, imprints: Pointer[Imprint], count: int) -> None:
    left = top = LARGEST
    right = bottom = latest = -LARGEST
    ordered = True
    for index in range(count):
        imprint = imprints[index]
        left, top = lesser(left, imprint.left), lesser(top, imprint.top)
        right, bottom = greater(right, imprint.left + imprint.width), greater(bottom, imprint.top + imprint.height)
        latest = greater(latest, imprint.left)
        ordered &= imprint.left >= latest - STEP_BACK
    item = new_item(share, COVER_STAMPS, size_of(Imprints), left, top, right, bottom)
    if item:
        listed = after(Imprints, item)
        listed.first, listed.count, listed.ordered = imprints, count, ordered
        submit(share, item)


@inlined
def sample(samples: Pointer[U8]) -> Floats:
    values: Floats = to_floats(as_bytes(samples)[0])
    return values


@inlined
def imprint_columns(band: Band, imprint: Imprint, left: int, right: int, overlaps: bool, two_rows: bool) -> None:
    row, height, across, down, coverage = (
        band.top - imprint.top,
        imprint.height,
        imprint.across,
        imprint.down,
        band.coverage,
    )
    scale = where((ramp() >= -row) & (ramp() < height - row), spread(1 / 255), 0.0)
    on_right, beside, below = scale * across, STAMP_PHASES * (height + 1), imprint.below
    on_left = scale - on_right
    under_left, under_right = on_left * down, on_right * down
    on_left, on_right = on_left - under_left, on_right - under_right
    samples = imprint.coverage + (row + (left - imprint.left) * STAMP_PHASES * beside)
    for x in range(left, right):
        covered = fused(sample(samples), on_left, sample(samples + beside) * on_right)
        if two_rows:
            covered = fused(sample(samples + below), under_left, covered)
            covered = fused(sample(samples + (beside + below)), under_right, covered)
        coverage[x] = lesser(covered + coverage[x], 1.0) if overlaps else covered
        samples = samples + STAMP_PHASES * beside


@native
def cover_stamps(band: Band, item: Item) -> None:
    listed, left, right, coverage = after(Imprints, item), item.bounds.left, item.bounds.right, band.coverage
    start = stop = left  # The run so far. Between glyphs that are far apart, nothing is painted.
    for index in range(listed.count):
        imprint = listed.first[index]
        row, height, origin = band.top - imprint.top, imprint.height, imprint.left
        if row <= -TILE or row >= height:
            continue
        low, high = clamp(origin, left, right), clamp(origin + imprint.width, left, right)
        if listed.ordered and low > stop + WIDEST_GAP:
            add_run(band, start, stop, False)
            start = stop = low - STEP_BACK
        for x in range(stop, low):
            coverage[x] = spread(0.0)
        fresh = clamp(stop, low, high)
        if low < fresh:
            imprint_columns(band, imprint, low, fresh, True, True)
        if imprint.down:  # Each call is inlined, so the other reads half as much.
            imprint_columns(band, imprint, fresh, high, False, True)
        else:
            imprint_columns(band, imprint, fresh, high, False, False)
        stop = greater(stop, high)
    add_run(band, start, stop, False)
