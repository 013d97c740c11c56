"""Draws text: from cached glyph masks where it is axis-aligned and of a steady size, and otherwise as a path."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState, HostRequest, RequestKind
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.resources import (
    MASK_PHASES,
    MASK_SIZE_BITS,
    MASK_SIZE_STEPS,
    RESOLUTION_SHIFT,
    GlyphArtwork,
    GlyphMask,
    HashTable,
    PositionedGlyph,
    hash_slot,
)
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, I32, U8, Floats, Pointer, Struct
from kinescript.raster.kernels.core.bins import allocate, call_routine, has_room, new_item, request, submit
from kinescript.raster.kernels.core.matrix import LARGEST, length, map_rect, translate
from kinescript.raster.kernels.core.spans import add_span
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, floor, fma, iota, maximum, minimum, splat, to_floats, where
from kinescript.raster.kernels.dsl.pointers import after, as_bytes, as_u8, size_of, view
from kinescript.raster.kernels.paths.flatten import add_path, finish_outline, measure_ctm
from kinescript.scene import commands
from kinescript.scene.fields import Text
from kinescript.scene.resources import LEAST_RESOLUTION, picture_resolution

LARGEST_MASK = 200.0
"""The largest font size that has glyph masks, in pixels."""
LARGEST_ROUNDED = 40.0
"""An unusual size or weight is probably animating. It gets masks only up to this size, in a text-heavy scene."""
LARGEST_EVEN = 64
LARGEST_MASK_IN_EMS = 4.0
STEP_BACK = 2
"""In an ordered run a glyph may start this many pixels left of an earlier one, as an accent does."""
WIDEST_GAP = TILE
"""A gap between glyphs that is wider than this is left out of the spans."""

first_slot = inlined(hash_slot)
resolution_for = inlined(picture_resolution)


class PlacedMask(Struct):
    """A glyph mask at a position. The pixel (left, top) lies between four samples, of which `coverage` is the first."""

    coverage: Pointer[U8]
    left: I32
    top: I32
    width: I32
    height: I32
    below: I32
    """The offset from a sample to the one a subpixel row below it."""
    across: F32
    down: F32


class MaskRun(Struct):
    """The record of one line of text that is drawn from masks."""

    first: Pointer[PlacedMask]
    count: int
    ordered: int
    """Whether no mask starts more than `STEP_BACK` to the left of an earlier one."""


@inlined
def look_up(state: BinState, table: HashTable, kind: int, key: int) -> Pointer[U8]:
    """Return a cache's value for a key. If the key is missing, request it and return null."""
    index = first_slot(key, table.mask)
    while table.slots[index].value and table.slots[index].key != key:
        index = (index + 1) & table.mask
    if not table.slots[index].value:
        request(state, kind, key, size_of(HostRequest))
    return table.slots[index].value


@native
def enter_text(state: BinState, command: DrawCommand) -> None:
    """Set `ctm` so that its units are ems from the text's origin."""
    state.ctm = state.matrix
    translate(state.ctm, command.values[Text.X], command.values[Text.Y])
    scale_ctm(state, command.values[Text.SIZE] * command.values[Text.SQUEEZE], command.values[Text.SIZE])


@inlined
def scale_ctm(state: BinState, x: float, y: float) -> None:
    ctm = state.ctm
    ctm.a, ctm.b, ctm.c, ctm.d = ctm.a * x, ctm.b * x, ctm.c * y, ctm.d * y


@inlined
def is_usual(size: float) -> bool:
    """Return whether text is likely to stay at this size. Large masks are costly, so fewer large sizes count."""
    whole = int(size + 0.5)
    step = 1 if whole <= LARGEST_ROUNDED else 2 if whole <= LARGEST_EVEN else 4
    return abs(size - whole) < 1e-4 and (whole % step == 0 or whole % 10 == 0)


@native
def bin_text(state: BinState, command: DrawCommand) -> None:
    """Bin each glyph as a colour image, as a mask, or as part of one path for all the rest."""
    rpass, ctm, clip = state.rpass, state.ctm, state.clip
    start = rpass.offsets[command.resource]
    letters = view(PositionedGlyph, rpass.resources + start)
    count = (rpass.offsets[command.resource + 1] - start) // size_of(PositionedGlyph)
    if not command.values[Text.SIZE] > 0.0 or not has_room(state, count * size_of(PlacedMask)):
        return
    enter_text(state, command)
    measure_ctm(state)
    steps = floor(ctm.a * MASK_SIZE_STEPS + 0.5)
    is_aligned = ctm.a == ctm.d and not (ctm.b or ctm.c) and 1.0 <= ctm.a <= LARGEST_MASK
    crowded = rpass.text_heavy != 0 and ctm.a <= LARGEST_ROUNDED
    use_masks = bool(rpass.glyph_masks) and is_aligned and (crowded or is_usual(ctm.a))
    widest = LARGEST_MASK_IN_EMS * ctm.a
    masks, made = view(PlacedMask, allocate(state, count * size_of(PlacedMask) if use_masks else 0)), 0

    state.point_count, baseline = 0, 0.0
    for index in range(count):
        letter = letters[index]
        glyph = view(GlyphArtwork, look_up(state, rpass.glyphs, RequestKind.GLYPH, letter.glyph))
        x, y = letter.x, letter.y
        if not glyph or not (glyph.outline or glyph.texture):
            continue
        left, top, right, bottom = map_rect(ctm, x + glyph.left, y + glyph.top, x + glyph.right, y + glyph.bottom)
        if not (right > clip.left and left < clip.right and bottom > clip.top and top < clip.bottom):
            continue
        if glyph.texture:
            resolution = resolution_for(maximum(length(ctm.a, ctm.b), length(ctm.c, ctm.d)))
            if resolution > LEAST_RESOLUTION:
                key = resolution << RESOLUTION_SHIFT | letter.glyph
                glyph = view(GlyphArtwork, look_up(state, rpass.glyphs, RequestKind.GLYPH, key))
                if not glyph or not glyph.texture:
                    continue
            translate(ctm, x + glyph.left, y + glyph.top)
            scale_ctm(state, glyph.right - glyph.left, glyph.bottom - glyph.top)
            state.texture = glyph.texture
            state.opacity_scale = 1.0 if state.shader else clamp(command.values[commands.ALPHA], 0.0, 1.0)
            call_routine(state, RoutineId.BIN_IMAGE, as_u8(command))
            state.opacity_scale = 1.0
            enter_text(state, command)
        elif use_masks and (crowded or glyph.steady != 0) and maximum(right - left, bottom - top) < widest:
            key = letter.glyph << MASK_SIZE_BITS | int(steps)
            mask = view(GlyphMask, look_up(state, rpass.glyph_masks, RequestKind.GLYPH_MASK, key))
            if made and abs(y - baseline) > 0.5:  # Each line is an item, so that a band sees only its own.
                submit_masks(state, masks, made)
                masks, made = masks + made, 0
            if mask:
                baseline = y
                place(masks[made], mask, ctm.e + x * ctm.a, ctm.f + y * ctm.a)
                made += 1
        else:
            add_path(state, glyph.outline, x, y)
    if made:
        submit_masks(state, masks, made)
    finish_outline(state, command)


