"""The memory layouts and constants that Python and the kernels share. Nothing here imports Numba."""
