"""Modules that take the place of others in a page. Each has those names of its original that the runtime uses.

They reach the browser through `shell`, a module that `page/player/worker/main.ts` provides.
"""

STAND_INS = {
    "kinescript.raster.object_files": "routines",
    "kinescript.jit.llvm.engine": "regions",
    "kinescript.media.images.decode": "images",
    "kinescript.media.images.resample": "resample",
    "kinescript.media.video.reader": "video",
    "unicode_segmentation_rs": "segmentation",
}
