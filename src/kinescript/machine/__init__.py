"""The computer that we run on. Nothing here knows about scripts or pictures.

- `llvm` optimises IR and loads machine code, for both the rasteriser and the JIT.
- `cache` keeps machine code on disk between runs.
- `kernel` compiles ordinary Numba functions over NumPy arrays.
- `threads` runs work on all cores.
"""
