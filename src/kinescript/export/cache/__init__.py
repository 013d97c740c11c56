"""The cache of encoded chunks, which lets a re-export draw and encode only what looks different.

A video is cut into chunks at its scenes, and each chunk is keyed by what its frames would draw, never by the script's
text or a file's time. `digests` hashes display lists, `store` keeps the segments on disk, and `lookup` finds a chunk
there at the least cost. A chunk is encoded alone whether or not the cache is on, so the cache changes no frame.
"""
