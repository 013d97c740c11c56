"""Reads exports back as a player would, and makes sound files to put into them."""

import wave

import av
import numpy as np
from PIL import Image, ImageSequence

MOVING = """
canvas { width: 96, height: 48, fps: 30, duration: 1 }
draw::rect(x: 4 + $FRAME_INDEX % 70, y: 8, width: 16, height: 16, color: "#d02030")
"""


def video_frames(path, form="rgb24"):
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        if path.suffix != ".webm":
            return [frame.to_ndarray(format=form) for frame in file.decode(stream)]
        decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own VP9 decoder drops the alpha channel.
        return [frame.to_ndarray(format=form) for packet in file.demux(stream) for frame in decoder.decode(packet)]


def image_frames(path):
    """Each frame's RGBA pixels, and each frame's delay in milliseconds."""
    with Image.open(path) as file:
        pairs = [
            (np.array(frame.convert("RGBA")), frame.info.get("duration")) for frame in ImageSequence.Iterator(file)
        ]
    return [pixels for pixels, _ in pairs], [delay for _, delay in pairs]


def frames_of(path):
    """The RGBA frames of any format, as ints."""
    frames = image_frames(path)[0] if path.suffix in (".gif", ".webp", ".png") else video_frames(path, "rgba")
    return np.array(frames, int)


def played(sketch, frames, **options):
    player = sketch.play(**options)
    return np.array([player.seek(k).pixels for k in frames], int)


def write_wav(path, samples, rate):
    """Mono samples, or an array of (channels, samples)."""
    samples = np.atleast_2d(samples)
    with wave.open(str(path), "wb") as file:
        file.setparams((len(samples), 2, rate, 0, "NONE", ""))
        file.writeframes((samples.T * 32767).astype("<i2").tobytes())
    return path


def beep(start, duration, rate):
    """Silence, then a tone from `start` to the end."""
    t = np.arange(round(duration * rate)) / rate
    return 0.5 * np.sin(2 * np.pi * 1500 * (t - start)) * (t >= start)


def sound_of(path):
    """The (channels, samples) of a video's sound at 48 kHz, and the time of the first."""
    with av.open(str(path)) as file:
        frames = list(file.decode(audio=0))
        start = frames[0].time
        resampler = av.AudioResampler("fltp", "stereo", 48000)
        return np.hstack([each.to_ndarray() for frame in frames for each in resampler.resample(frame)]), start


def first_sound(path):
    samples, start = sound_of(path)
    return start + np.flatnonzero(abs(samples[0]) > 0.15)[0] / 48000


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())
