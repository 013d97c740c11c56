"""Creates draw items and adds them to bins. Every `bin_…` function ends here.

Each thread has a bump allocator, its *arena*, which holds its items, their records and its bins' pages. To bin a shape,
call `new_item`, fill in the record after the item, and call `submit`.
"""

from kinescript.raster.abi.binning import ARENA_FULL, OVER_LIMIT, BinState, HostRequest
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, PixelBounds
from kinescript.raster.abi.items import PAGE_ITEMS, AlignedRect, BinPage, DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import CACHE_LINE, U8, Pointer
from kinescript.raster.kernels.core.matrix import round_out
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import maximum, minimum, saturate
from kinescript.raster.kernels.dsl.pointers import (
    after,
    as_addresses,
    as_u8,
    call,
    null,
    offset_from,
    prefetch_for_write,
    size_of,
    view,
)
from kinescript.scene.commands import ALPHA, BLUE, GREEN, MOST_MODIFIERS, OPACITY, RED

MIN_COLOR = 1e-12
"""No colour is less than this, so that endless fading never reaches denormals, which are slow."""
INVISIBLE = 1e-6
"""An alpha below this is not drawn."""
LINE_SHIFT = CACHE_LINE.bit_length() - 1
LOOK_AHEAD = 24 * CACHE_LINE


@inlined
def in_lines(size: int) -> int:
    """Round a size up to whole cache lines, as the arena does."""
    return (size + CACHE_LINE - 1) & -CACHE_LINE


@inlined
def has_room(state: BinState, size: int) -> bool:
    """Return whether the arena can take `size` bytes and a new page for every band. If not, the pass fails."""
    if state.used + size + (state.rpass.bands + 2) * in_lines(size_of(BinPage)) > state.arena_size:
        state.failure |= ARENA_FULL
    return state.failure == 0


@inlined
def allocate(state: BinState, size: int) -> Pointer[U8]:
    """Take `size` bytes from the arena. Call `has_room` first."""
    start = state.used
    state.used = start + in_lines(size)
    prefetch_for_write(state.arena + (start + LOOK_AHEAD))
    return state.arena + start


@inlined
def order_of(state: BinState, item: DrawItem) -> int:
    """Return an item's offset in the arena, in cache lines. That is also its place in drawing order."""
    return offset_from(state.arena, item) >> LINE_SHIFT


@inlined
def item_at(state: BinState, entry: int) -> DrawItem:
    """Return the item for an entry of a `BinPage`."""
    return view(DrawItem, state.arena + (entry >> 1 << LINE_SHIFT))


@inlined
def call_routine(state: BinState, routine: int, argument: Pointer[U8]) -> int:
    """Call another routine. If it is not loaded, return 0: Python then loads it and runs the pass again."""
    state.needs |= 1 << routine
    function = state.rpass.routines[routine]
    if not function:
        state.must_retry = 1
        return 0
    return call(function, state, argument)


@native
def request(state: BinState, kind: int, key: int, size: int) -> HostRequest:
    """Ask Python for something. `size` is that of a struct that starts with a `HostRequest`. May return null."""
    if not has_room(state, size):
        return null(HostRequest)
    made = view(HostRequest, allocate(state, size))
    made.previous = as_u8(state.requests)
    made.kind, made.command, made.key = kind, state.index, key
    state.requests = made
    return made


@inlined
def resource_of(state: BinState, command: DrawCommand) -> Pointer[U8]:
    """Return the address of a command's `PackedPath` or `Texture`."""
    return as_addresses(state.rpass.resources + state.rpass.offsets[command.resource])[0]


@inlined
def charge(state: BinState, pixels: float) -> None:
    """Count pixels against the coverage limit."""
    state.covered += pixels
    if state.covered > state.rpass.allowance:
        state.failure |= OVER_LIMIT


