"""Video files, animated pictures and image sequences, as frames that are decoded only when they are painted.

`footage` is what a script holds: a file's size and the times of its frames, which `probe` reads. Painting a frame asks
a `reader`, which runs one of the `decoders` on a thread of its own, and has `convert` turn its frames into sRGB.
"""
