"""What the kernels keep in memory for a pass. See also `band_layout` and `resource_layout`.

A pass has two steps. *Planning* walks the rows, each thread through its own `Share`, and turns each visible shape into
an `Item`, listed under every band that it touches. *Painting* takes one band at a time through its items.
"""

from ctypes import Structure
from typing import Annotated

from kinescript.raster.resource_layout import Picture, Table
from kinescript.raster.structs import CACHE_LINE, F32, I32, LANES, U8, Inline, Ints, Pointer, Ref, struct
from kinescript.scene.rows import BLEND_MODES, VALUES

TILE = LANES
"""The height of a band, and the width of a tile."""
TILE_SHIFT = TILE.bit_length() - 1

ROUTINES = (
    "walk.plan_share",
    "bands.paint_bands",
    "discs.cover_disc",
    "ellipses.plan_ellipse",
    "ellipses.cover_ellipse",
    "boxes.plan_box",
    "boxes.cover_box",
    "bars.cover_bar",
    "seams.close_seams",
    "outlines.plan_outline",
    "cuts.cut_outline",
    "fills.plan_fill",
    "fills.cover_fill",
    "samples.resample_fill",
    "strokes.plan_stroke",
    "segments.cover_stroke",
    "sweeps.sweep_stroke",
    "text.plan_text",
    "text.cover_stamps",
    "gradients.plan_gradient",
    "gradients.shade_gradient",
    "images.plan_image",
    "images.shade_image",
    "scopes.plan_scope",
    "scopes.switch_scope",
    "shadows.plan_card",
    "shadows.cover_card",
    "arcs.plan_arc",
    "arcs.cover_arc",
    "effects.sheets.shade_sheet",
    "effects.blur.shade_haze",
    "surfaces.shade_store",
    "surfaces.write_surface",
    "surfaces.pack_surface",
    "handoff.lead",
    "handoff.stand_by",
)
"""The separately compiled parts, by module and function, in the order of their numbers."""
(
    PLAN_SHARE,
    PAINT_BANDS,
    COVER_DISC,
    PLAN_ELLIPSE,
    COVER_ELLIPSE,
    PLAN_BOX,
    COVER_BOX,
    COVER_BAR,
    CLOSE_SEAMS,
    PLAN_OUTLINE,
    CUT_OUTLINE,
    PLAN_FILL,
    COVER_FILL,
    RESAMPLE_FILL,
    PLAN_STROKE,
    COVER_STROKE,
    SWEEP_STROKE,
    PLAN_TEXT,
    COVER_STAMPS,
    PLAN_GRADIENT,
    SHADE_GRADIENT,
    PLAN_IMAGE,
    SHADE_IMAGE,
    PLAN_SCOPE,
    SWITCH_SCOPE,
    PLAN_CARD,
    COVER_CARD,
    PLAN_ARC,
    COVER_ARC,
    SHADE_SHEET,
    SHADE_HAZE,
    SHADE_STORE,
    WRITE_SURFACE,
    PACK_SURFACE,
    LEAD,
    STAND_BY,
) = range(len(ROUTINES))

# Shapes so common that the band loop covers them itself. As covers, they are numbered after the routines.
COVER_DOT, COVER_UPRIGHT = len(ROUTINES), len(ROUTINES) + 1

NORMAL, ADDITIVE, MULTIPLY, SCREEN, ERASE = range(len(BLEND_MODES) + 1)
ONTO_OPAQUE = ERASE + 1
"""NORMAL, on an opaque level."""

STOP_SIZE = 5
"""Numbers in one stop of a gradient."""

NO_SCOPE = NO_ROW = -1
NOT_PLAIN = 0x00010203
"""In `Pass.plain`: the tile is not known to be all one colour. No pixel is like this, with a colour but no alpha."""

# Why a share gave up. Python mends the cause and plans again.
ARENA_FULL, POINTS_FULL, OVER_LIMIT = 1, 2, 4

# What a share can ask Python for.
WANT_OFFSCREEN, WANT_EFFECT, WANT_GLYPH, WANT_STAMP, WANT_MIP = range(5)

PAGE_ITEMS = 60


@struct
class Row(Structure):
    """`scene.rows.ROW`."""

    identity: int
    kind: I32
    flags: I32
    start: I32
    count: I32
    resource: I32
    option: I32
    values: Annotated[Pointer[float], Inline(VALUES)]


