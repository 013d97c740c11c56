"""A trial encode, which decides whether x264's CABAC and B-frames are worth their time.

They halve the size of a calm animation. With thousands of independently moving things they save next to nothing, and
take half of the encoder's time. The trial encodes four patches of the first frames, with and without them.
"""

from collections.abc import Sequence
from fractions import Fraction

import av
import numpy as np

from kinescript.export.formats.yuv import samples

FAST_CODING = "cabac=0:bframes=0:weightp=0:chroma-me=0"
TRIAL_FRAMES = 8
MIN_PIXELS = 30 * 1280 * 720
"""An export with fewer pixels than this, over all its frames, is too short to repay a trial."""
GRID = 7
"""A frame is divided into this many cells along each side, and the patches are those at `CELLS` along both."""
CELLS = (2, 4)
BLOCK = 16
MIN_BITS_PER_PIXEL = 0.5
"""Below this rate there is less time to save, and later frames often grow more than the first ones do."""
MAX_GROWTH = 1.25


def with_fast_coding(options: dict[str, str]) -> dict[str, str]:
    return options | {"x264-params": f"{options['x264-params']}:{FAST_CODING}"}


def suits_fast_coding(opening: Sequence[av.VideoFrame], options: dict[str, str], fps: Fraction) -> bool:
    """Return whether these frames have a high bit rate, which `with_fast_coding` hardly raises."""
    if len(opening) < TRIAL_FRAMES or min(opening[0].width, opening[0].height) < GRID * BLOCK:
        return False
    patches = [_patches(picture) for picture in opening]
    fast = _bits_per_pixel(patches, with_fast_coding(options), fps)
    return MIN_BITS_PER_PIXEL < fast < MAX_GROWTH * _bits_per_pixel(patches, options, fps)


def _patches(picture: av.VideoFrame) -> av.VideoFrame:
    """Return a picture's four patches, tiled into one small picture."""
    width, height = (side // GRID // BLOCK * BLOCK for side in (picture.width, picture.height))
    result = av.VideoFrame(len(CELLS) * width, len(CELLS) * height, "yuv420p")
    for source, target in zip(picture.planes, result.planes, strict=True):
        wide, tall = target.width // len(CELLS), target.height // len(CELLS)
        lefts, tops = ([side * place // GRID for place in CELLS] for side in (source.width, source.height))
        plane = samples(source)
        samples(target)[:] = np.block([[plane[y : y + tall, x : x + wide] for x in lefts] for y in tops])
    return result


def _bits_per_pixel(pictures: Sequence[av.VideoFrame], options: dict[str, str], fps: Fraction) -> float:
    """Encode the pictures, and return the bit rate of all but the first, which is a key frame."""
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt = pictures[0].width, pictures[0].height, "yuv420p"
    codec.options, codec.framerate, codec.time_base, codec.thread_count = dict(options), fps, 1 / fps, 1
    packets = []
    for index, picture in enumerate(pictures):
        picture.pts = index
        packets += codec.encode(picture)
    packets += codec.encode(None)
    return 8 * sum(packet.size for packet in packets[1:]) / ((len(pictures) - 1) * codec.width * codec.height)
