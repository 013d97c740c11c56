"""The rasteriser's inner loops. They are imported only to be compiled, never to be run: see `raster.routines`.

Each package uses only those listed before it: `dsl`, `core`, `shapes`, `paths` and `shaders`, then the two passes,
`coarse` and `fine`, then `filters`. Throughout, `state` is a thread's `BinState` in the coarse pass, `band` is its
`Band` in the fine pass, and `rpass` is the `RenderPass` that both belong to.

Kernels check no bounds, so every position goes through `clamp` before it becomes an index.
"""
