"""The small language that kernels are written in: typed Python with raw pointers and SIMD vectors, and no heap."""
