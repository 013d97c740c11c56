"""What every shape's planner needs: memory, matrices, and a place in the bands' lists."""

from math import cos, sin

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, greater, lesser, saturate, sqrt
from kinescript.raster.kernels.memory import after, as_addresses, as_u8, call, null, offset_from, reclaim, size_of, view
from kinescript.raster.layout import (
    ARENA_FULL,
    COVER_DOT,
    COVER_UPRIGHT,
    OVER_LIMIT,
    PAGE_ITEMS,
    TILE,
    TILE_SHIFT,
    Bounds,
    Item,
    Matrix,
    Page,
    Plane,
    Request,
    Row,
    Share,
    Upright,
)
from kinescript.raster.structs import CACHE_LINE, U8, Pointer
from kinescript.scene.rows import ALPHA, BLUE, GREEN, OPACITY, RED

FLOOR = 1e-12
"""No colour is less than this, so that endless fading never reaches denormals, which are slow."""
LARGEST = 1e300
INVISIBLE = 1e-6
"""An alpha below this is not drawn."""
ALMOST_ONE = 1 - 1e-6
"""A fraction of a pixel that can pass for a whole one."""
LINE_SHIFT = CACHE_LINE.bit_length() - 1
LOOK_AHEAD = 24 * CACHE_LINE


@inlined
def in_lines(size: int) -> int:
    """What so many bytes take of the arena."""
    return (size + CACHE_LINE - 1) & -CACHE_LINE


@inlined
def has_room(share: Share, size: int) -> bool:
    """Whether the arena can take this many bytes, and an item's place in every band."""
    if share.used + size + (share.job.bands + 2) * in_lines(size_of(Page)) > share.arena_size:
        share.failure |= ARENA_FULL
    return share.failure == 0


@inlined
def allocate(share: Share, size: int) -> Pointer[U8]:
    """Call `has_room` first."""
    start = share.used
    share.used = start + in_lines(size)
    reclaim(share.arena + (start + LOOK_AHEAD))
    return share.arena + start


@inlined
def order_of(share: Share, item: Item) -> int:
    """Its place in the arena, in cache lines. Items are allocated in the order in which they are drawn."""
    return offset_from(share.arena, item) >> LINE_SHIFT


@inlined
def item_at(share: Share, entry: int) -> Item:
    """For an entry of a page."""
    return view(Item, share.arena + (entry >> 1 << LINE_SHIFT))


@inlined
def delegate(share: Share, routine: int, argument: Pointer[U8]) -> int:
    """Call another routine. If it is not loaded yet, Python will see that it is needed, load it and plan again."""
    share.needs |= 1 << routine
    function = share.job.routines[routine]
    if not function:
        share.lacking = 1
        return 0
    return call(function, share, argument)


@native
def request(share: Share, kind: int, key: int, size: int) -> Request:
    """Ask Python for something. `size` is that of a struct that starts with a `Request`. May give null."""
    if not has_room(share, size):
        return null(Request)
    made = view(Request, allocate(share, size))
    made.previous = as_u8(share.requests)
    made.kind, made.row, made.key = kind, share.index, key
    share.requests = made
    return made


@inlined
def resource_of(share: Share, row: Row) -> Pointer[U8]:
    """A row's `Outline` or `Picture`."""
    return as_addresses(share.job.resources + share.job.offsets[row.resource])[0]


@inlined
def charge(share: Share, pixels: float) -> None:
    share.covered += pixels
    if share.covered > share.job.allowance:
        share.failure |= OVER_LIMIT


@inlined
def translate(matrix: Matrix, x: float, y: float) -> None:
    matrix.e, matrix.f = project(matrix, x, y)


@inlined
def turn(matrix: Matrix, cosine: float, sine: float) -> None:
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    matrix.a, matrix.b = a * cosine + c * sine, b * cosine + d * sine
    matrix.c, matrix.d = c * cosine - a * sine, d * cosine - b * sine


@native
def rotate_about(matrix: Matrix, angle: float, x: float, y: float) -> None:
    if angle != 0.0:
        translate(matrix, x, y)
        turn(matrix, cos(angle), sin(angle))
        translate(matrix, -x, -y)


@inlined
def project(matrix: Matrix, x: float, y: float) -> tuple[float, float]:
    return matrix.a * x + matrix.c * y + matrix.e, matrix.b * x + matrix.d * y + matrix.f


@inlined
def determinant(matrix: Matrix) -> float:
    return matrix.a * matrix.d - matrix.b * matrix.c


@inlined
def keeps_circles(matrix: Matrix) -> bool:
    return (matrix.a == matrix.d and matrix.b == -matrix.c) or (matrix.a == -matrix.d and matrix.b == matrix.c)


@inlined
def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@inlined
def direction(x: float, y: float) -> tuple[float, float, float]:
    """A vector as a unit vector and a length, even if its squares would overflow. Nothing points along x."""
    size = greater(abs(x), abs(y))
    if not size:
        return 1.0, 0.0, 0.0
    distance = length(x, y) if 1e-100 < size < 1e100 else size * length(x / size, y / size)
    return x / distance, y / distance, distance


@native
def magnification(matrix: Matrix) -> float:
    """The most that the matrix stretches any direction by."""
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    return (length(a + d, b - c) + length(a - d, b + c)) / 2


