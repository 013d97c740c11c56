"""Shares the bands out among threads, and prefetches their items.

A word that another core has written takes as long to read as a small shape takes to paint, or ten times that between
chiplets. So bands are claimed several at a time, and bins are prefetched well before they are read.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import BinPage
from kinescript.raster.abi.passes import FROM_BOTTOM
from kinescript.raster.abi.structs import CACHE_LINE
from kinescript.raster.kernels.core.bins import item_at
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import maximum, minimum
from kinescript.raster.kernels.dsl.pointers import as_u8, fetch_add, offset_from, prefetch, view

CHUNKS_PER_THREAD = 4
"""A thread claims its fair share of the remaining bands, divided by this."""


@inlined
def take_band(band: Band) -> bool:
    """Move on to another band. Returns False if none is left."""
    queue = band.rpass.queue
    if band.reserved:
        band.reserved -= 1
        band.index += -1 if band.upward else 1
    else:
        wanted = maximum(band.untaken // (CHUNKS_PER_THREAD * queue.threads), 1)
        taken = fetch_add(queue.next, wanted << (FROM_BOTTOM * band.upward))
        first, end = queue.first + (taken & ((1 << FROM_BOTTOM) - 1)), queue.end - (taken >> FROM_BOTTOM)
        if first >= end:
            return False
        band.index = end - 1 if band.upward else first
        band.reserved, band.untaken = minimum(wanted, end - first) - 1, end - first - wanted
    band.top = band.index * TILE
    return not queue.stopped


@inlined
def prefetch_item(state: BinState, entry: int) -> None:
    item = as_u8(item_at(state, entry))
    prefetch(item)
    prefetch(item + (entry & 1) * CACHE_LINE)


@inlined
def prefetch_page(page: BinPage) -> None:
    for line in range(0, offset_from(page, page.fingerprints), CACHE_LINE):
        prefetch(as_u8(page) + line)


@native
def prefetch_bins(band: Band) -> None:
    """Prefetch this band's first items, and the first pages of the band that is likely to be next."""
    rpass, following = band.rpass, band.index + (-1 if band.upward else 1)
    for number in range(rpass.state_count):
        state = view(BinState, rpass.states[number])
        page = state.bins[band.index].first
        if page:
            prefetch_page(view(BinPage, page.next))
            for position in range(page.count):
                prefetch_item(state, page.items[position])
        if 0 <= following < rpass.bands:
            prefetch_page(state.bins[following].first)
