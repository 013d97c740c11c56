"""Video files, animated pictures and image sequences, as frames that are decoded only when they are painted.

`sources` is the entry point. It holds `footage`: a file's size and the times of its frames, which `probe` reads.
Painting a frame asks a `reader`, which runs one of the `decoders` on a thread of its own, and has `convert` turn the
frames into sRGB.
"""