@inlined
def set_plane(plane: Plane, matrix: Matrix, x: float, y: float, along_x: float, along_y: float) -> None:
    """Make `plane` give, for a pixel, the dot product of `along` with the way from (x, y) to it, before the matrix."""
    scale = 1 / determinant(matrix)
    plane.x = (along_x * matrix.d - along_y * matrix.b) * scale
    plane.y = (along_y * matrix.a - along_x * matrix.c) * scale
    plane.constant = -(plane.x * matrix.e + plane.y * matrix.f) - (along_x * x + along_y * y)


@inlined
def normalise(plane: Plane) -> float:
    """Make a plane give distances in pixels. Gives the factor by which its values have grown."""
    factor = 1 / length(plane.x, plane.y)
    plane.x *= factor
    plane.y *= factor
    plane.constant *= factor
    return factor


@inlined
def project_box(
    matrix: Matrix, left: float, top: float, right: float, bottom: float
) -> tuple[float, float, float, float]:
    """The bounds of a box after the matrix."""
    a0, a1, c0, c1 = matrix.a * left, matrix.a * right, matrix.c * top, matrix.c * bottom
    b0, b1, d0, d1 = matrix.b * left, matrix.b * right, matrix.d * top, matrix.d * bottom
    return (
        lesser(a0, a1) + lesser(c0, c1) + matrix.e,
        lesser(b0, b1) + lesser(d0, d1) + matrix.f,
        greater(a0, a1) + greater(c0, c1) + matrix.e,
        greater(b0, b1) + greater(d0, d1) + matrix.f,
    )


@inlined
def whole_span(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """The pixels from `first` up to `end` that reach between two positions, whatever those are."""
    return int(clamp(low, first, end)), int(clamp(high + ALMOST_ONE, first, end))


@inlined
def new_item(share: Share, cover: int, size: int, left: float, top: float, right: float, bottom: float) -> Item:
    """An item within these bounds and the clip, with `size` bytes after it; or null. It is in no band's list yet."""
    clip = share.clip
    x0, x1 = whole_span(left, right, clip.left, clip.right)
    y0, y1 = whole_span(top, bottom, clip.top, clip.bottom)
    if x0 >= x1 or y0 >= y1 or not has_room(share, size_of(Item) + size):
        return null(Item)
    item = view(Item, allocate(share, size_of(Item) + size))
    bounds = item.bounds
    bounds.left, bounds.top, bounds.right, bounds.bottom = x0, y0, x1, y1
    item.cover, item.blend, item.scope = cover, share.blend, share.scope
    share.needs |= 1 << cover
    return item


@inlined
def new_upright(share: Share, left: float, top: float, right: float, bottom: float) -> Item:
    """As `new_item`, for a rectangle that is its own bounds."""
    item = new_item(share, COVER_UPRIGHT, size_of(Upright), left, top, right, bottom)
    if item:
        shape = after(Upright, item)
        shape.left, shape.top = greater(left, item.bounds.left), greater(top, 0.0)
        shape.right, shape.bottom = lesser(right, item.bounds.right), bottom
        if bottom >= share.job.height:  # The rest of the last band is never seen, and whole tiles are quicker.
            shape.bottom = share.job.bands * TILE
    return item


@inlined
def enlist(share: Share, item: Item) -> None:
    """Add an item to the list of each band that it touches."""
    entry = 2 * order_of(share, item) + (item.cover < COVER_DOT or item.shader != 0)
    for band in range(item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT):
        listed = share.bins[band]
        page = listed.last
        if not page or page.count == PAGE_ITEMS:
            fresh = view(Page, allocate(share, size_of(Page)))
            fresh.next, fresh.count = as_u8(null(Page)), 0
            if page:
                page.next = as_u8(fresh)
            else:
                listed.first = fresh
            listed.last = page = fresh
        page.items[page.count] = entry
        if share.job.tracked:
            page.fingerprints[page.count] = share.fingerprint
        page.count += 1


@inlined
def include(extent: Bounds, bounds: Bounds) -> None:
    extent.left, extent.top = lesser(extent.left, bounds.left), lesser(extent.top, bounds.top)
    extent.right, extent.bottom = greater(extent.right, bounds.right), greater(extent.bottom, bounds.bottom)


@inlined
def submit_inline(share: Share, item: Item) -> None:
    """Give an item the current row's paint, and list it."""
    values = share.row.values
    alpha = saturate(values[OPACITY]) * share.strength
    if not share.shader:
        alpha *= saturate(values[ALPHA])
    if not alpha > INVISIBLE:
        return
    item.red = saturate(values[RED]) * alpha + FLOOR
    item.green = saturate(values[GREEN]) * alpha + FLOOR
    item.blue = saturate(values[BLUE]) * alpha + FLOOR
    item.alpha = alpha
    item.shader, item.paint, item.opaque = share.shader, share.paint, share.opaque
    bounds = item.bounds
    include(share.extent, bounds)
    charge(share, (bounds.right - bounds.left) * (bounds.bottom - bounds.top))
    enlist(share, item)


@native
def submit(share: Share, item: Item) -> None:
    submit_inline(share, item)


@native
def modifier_of(share: Share, first_kind: int, last_kind: int) -> Row:
    """The current shape's gradient or dash, which is one of the two rows before it; or null."""
    for index in range(share.index - 1, greater(share.index - 3, -1), -1):
        row = share.job.rows[index]
        if first_kind <= row.kind <= last_kind:
            return row
    return null(Row)
