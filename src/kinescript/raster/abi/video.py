"""The argument of the kernels in `kernels.video`."""

from kinescript.raster.abi.structs import I32, U8, Pointer, Struct


class YuvPlanes(Struct):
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
