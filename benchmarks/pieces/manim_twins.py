"""square.kine and dots.kine for Manim Community. commands.py passes DURATION, COUNT and FONT in the environment."""

import colorsys
import os

import numpy as np
from manim import Dot, ManimColor, Scene, Square, Text, ValueTracker, VGroup, config, register_font

config.background_color = "#14161f"
PIXEL = config.frame_width / 1920


def place(x, y):
    """Manim's coordinates for pixels from the top left."""
    return PIXEL * np.stack([x - 960, 540 - y, np.zeros_like(x)], axis=-1)


def scrambled(h):
    h = (h ^ h >> 16) * np.uint32(0x7FEB352D)
    h = (h ^ h >> 15) * np.uint32(0x846CA68B)
    return h ^ h >> 16


def random(seed, count):
    """`math::random(seed, i)` for each `i`."""
    return (scrambled(np.arange(count, dtype=np.uint32) ^ scrambled(np.uint32([seed]))) >> 8) / 2**24


class Timed(Scene):
    def drive(self, mobject, move):
        """One updater and no animation, so that nothing is copied or interpolated."""
        clock = ValueTracker()
        mobject.add_updater(lambda _, dt: move(clock.increment_value(dt).get_value()))
        self.add(mobject)
        self.wait(float(os.environ["DURATION"]))


class MovingSquare(Timed):
    def construct(self):
        with register_font(os.environ["FONT"]):
            title = Text("Kinescript", font="Inter", font_size=96)
        self.add(title.scale_to_fit_width(447.6 * PIXEL).move_to(place(963.3, 173.7)))
        square = Square(200 * PIXEL, fill_color="#58c4dd", fill_opacity=1, stroke_width=0)
        self.drive(square, lambda time: square.move_to(place(960 + 600 * np.sin(time), 600)))


class MovingDots(Timed):
    def construct(self):
        count = int(os.environ["COUNT"])
        phases, speeds, reaches = 2.39996 * np.arange(count), 0.2 + random(1, count), 520 * np.sqrt(random(2, count))
        colors = (ManimColor(colorsys.hls_to_rgb(i / 300 % 1, 0.6, 0.7)) for i in range(count))
        dots = VGroup(*(Dot(radius=5 * PIXEL, color=color) for color in colors))

        # Every dot's points are a view of one array, so one NumPy call moves them all.
        outline, points = dots[0].points, np.stack([dot.points for dot in dots])
        for dot, view in zip(dots, points, strict=True):
            dot.points = view

        def move(time):
            angles = phases + time * speeds
            centres = place(960 + 1.7 * reaches * np.cos(angles), 540 + reaches * np.sin(angles))
            np.add(outline, centres[:, None], out=points)

        self.drive(dots, move)
