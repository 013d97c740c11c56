"""Finds out whether a piece is so restless that x264's thrift is wasted on it.

Arithmetic coding and B-frames make a calm piece half the size. With thousands of things each going its own way they
save next to nothing, and take half of the encoder's time. A trial on patches of the first frames tells which it is.
"""

from collections.abc import Sequence
from fractions import Fraction

import av
import numpy as np

from kinescript.export.yuv import samples

NO_THRIFT = "cabac=0:bframes=0:weightp=0:chroma-me=0"
TRIAL_FRAMES = 8
LEAST_PIXELS = 30 * 1280 * 720
"""In a whole clip. Less is encoded before a trial has paid for itself."""
PATCHES_A_SIDE = 7
"""A patch is this part of the frame, and the trial takes the third and the fifth along each side."""
PLACES = (2, 4)
BLOCK = 16
BUSY = 0.5
"""Bits a pixel. Below this there is less time to save, and the rest of a piece often grows more than its opening."""
MOST_GROWTH = 1.25


def without_thrift(options: dict[str, str]) -> dict[str, str]:
    return options | {"x264-params": f"{options['x264-params']}:{NO_THRIFT}"}


def is_restless(opening: Sequence[av.VideoFrame], options: dict[str, str], fps: Fraction) -> bool:
    """Whether these frames are busy, and hardly any larger `without_thrift`."""
    if len(opening) < TRIAL_FRAMES or min(opening[0].width, opening[0].height) < PATCHES_A_SIDE * BLOCK:
        return False
    patches = [_patches(picture) for picture in opening]
    hasty = _bits_a_pixel(patches, without_thrift(options), fps)
    return BUSY < hasty < MOST_GROWTH * _bits_a_pixel(patches, options, fps)


def _patches(picture: av.VideoFrame) -> av.VideoFrame:
    width, height = (side // PATCHES_A_SIDE // BLOCK * BLOCK for side in (picture.width, picture.height))
    result = av.VideoFrame(len(PLACES) * width, len(PLACES) * height, "yuv420p")
    for source, target in zip(picture.planes, result.planes, strict=True):
        wide, tall = target.width // len(PLACES), target.height // len(PLACES)
        lefts, tops = ([side * place // PATCHES_A_SIDE for place in PLACES] for side in (source.width, source.height))
        plane = samples(source)
        samples(target)[:] = np.block([[plane[y : y + tall, x : x + wide] for x in lefts] for y in tops])
    return result


def _bits_a_pixel(pictures: Sequence[av.VideoFrame], options: dict[str, str], fps: Fraction) -> float:
    """In all but the first, which has nothing to be predicted from."""
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt = pictures[0].width, pictures[0].height, "yuv420p"
    codec.options, codec.framerate, codec.time_base, codec.thread_count = dict(options), fps, 1 / fps, 1
    packets = []
    for index, picture in enumerate(pictures):
        picture.pts = index
        packets += codec.encode(picture)
    packets += codec.encode(None)
    return 8 * sum(packet.size for packet in packets[1:]) / ((len(pictures) - 1) * codec.width * codec.height)