@struct
class Matrix(Structure):
    """Takes (x, y) to (a x + c y + e, b x + d y + f)."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float


@struct
class Plane(Structure):
    """The function `x * px + y * py + constant` of a position in pixels."""

    x: float
    y: float
    constant: float


@struct
class Bounds(Structure):
    """Whole pixels, without `right` and `bottom`."""

    left: I32
    top: I32
    right: I32
    bottom: I32


@struct
class Item(Structure):
    """A shape to paint. The record that its `cover` routine reads follows it in memory."""

    cover: U8
    shader: U8
    """The routine that colours it from `paint`, or 0 for its own flat colour."""
    blend: U8
    opaque: U8
    """Whether its shader gives only opaque pixels."""
    scope: I32
    """The row that opens the innermost group around it."""
    bounds: Bounds
    red: F32
    green: F32
    blue: F32
    alpha: F32
    paint: Pointer[U8]


@struct
class Upright(Structure):
    """A rectangle along the axes."""

    left: F32
    top: F32
    right: F32
    bottom: F32


@struct
class Placeholder(Structure):
    """An item that shows another pass, which Python fills in between planning and painting."""

    item: Item
    shape: Upright


@struct
class Page(Structure):
    """Part of a band's list of items."""

    next: Pointer[U8]
    count: int
    items: Annotated[Pointer[I32], Inline(PAGE_ITEMS)]
    """Twice the item's place in the arena, in cache lines; plus one if its record runs on into the next line."""
    fingerprints: Annotated[Pointer[int], Inline(PAGE_ITEMS)]


@struct
class Bin(Structure):
    first: Ref[Page]
    last: Ref[Page]


@struct
class Request(Structure):
    """Something that only Python can provide."""

    previous: Pointer[U8]
    kind: int
    row: int
    key: int
    """A glyph's number, a stamp's key or a mip's key; for an offscreen, the row of its END."""


@struct
class Offscreen(Structure):
    """The request for a LAYER or SHADOW to be drawn in a pass of its own."""

    request: Request
    matrix: Matrix
    home: Matrix
    blend: int
    clip: Bounds
    shadow: Ref[Placeholder]
    content: Ref[Placeholder]


@struct
class Scope(Structure):
    """A GROUP, CLIP, MASK or MATTE."""

    row: int
    kind: int
    parent: int
    depth: int
    """1 at the top level."""
    blend: int
    opacity: float
    clip: Ref[Item]


@struct
class Saved(Structure):
    """An entry in the stack of transforms."""

    matrix: Matrix
    blend: int
    home: int


@struct
class Opened(Structure):
    """An entry in the stack of groups: what its END restores."""

    scope: int
    clip: Bounds
    hidden: int
    levels: int
    context: int
    offscreen: Ref[Offscreen]


@struct
class Card(Structure):
    """A SHADOW that is being drawn as that of its first shape, for as long as the rest lies on that shape."""

    depth: int
    """The height of the stack of groups inside it, or 0 if there is none."""
    row: int
    bounds: Bounds
    extent: Bounds
    """The share's, from before the card."""


@struct
class Series(Structure):
    """Where a share has got to in a series of rectangles that abut: see `seams`."""

    next: int
    """The row that continues the series, or `NO_ROW`."""
    counterpart: int
    """The row that has the current one's position in the next series, or `NO_ROW`."""
    left: float
    top: float
    right: float
    bottom: float
    """The current rectangle in pixels, grown under its neighbours."""


@struct
class Vertex(Structure):
    x: float
    y: float


@struct
class Point(Structure):
    """A vertex of a flattened outline, in the shape's own coordinates."""

    x: float
    y: float
    role: int


# Roles of a point. A contour that has a CLOSING point ends with it, on top of its START.
START, CORNER, SMOOTH, CLOSING = range(4)


@struct
class Queue(Structure):
    """The bands that are to be painted. The count that threads contend for has a cache line of its own."""

    before: Annotated[Pointer[U8], Inline(CACHE_LINE)]
    next: Annotated[Pointer[int], Inline(1)]
    """How many have been taken from the top, and above `FROM_BOTTOM` bits how many from the bottom."""
    after: Annotated[Pointer[U8], Inline(CACHE_LINE)]
    first: int
    end: int
    threads: int
    stopped: int


FROM_BOTTOM = 32


@struct
class Stage(Structure):
    """A routine that each finished band goes through: see `chain`."""

    routine: Pointer[U8]
    settings: Pointer[U8]


