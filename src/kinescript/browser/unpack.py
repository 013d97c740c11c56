"""Installs the packages that `bytecode` has compressed. This is the first Python that a page runs."""

import gc
import marshal
import os
import sys

from compression import zstd  # type: ignore[import-not-found]

ARCHIVE = "/tmp/site-packages.zst"

gc.disable()  # Starting makes many objects and little garbage. `player.serve` turns it on again.
with open(ARCHIVE, "rb") as archive:
    files = marshal.loads(zstd.decompress(archive.read()))
os.remove(ARCHIVE)
os.chdir(next(folder for folder in sys.path if folder.endswith("site-packages")))
for folder in {os.path.dirname(name) or "." for name in files}:
    os.makedirs(folder, exist_ok=True)
while files:
    name, content = files.popitem()
    with open(name, "wb") as file:
        file.write(content)
os.chdir("/")
