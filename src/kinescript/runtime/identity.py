"""Identities, by which one run finds the states and animations that the last one left.

An identity is a 62-bit hash of a *site* in the source, and of the calls and loop passes that led to it. Each call and
pass has a *scope*. A site's identity is its scope plus its key, a loop pass adds its index to that, and `scope_of`
turns an identity into the scope inside it. All of these sums fit in 64 bits.
"""

from functools import lru_cache
from hashlib import blake2b

MASK = 2**62 - 1
KEY_MASK = 2**61 - 1
MULTIPLIER = 0x1E3779B97F4A7C15  # The golden ratio's bits, which keep small multiples far apart.
ROOT = 1


def scope_of(identity: int) -> int:
    return (identity * MULTIPLIER) & MASK


@lru_cache(maxsize=4096)
def hash_text(text: str) -> int:
    """Return a 61-bit hash that, unlike Python's, is the same in every process."""
    return int.from_bytes(blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()) >> 3


def scramble(bits: int) -> int:
    """Mix 62 bits so that each depends on all the others, with the finaliser of SplitMix64."""
    bits = ((bits ^ (bits >> 30)) * 0x3F58476D1CE4E5B9) & MASK
    bits = ((bits ^ (bits >> 27)) * 0x14D049BB133111EB) & MASK
    return bits ^ (bits >> 31)
