"""Spares the tiles that the frame buffer holds already. No pixel changes for it.

A shape's *fingerprint* is a 64-bit hash of all that decides its pixels, its place in the list included. A tile's is the
sum of those of the shapes whose bounds reach it. The buffer remembers its tiles' fingerprints from when it was painted.
A kept canvas has its own: each is the serial number of the last pass that painted on the tile.
"""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, greater
from kinescript.raster.kernels.lids import AFTER_ALL
from kinescript.raster.kernels.memory import as_u8, as_words, folded_product, size_of, view
from kinescript.raster.kernels.planning import item_at, order_of, resource_of
from kinescript.raster.layout import NO_SCOPE, TILE, TILE_SHIFT, Item, Matrix, Page, Row, Share, Vertex
from kinescript.raster.resource_layout import Outline, Picture
from kinescript.raster.structs import U8, Pointer
from kinescript.scene import rows

# Any bits will do that no real number has.
FIRST_SALT, SECOND_SALT = 0x7FF3A5C96E1D42B7, 0x7FFC5B8D2946E71F
WORD = 8


@inlined
def mixed(digest: int, one: int, other: int) -> int:
    result: int = folded_product(one ^ FIRST_SALT, other ^ SECOND_SALT ^ digest) + digest
    return result


@native
def absorb(digest: int, memory: Pointer[U8], size: int) -> int:
    """Hash some bytes into a digest."""
    words, pairs = as_words(memory), size // (2 * WORD)
    for pair in range(pairs):
        digest = mixed(digest, words[2 * pair], words[2 * pair + 1])
    for index in range(pairs * 2 * WORD, size):
        digest = mixed(digest, memory[index], size)
    return digest


@native
def absorb_row(digest: int, share: Share, row: Row) -> int:
    """Where its numbers and its resource are stored does not count, only what they are."""
    digest = mixed(digest, row.kind << 32 | row.flags, row.count << 32 | row.option)
    digest = absorb(digest, as_u8(row.values), rows.VALUES * WORD)
    return absorb(digest, as_u8(share.job.numbers + row.start), row.count * WORD) if row.count else digest


@native
def take_fingerprint(share: Share, row: Row) -> None:
    """Of a shape, or of the row that opens a group, which then counts towards all that is in the group."""
    job = share.job
    digest = mixed(share.context, share.index, share.blend)
    digest = absorb_row(absorb(digest, as_u8(share.matrix), size_of(Matrix)), share, row)
    if row.flags & (rows.HAS_GRADIENT | rows.DASHED):
        for index in range(greater(share.index - 2, 0), share.index):
            if rows.LINEAR_GRADIENT <= job.rows[index].kind <= rows.DASH:
                digest = absorb_row(digest, share, job.rows[index])
    if row.kind == rows.TEXT:
        start, end = job.offsets[row.resource], job.offsets[row.resource + 1]
        digest = absorb(mixed(digest, job.wordy, bool(job.stamps)), job.resources + start, end - start)
    elif row.kind == rows.PATH:
        outline = view(Outline, resource_of(share, row))
        digest = absorb(digest, as_u8(outline), size_of(Outline) + outline.points * size_of(Vertex) + outline.verbs)
    elif row.kind == rows.IMAGE:
        digest = mixed(digest, view(Picture, resource_of(share, row)).key, 0)
    share.fingerprint = digest


@native
def note_sides(share: Share, item: Item, top: float, bottom: float, sides: int) -> None:
    """For a tracked, upright box just submitted, whose rows are all alike between these heights, as `sides` sums up.

    There its fingerprint leaves out its top and bottom, so a bar that grows is painted only at its end.
    """
    if share.shader:
        return
    fingerprint = mixed(mixed(share.context, share.index, share.blend), sides, item.cover)
    fingerprint = absorb(fingerprint, as_u8(share.row.values + rows.RED), (rows.VALUES - rows.RED) * WORD)
    first, end = item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT
    for band in range(int(clamp(top / TILE + 1, first, end)), int(clamp(bottom / TILE, first, end))):
        page = share.bins[band].last
        if page and page.items[page.count - 1] >> 1 == order_of(share, item):  # An invisible one is not listed.
            page.fingerprints[page.count - 1] = fingerprint


@inlined
def add_up_items(band: Band) -> int:
    """Fill in `steps`, and give the sum for the whole band. On a kept canvas each item counts as 1."""
    job, steps, whole = band.job, band.steps, 0
    for tile in range(job.tiles + 1):
        steps[tile] = 0
    for number in range(job.share_count):
        share = view(Share, job.shares[number])
        page = share.bins[band.index].first
        while page:
            band.listed += page.count
            for position in range(page.count):
                item, fingerprint = (
                    item_at(share, page.items[position]),
                    1 if job.store else page.fingerprints[position],
                )
                bounds = item.bounds
                first, end = bounds.left >> TILE_SHIFT, (bounds.right + TILE - 1) >> TILE_SHIFT
                if item.scope != NO_SCOPE:  # It opens its groups, which can change the rounding anywhere in the band.
                    first, end = 0, job.tiles
                elif bounds.top >= band.top + TILE or bounds.bottom <= band.top:  # Python narrows a placeholder's.
                    continue
                steps[first] += fingerprint
                steps[end] -= fingerprint
                whole += fingerprint
                if job.store and end - first == job.tiles:
                    return whole
            page = view(Page, page.next)
    return whole


@native
def note_kept_changes(band: Band) -> None:
    """Bring a kept band's fingerprints up to date, as they will be once it is painted."""
    job, count = band.job, 0
    if add_up_items(band):
        stored = stored_fingerprints(band)
        stored[job.tiles] = job.serial
        for tile in range(job.tiles):
            count += band.steps[tile]
            stored[tile] = job.serial if count else stored[tile]


@inlined
def stored_fingerprints(band: Band) -> Pointer[int]:
    job = band.job
    fingerprints: Pointer[int] = as_words(job.store + (band.index + 1) * job.band_size) + -(job.tiles + 1)
    return fingerprints


@native
def find_unchanged(band: Band) -> bool:
    """Put a lid on each tile that is as the buffer has it. Tells whether the whole band is."""
    job, steps, stored, unchanged = band.job, band.steps, stored_fingerprints(band), band.unchanged
    tiles, seed, held = job.tiles, job.seed, job.fingerprints + band.index * (job.tiles + 1)
    whole = seed + (stored[tiles] if job.store else add_up_items(band))
    if held[tiles] == whole:
        return True
    held[tiles], fingerprint = whole, seed
    for tile in range(tiles):
        fingerprint = seed + stored[tile] if job.store else fingerprint + steps[tile]
        held[tile], unchanged[tile] = fingerprint, AFTER_ALL if held[tile] == fingerprint else 0
    return False
