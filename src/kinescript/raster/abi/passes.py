"""The description of one render pass, which all threads read in both its coarse and its fine half."""

from typing import Annotated

from kinescript.raster.abi.geometry import Matrix, PixelBounds
from kinescript.raster.abi.items import GroupScope
from kinescript.raster.abi.resources import HashTable
from kinescript.raster.abi.structs import CACHE_LINE, F32, I32, U8, Inline, Ints, Pointer, Ref, Struct
from kinescript.scene.commands import VALUES

NOT_FLAT = 0x00010203
"""Marks a tile in `RenderPass.flat_colors` that is not flat. No real pixel has a colour but no alpha, as this does."""


class DrawCommand(Struct):
    """One command of the display list, laid out as `scene.commands.COMMAND`."""

    identity: int
    kind: I32
    flags: I32
    start: I32
    count: I32
    resource: I32
    option: I32
    values: Annotated[Pointer[float], Inline(VALUES)]


class RectSeries(Struct):
    """How far a thread has got in a series of rectangles that abut: see `kernels.shapes.seams`."""

    next: int
    """The index of the command that continues the series, or `NO_COMMAND`."""
    counterpart: int
    """The index of the command that has the current one's position in the next series, or `NO_COMMAND`."""
    left: float
    top: float
    right: float
    bottom: float
    """The current rectangle in pixels, grown under its neighbours."""


class BandQueue(Struct):
    """The bands that remain to be painted. The counter that threads contend for has a cache line of its own."""

    before: Annotated[Pointer[U8], Inline(CACHE_LINE)]
    next: Annotated[Pointer[int], Inline(1)]
    """The low bits count the bands claimed from the top, and those from `FROM_BOTTOM` up count from the bottom."""
    after: Annotated[Pointer[U8], Inline(CACHE_LINE)]
    first: int
    end: int
    threads: int
    stopped: int


FROM_BOTTOM = 32


class FilterStage(Struct):
    """A routine that each finished band goes through, and its second argument: see `raster.chain`."""

    routine: Pointer[U8]
    settings: Pointer[U8]


class RenderPass(Struct):
    """A range of a display list's commands, and the target that they are drawn to."""

    routines: Pointer[Pointer[U8]]
    commands: Pointer[DrawCommand]
    numbers: Pointer[float]
    resources: Pointer[U8]
    offsets: Pointer[int]
    """Resource k is `resources[offsets[k] : offsets[k + 1]]`: glyphs, or a `PackedPath`'s or `Texture`'s address."""
    glyphs: Ref[HashTable]
    glyph_masks: Ref[HashTable]
    """The cache of glyph masks, or null if all text is to be drawn from outlines."""
    text_heavy: int
    """Whether the scene has so many glyphs that a glyph mask is likely to be used again within it."""
    first_command: int
    end_command: int
    matrix: Matrix
    base: Matrix
    """The transform that RESET returns to at first."""
    blend: int
    bands: int
    tiles: int
    tracked: int
    """Whether shapes get fingerprints, so that unchanged tiles can be skipped."""
    allowance: float
    """The most pixels that the shapes' bounds may add up to."""
    scopes: Pointer[Ref[GroupScope]]
    """For each command that opens a group, its scope."""
    serial: int
    """A number that no other pass in the process has."""
    refused: Pointer[int]
    """For each command, `serial` if it is a SHADOW that has turned out not to be a box shadow."""
    states: Pointer[Pointer[U8]]
    """The `BinState` of each thread of the coarse pass, in drawing order."""
    state_count: int

    queue: BandQueue
    retained: Pointer[U8]
    """The retained bands to paint on, which outlive the pass; or null."""
    opaque: int
    """Whether the backdrop is painted first, so that the bands need no alpha."""
    band_size: int
    width: int
    height: int
    backdrop: Annotated[Pointer[float], Inline(4)]
    stages: Pointer[FilterStage]
    stage_count: int
    skips_shapes: int
    """Whether the stages fill the bands themselves, so that no shape is painted."""
    output: Pointer[I32]
    flat_colors: Pointer[Ints]
    """For each tile of `output`, the flat colour that it already holds. Each band starts a new vector."""
    fingerprints: Pointer[int]
    """For each band of `output`, the fingerprint of each tile and then that of the whole band; or null."""
    seed: int
    """The fingerprint of an empty tile."""
    planar: Pointer[F32]
    """Four planes of floats to write to when there is no `output`; or null."""
    window: PixelBounds
    """The part of the pass that `planar` holds and that stages work on. It starts on a tile."""
