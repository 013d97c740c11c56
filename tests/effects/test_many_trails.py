"""A trail takes memory for what it covers, not for the canvas."""

import numpy as np

import kinescript as ks

DOTS = """canvas { width: 1920, height: 1080 }
for i in 0..40 { draw layer(drawable { draw::circle(20 + i * 40, 20 + $FRAME_INDEX * 30, 6) }, trail: 0.02) }"""


def test_small_trails_are_small_and_forget_what_has_faded():
    player, sizes = ks.compile(DOTS).play(fps=30, checkpoint_bytes=0), []
    for _ in range(20):
        pixels = player.step().pixels
        sizes.append(player.kept_pixels().nbytes)
    assert max(sizes) < 16_000_000 and sizes[-1] < 1.05 * sizes[10]
    assert pixels[590, 20, 0] == 0 and 160 < pixels[560, 20, 0] < 190 and pixels[20, 20, 0] == 255
    assert np.array_equal(player.reload(ks.compile(DOTS)).pixels, pixels)