@inlined
def new_item(state: BinState, cover: int, size: int, left: float, top: float, right: float, bottom: float) -> DrawItem:
    """Allocate an item with a record of `size` bytes, within these bounds and the clip. Returns null if it cannot."""
    clip = state.clip
    x0, x1 = round_out(left, right, clip.left, clip.right)
    y0, y1 = round_out(top, bottom, clip.top, clip.bottom)
    if x0 >= x1 or y0 >= y1 or not has_room(state, size_of(DrawItem) + size):
        return null(DrawItem)
    item = view(DrawItem, allocate(state, size_of(DrawItem) + size))
    bounds = item.bounds
    bounds.left, bounds.top, bounds.right, bounds.bottom = x0, y0, x1, y1
    item.cover, item.blend, item.scope = cover, state.blend, state.scope
    state.needs |= 1 << cover
    return item


@inlined
def new_rect(state: BinState, left: float, top: float, right: float, bottom: float) -> DrawItem:
    """Allocate the item for an axis-aligned rectangle, or return null."""
    item = new_item(state, RoutineId.COVER_RECT, size_of(AlignedRect), left, top, right, bottom)
    if item:
        shape = after(AlignedRect, item)
        shape.left, shape.top = maximum(left, item.bounds.left), maximum(top, 0.0)
        shape.right, shape.bottom = minimum(right, item.bounds.right), bottom
        if bottom >= state.rpass.height:  # The rest of the last band is never seen, and whole tiles are quicker.
            shape.bottom = state.rpass.bands * TILE
    return item


@inlined
def add_to_bins(state: BinState, item: DrawItem) -> None:
    """Add an item to the bin of each band that it touches."""
    is_short = (item.cover == RoutineId.COVER_DOT) | (item.cover == RoutineId.COVER_RECT)
    entry = 2 * order_of(state, item) + (not is_short or item.shader != 0)
    for band in range(item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT):
        listed = state.bins[band]
        page = listed.last
        if not page or page.count == PAGE_ITEMS:
            fresh = view(BinPage, allocate(state, size_of(BinPage)))
            fresh.next, fresh.count = as_u8(null(BinPage)), 0
            if page:
                page.next = as_u8(fresh)
            else:
                listed.first = fresh
            listed.last = page = fresh
        page.items[page.count] = entry
        if state.rpass.tracked:
            page.fingerprints[page.count] = state.fingerprint
        page.count += 1


@inlined
def grow_bounds(extent: PixelBounds, bounds: PixelBounds) -> None:
    extent.left, extent.top = minimum(extent.left, bounds.left), minimum(extent.top, bounds.top)
    extent.right, extent.bottom = maximum(extent.right, bounds.right), maximum(extent.bottom, bounds.bottom)


@inlined
def submit_inline(state: BinState, item: DrawItem) -> None:
    """Give an item the current command's paint, and add it to its bins unless it is invisible."""
    values = state.command.values
    alpha = saturate(values[OPACITY]) * state.opacity_scale
    if not state.shader:
        alpha *= saturate(values[ALPHA])
    if not alpha > INVISIBLE:
        return
    item.red = saturate(values[RED]) * alpha + MIN_COLOR
    item.green = saturate(values[GREEN]) * alpha + MIN_COLOR
    item.blue = saturate(values[BLUE]) * alpha + MIN_COLOR
    item.alpha = alpha
    item.shader, item.paint, item.opaque = state.shader, state.paint, state.opaque
    bounds = item.bounds
    grow_bounds(state.extent, bounds)
    charge(state, (bounds.right - bounds.left) * (bounds.bottom - bounds.top))
    add_to_bins(state, item)


@native
def submit(state: BinState, item: DrawItem) -> None:
    """Call `submit_inline` out of line, which keeps the code of less common shapes small."""
    submit_inline(state, item)


@inlined
def among(kind: int, kinds: int) -> bool:
    """Return whether a kind is in one of the sets of `scene.commands`."""
    return kinds >> kind & 1 == 1


@native
def modifier_of(state: BinState, kinds: int) -> DrawCommand:
    """Return the current shape's modifier of one of some kinds, or null."""
    for index in range(state.index - 1, maximum(state.index - MOST_MODIFIERS, 0) - 1, -1):
        command = state.rpass.commands[index]
        if among(command.kind, kinds):
            return command
    return null(DrawCommand)
