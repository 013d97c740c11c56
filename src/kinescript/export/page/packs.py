"""A pack is a set of files, gzipped, as a script that a page can hold inline or load from beside it.

Only a script can be loaded both from disk and from another host, and a host that compresses it undoes the cost of
base64. It leaves its content on its own element, where `page/player/packs.ts` finds it.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple


class Pack(NamedTuple):
    label: str
    script: bytes

    @property
    def name(self) -> str:
        """Its file's name, which changes with its content, so that it can be cached for ever."""
        return f"{self.label}-{blake2b(self.script, digest_size=6).hexdigest()}.js"


def pack_script(files: Mapping[str, bytes], **more: Any) -> bytes:
    """Pack files, given by their paths in the page's file system."""
    data = b64encode(gzip.compress(b"".join(files.values()), mtime=0)).decode()
    content = {"sizes": [[path, len(file)] for path, file in files.items()], **more, "data": data}
    text = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")  # No text can then end the script.
    return f"document.currentScript.pack={text}".encode()
