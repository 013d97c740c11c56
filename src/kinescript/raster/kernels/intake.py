"""How a thread gets its bands, and their items into its cache.

A word that another core has written takes as long to read as a small shape takes to paint, or ten times that between
chiplets. So bands are taken several at a time, and lists are asked for well before they are read.
"""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import greater, lesser
from kinescript.raster.kernels.memory import as_u8, offset_from, prefetch, take_tickets, view
from kinescript.raster.kernels.planning import item_at
from kinescript.raster.layout import FROM_BOTTOM, TILE, Page, Share
from kinescript.raster.structs import CACHE_LINE

HELPINGS = 4
"""A thread takes one part in this many of its fair share of what is left."""


@inlined
def take_band(band: Band) -> bool:
    """Move on to another band, if there is one."""
    queue = band.job.queue
    if band.reserved:
        band.reserved -= 1
        band.index += -1 if band.upward else 1
    else:
        wanted = greater(band.untaken // (HELPINGS * queue.threads), 1)
        taken = take_tickets(queue.next, wanted << (FROM_BOTTOM * band.upward))
        first, end = queue.first + (taken & ((1 << FROM_BOTTOM) - 1)), queue.end - (taken >> FROM_BOTTOM)
        if first >= end:
            return False
        band.index = end - 1 if band.upward else first
        band.reserved, band.untaken = lesser(wanted, end - first) - 1, end - first - wanted
    band.top = band.index * TILE
    return not queue.stopped


@inlined
def fetch_item(share: Share, entry: int) -> None:
    item = as_u8(item_at(share, entry))
    prefetch(item)
    prefetch(item + (entry & 1) * CACHE_LINE)


@inlined
def fetch_page(page: Page) -> None:
    for line in range(0, offset_from(page, page.fingerprints), CACHE_LINE):
        prefetch(as_u8(page) + line)


@native
def fetch_lists(band: Band) -> None:
    """Ask for the first items of this band, and for the first pages of the one that is likely to be next."""
    job, following = band.job, band.index + (-1 if band.upward else 1)
    for number in range(job.share_count):
        share = view(Share, job.shares[number])
        page = share.bins[band.index].first
        if page:
            fetch_page(view(Page, page.next))
            for position in range(page.count):
                fetch_item(share, page.items[position])
        if 0 <= following < job.bands:
            fetch_page(share.bins[following].first)