@inlined
def place(placed: PlacedMask, mask: GlyphMask, x: float, y: float) -> None:
    """Position a mask with its glyph's origin at (x, y)."""
    left, top = -floor(-x), -floor(-y)
    across, down = (left - x) * MASK_PHASES, (top - y) * MASK_PHASES
    phase_x, phase_y = int(clamp(across, 0, MASK_PHASES - 1)), int(clamp(down, 0, MASK_PHASES - 1))
    stride = mask.height + 1
    placed.coverage = mask.coverage + (phase_x * MASK_PHASES + phase_y) * stride
    placed.left, placed.top = int(left) + mask.left, int(top) + mask.top
    placed.width, placed.height = mask.width, mask.height
    placed.below = stride if phase_y < MASK_PHASES - 1 else 1 - phase_y * stride
    placed.across, placed.down = across - phase_x, down - phase_y


@native
def submit_masks(state: BinState, masks: Pointer[PlacedMask], count: int) -> None:
    left = top = LARGEST
    right = bottom = latest = -LARGEST
    ordered = True
    for index in range(count):
        placed = masks[index]
        left, top = minimum(left, placed.left), minimum(top, placed.top)
        right, bottom = maximum(right, placed.left + placed.width), maximum(bottom, placed.top + placed.height)
        latest = maximum(latest, placed.left)
        ordered &= placed.left >= latest - STEP_BACK
    item = new_item(state, RoutineId.COVER_GLYPH_MASKS, size_of(MaskRun), left, top, right, bottom)
    if item:
        listed = after(MaskRun, item)
        listed.first, listed.count, listed.ordered = masks, count, ordered
        submit(state, item)


@inlined
def sample(samples: Pointer[U8]) -> Floats:
    values: Floats = to_floats(as_bytes(samples)[0])
    return values


@inlined
def sample_mask(band: Band, placed: PlacedMask, left: int, right: int, overlaps: bool, two_rows: bool) -> None:
    """Write a mask's coverage for some columns, interpolating between its subpixel positions."""
    row, height = band.top - placed.top, placed.height
    across, down, coverage = placed.across, placed.down, band.coverage
    scale = where((iota() >= -row) & (iota() < height - row), splat(1 / 255), 0.0)
    on_right, beside, below = scale * across, MASK_PHASES * (height + 1), placed.below
    on_left = scale - on_right
    under_left, under_right = on_left * down, on_right * down
    on_left, on_right = on_left - under_left, on_right - under_right
    samples = placed.coverage + (row + (left - placed.left) * MASK_PHASES * beside)
    for x in range(left, right):
        covered = fma(sample(samples), on_left, sample(samples + beside) * on_right)
        if two_rows:
            covered = fma(sample(samples + below), under_left, covered)
            covered = fma(sample(samples + (beside + below)), under_right, covered)
        coverage[x] = minimum(covered + coverage[x], 1.0) if overlaps else covered
        samples = samples + MASK_PHASES * beside


@native
def cover_glyph_masks(band: Band, item: DrawItem) -> None:
    """Cover a line of text. Where glyphs overlap, their coverages add up."""
    listed, left, right, coverage = after(MaskRun, item), item.bounds.left, item.bounds.right, band.coverage
    start = stop = left  # These bound the span so far. Nothing is painted between glyphs that are far apart.
    for index in range(listed.count):
        placed = listed.first[index]
        row, height, origin = band.top - placed.top, placed.height, placed.left
        if row <= -TILE or row >= height:
            continue
        low, high = clamp(origin, left, right), clamp(origin + placed.width, left, right)
        if listed.ordered and low > stop + WIDEST_GAP:
            add_span(band, start, stop, False)
            start = stop = low - STEP_BACK
        for x in range(stop, low):
            coverage[x] = splat(0.0)
        fresh = clamp(stop, low, high)
        if low < fresh:
            sample_mask(band, placed, low, fresh, True, True)
        if placed.down:  # Each call is inlined, so the other reads half as much.
            sample_mask(band, placed, fresh, high, False, True)
        else:
            sample_mask(band, placed, fresh, high, False, False)
        stop = maximum(stop, high)
    add_span(band, start, stop, False)
