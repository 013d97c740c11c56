"""The table of routines: the separately compiled kernels that call one another by number."""

from enum import IntEnum


class RoutineId(IntEnum):
    """Each member gives the module in `kernels` that has a function of its name, in lower case.

    Members are numbered in order. Sets of them are bits of one word, so there can be at most 63.
    """

    module: str | None

    def __new__(cls, module: str | None) -> "RoutineId":
        number = len(cls.__members__)
        member = int.__new__(cls, number)
        member._value_, member.module = number, module
        return member

    BIN_COMMANDS = "coarse.walk"
    PAINT_BANDS = "fine.bands"
    COVER_DISC = "shapes.discs"
    BIN_ELLIPSE = "shapes.ellipses"
    COVER_ELLIPSE = "shapes.ellipses"
    BIN_BOX = "shapes.boxes"
    COVER_BOX = "shapes.boxes"
    COVER_THIN_RECT = "shapes.thin_rects"
    CLOSE_SEAMS = "shapes.seams"
    BIN_OUTLINE = "paths.flatten"
    TRIM_AND_DASH = "paths.trim_dash"
    BIN_FILL = "paths.fills"
    COVER_FILL = "paths.fills"
    SUPERSAMPLE_FILL = "paths.supersampling"
    BIN_STROKE = "paths.strokes"
    COVER_STROKE = "paths.stroke_coverage"
    SWEEP_STROKE = "paths.stroke_to_fill"
    BIN_TEXT = "paths.text"
    COVER_GLYPH_MASKS = "paths.text"
    PREPARE_GRADIENT = "shaders.gradients"
    SHADE_GRADIENT = "shaders.gradients"
    SHADE_GENERAL_GRADIENT = "shaders.gradients"
    BIN_IMAGE = "shaders.images"
    SHADE_IMAGE = "shaders.images"
    BIN_SCOPE = "coarse.groups"
    BIN_CLIP_PATH = "coarse.clip_paths"
    SWITCH_SCOPE = "fine.groups"
    BIN_BOX_SHADOW = "shapes.box_shadows"
    COVER_BOX_SHADOW = "shapes.box_shadows"
    BIN_ARC = "shapes.arcs"
    COVER_ARC = "shapes.arcs"
    BIN_FACET = "shapes.facets"
    COVER_FACET = "shapes.facets"
    SHADE_SURFACE = "filters.surfaces"
    SHADE_BLUR = "filters.downsampled_blur"
    SHADE_RETAINED = "fine.planar"
    WRITE_PLANAR = "fine.planar"
    PACK_PLANAR = "fine.planar"
    RUN_JOB = "pool"
    RUN_WORKER = "pool"

    # These shapes are so common that the fine pass's own loop covers them, so there is nothing to load.
    COVER_DOT = None
    COVER_RECT = None
