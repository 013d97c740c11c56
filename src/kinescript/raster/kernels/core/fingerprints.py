"""Damage tracking: skips the tiles that the frame buffer already holds. It never changes a pixel.

A shape's *fingerprint* is a 64-bit hash of all that decides its pixels, including its place in the list. A tile's
fingerprint is the sum of those of the shapes whose bounds reach it, and a frame buffer remembers its tiles' from when
it was last painted. On a kept canvas, a tile's fingerprint is instead the serial number of the last pass that painted
on it.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, Matrix, Vertex
from kinescript.raster.abi.items import NO_SCOPE, BinPage, DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.resources import PackedPath, Texture
from kinescript.raster.abi.structs import U8, Pointer
from kinescript.raster.kernels.core.bins import among, item_at, order_of, resource_of
from kinescript.raster.kernels.core.occlusion import AFTER_ALL
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum
from kinescript.raster.kernels.dsl.pointers import as_u8, as_words, folded_product, size_of, view
from kinescript.scene import commands

# The salts are NaN bit patterns, so that no number in a command can cancel one.
FIRST_SALT, SECOND_SALT = 0x7FF3A5C96E1D42B7, 0x7FFC5B8D2946E71F
WORD = 8


@inlined
def hash_mix(digest: int, one: int, other: int) -> int:
    result: int = folded_product(one ^ FIRST_SALT, other ^ SECOND_SALT ^ digest) + digest
    return result


@native
def hash_bytes(digest: int, memory: Pointer[U8], size: int) -> int:
    """Hash some bytes into a digest."""
    words, pairs = as_words(memory), size // (2 * WORD)
    for pair in range(pairs):
        digest = hash_mix(digest, words[2 * pair], words[2 * pair + 1])
    for index in range(pairs * 2 * WORD, size):
        digest = hash_mix(digest, memory[index], size)
    return digest


@native
def hash_command(digest: int, state: BinState, command: DrawCommand) -> int:
    """Hash a command into a digest. Its numbers count by their values, not by where they are stored."""
    digest = hash_mix(digest, command.kind << 32 | command.flags, command.count << 32 | command.option)
    digest = hash_bytes(digest, as_u8(command.values), commands.VALUES * WORD)
    numbers = as_u8(state.rpass.numbers + command.start)
    return hash_bytes(digest, numbers, command.count * WORD) if command.count else digest


@native
def take_fingerprint(state: BinState, command: DrawCommand) -> None:
    """Fingerprint a shape, or a command that opens a group. A group's counts towards everything in it."""
    rpass = state.rpass
    digest = hash_mix(state.group_fingerprint, state.index, state.blend)
    digest = hash_command(hash_bytes(digest, as_u8(state.matrix), size_of(Matrix)), state, command)
    if command.flags & (commands.HAS_GRADIENT | commands.DASHED):
        for index in range(maximum(state.index - commands.MOST_MODIFIERS, 0), state.index):
            if among(rpass.commands[index].kind, commands.MODIFIERS):
                digest = hash_command(digest, state, rpass.commands[index])
    if command.kind == commands.TEXT:
        start, end = rpass.offsets[command.resource], rpass.offsets[command.resource + 1]
        digest = hash_mix(digest, rpass.text_heavy, bool(rpass.glyph_masks))
        digest = hash_bytes(digest, rpass.resources + start, end - start)
    elif command.kind == commands.PATH or command.kind == commands.CLIP_PATH:
        outline = view(PackedPath, resource_of(state, command))
        size = size_of(PackedPath) + outline.points * size_of(Vertex) + outline.verbs
        digest = hash_bytes(digest, as_u8(outline), size)
    elif command.kind == commands.IMAGE:
        digest = hash_mix(digest, view(Texture, resource_of(state, command)).key, 0)
    state.fingerprint = digest


@native
def fingerprint_sides(state: BinState, item: DrawItem, top: float, bottom: float, sides: int) -> None:
    """Refine the fingerprint of the axis-aligned box just submitted, in the bands between `top` and `bottom`.

    All its rows there are alike, and `sides` is their hash. Leaving its top and bottom out means that a growing bar is
    repainted only at its end.
    """
    if state.shader:
        return
    fingerprint = hash_mix(hash_mix(state.group_fingerprint, state.index, state.blend), sides, item.cover)
    fingerprint = hash_bytes(
        fingerprint, as_u8(state.command.values + commands.RED), (commands.VALUES - commands.RED) * WORD
    )
    first, end = item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT
    for band in range(int(clamp(top / TILE + 1, first, end)), int(clamp(bottom / TILE, first, end))):
        page = state.bins[band].last
        if page and page.items[page.count - 1] >> 1 == order_of(state, item):  # An invisible item is in no bin.
            page.fingerprints[page.count - 1] = fingerprint


@inlined
def add_up_items(band: Band) -> int:
    """Fill in `band.steps`, and return the sum of the band's fingerprints. On a kept canvas each item counts as 1."""
    rpass, steps, whole = band.rpass, band.steps, 0
    for tile in range(rpass.tiles + 1):
        steps[tile] = 0
    for number in range(rpass.state_count):
        state = view(BinState, rpass.states[number])
        page = state.bins[band.index].first
        while page:
            band.listed += page.count
            for position in range(page.count):
                item = item_at(state, page.items[position])
                fingerprint = 1 if rpass.retained else page.fingerprints[position]
                bounds = item.bounds
                first, end = bounds.left >> TILE_SHIFT, (bounds.right + TILE - 1) >> TILE_SHIFT
                if item.scope != NO_SCOPE:  # Opening a group can change the rounding anywhere in the band.
                    first, end = 0, rpass.tiles
                elif bounds.top >= band.top + TILE or bounds.bottom <= band.top:  # Python shrinks a placeholder.
                    continue
                steps[first] += fingerprint
                steps[end] -= fingerprint
                whole += fingerprint
                if rpass.retained and end - first == rpass.tiles:
                    return whole
            page = view(BinPage, page.next)
    return whole


@native
def record_retained_damage(band: Band) -> None:
    """Set the fingerprints of a retained band's tiles to what they will be once it is painted."""
    rpass, count = band.rpass, 0
    if add_up_items(band):
        stored = retained_fingerprints(band)
        stored[rpass.tiles] = rpass.serial
        for tile in range(rpass.tiles):
            count += band.steps[tile]
            stored[tile] = rpass.serial if count else stored[tile]


@inlined
def retained_fingerprints(band: Band) -> Pointer[int]:
    rpass = band.rpass
    fingerprints: Pointer[int] = as_words(rpass.retained + (band.index + 1) * rpass.band_size) + -(rpass.tiles + 1)
    return fingerprints


@native
def find_unchanged(band: Band) -> bool:
    """Mark each tile that the frame buffer already holds, and return whether that is the whole band."""
    rpass, steps, stored, unchanged = band.rpass, band.steps, retained_fingerprints(band), band.unchanged
    tiles, seed, held = rpass.tiles, rpass.seed, rpass.fingerprints + band.index * (rpass.tiles + 1)
    whole = seed + (stored[tiles] if rpass.retained else add_up_items(band))
    if held[tiles] == whole:
        return True
    held[tiles], fingerprint = whole, seed
    for tile in range(tiles):
        fingerprint = seed + stored[tile] if rpass.retained else fingerprint + steps[tile]
        held[tile], unchanged[tile] = fingerprint, AFTER_ALL if held[tile] == fingerprint else 0
    return False