@struct
class Pass(Structure):
    """One stretch of a display list, on its way to one target."""

    routines: Pointer[Pointer[U8]]
    rows: Pointer[Row]
    numbers: Pointer[float]
    resources: Pointer[U8]
    offsets: Pointer[int]
    """Resource k is `resources[offsets[k] : offsets[k + 1]]`: glyphs, or the address of an `Outline` or `Picture`."""
    glyphs: Ref[Table]
    stamps: Ref[Table]
    """Null if all text is to be drawn from its outlines."""
    wordy: int
    """Whether the scene has so many glyphs that a stamp is likely to be used again within it."""
    first_row: int
    end_row: int
    matrix: Matrix
    home: Matrix
    blend: int
    bands: int
    tiles: int
    tracked: int
    """Whether shapes get fingerprints."""
    allowance: float
    """How many pixels the shapes' bounds may add up to."""
    scopes: Pointer[Ref[Scope]]
    """By row."""
    serial: int
    """No other plan in the process has the same."""
    refused: Pointer[int]
    """By row: `serial`, for a SHADOW that has turned out not to be a card's."""
    shares: Pointer[Pointer[U8]]
    share_count: int

    queue: Queue
    store: Pointer[U8]
    """Bands that outlive the pass, or null."""
    opaque: int
    """Whether the backdrop can be painted first, so that no alpha need be kept."""
    fade: float
    """What the stored pixels are multiplied by first."""
    band_size: int
    width: int
    height: int
    backdrop: Annotated[Pointer[float], Inline(4)]
    stages: Pointer[Stage]
    stage_count: int
    blank: int
    """Whether the shapes are left out, because the stages make the bands."""
    output: Pointer[I32]
    plain: Pointer[Ints]
    """For each tile of `output`, the one colour that it holds already. Each band starts a new vector."""
    fingerprints: Pointer[int]
    """For each band of `output`, those of its tiles and then that of the whole band; or null."""
    seed: int
    """The fingerprint of a tile with nothing in it."""
    surface: Pointer[F32]
    window: Bounds
    """The part of the pass that `surface` holds and stages work on. It starts on a tile."""


@struct
class Share(Structure):
    """One thread's part of planning."""

    job: Ref[Pass]
    first_row: int
    end_row: int
    lasting: Pointer[I32]
    lasting_count: int
    """The rows before its own whose transforms and groups are still in force."""
    bins: Pointer[Bin]
    lids: Pointer[I32]
    """For each tile, where in the arena, in cache lines, the last item is that hides all before it; or 0."""
    has_lids: int
    arena: Pointer[U8]
    arena_size: int
    used: int
    points: Pointer[Point]
    point_capacity: int
    point_count: int
    saved: Pointer[Saved]
    opened: Pointer[Opened]
    scratch: Annotated[Pointer[U8], Inline(2048)]

    index: int
    matrix: Matrix
    home: int
    """The entry of `saved` that RESET returns to."""
    blend: int
    scope: int
    depth: int
    """The height of `opened`."""
    levels: int
    """The depth of `scope`."""
    clip: Bounds
    hidden: int
    """Whether the rows here belong to an offscreen pass."""
    card: Card
    series: Series
    context: int
    """The fingerprint of the groups that are open."""

    row: Ref[Row]
    fingerprint: int
    frame: Matrix
    """From the current shape's coordinates to pixels."""
    zoom: float
    """The most that `frame` stretches a length by."""
    pen: float
    """Half the width of the current stroke, in pixels."""
    shader: int
    paint: Pointer[U8]
    opaque: int
    picture: Ref[Picture]
    strength: float
    """A factor on the current shape's opacity."""

    failure: int
    needs: int
    """The set of routines that its items use, as bits."""
    lacking: int
    """Whether it must plan again: a routine was not loaded, or a card was refused."""
    requests: Ref[Request]
    deepest: int
    mixes: int
    """Whether any row erases, or blends in a mode other than the normal one."""
    covered: float
    extent: Bounds
    padding: Annotated[Pointer[U8], Inline(64)]
    """Keeps two threads' shares off one cache line."""


@struct
class Planes(Structure):
    """A frame on its way to a video encoder. Each stride is a whole number of vectors."""

    pixels: Pointer[I32]
    width: int
    height: int
    luma: Pointer[U8]
    luma_rows: int
    luma_stride: int
    blue: Pointer[U8]
    red: Pointer[U8]
    chroma_stride: int


def tiles_in(pixels: int) -> int:
    return -(-pixels // TILE)
