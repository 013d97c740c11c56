"""A tiled SIMD rasteriser, from a display list to pixels. `renderer.Renderer` is its entry point.

A frame takes two passes, each on all cores. The coarse pass turns commands into draw items and bins them by band, a
strip of 16 pixel rows. The fine pass paints one band at a time, in floats, and converts it to bytes.

The modules here and in `effects` are ordinary Python: they own memory and decide what to run. All work on pixels is in
`kernels`, which is compiled to machine code. `abi` declares the structs that the two sides share. docs/rendering.md has
the design and a glossary.
"""
