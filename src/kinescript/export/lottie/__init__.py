"""An animation as Lottie: layers whose properties have keyframes.

1. `sampling` reads each frame's display list as a tree of *samples*, with `shapes` for the leaves. It refuses what
   Lottie cannot hold, or rasterises it.
2. `tracks` follows the samples from frame to frame by their identities. Each *track* becomes one layer.
3. `layers` writes the tracks, with `transforms`, `geometry`, `styles` and `text` for their parts. Every property goes
   through `keyframes`, which replaces its values in each frame by a few keys with fitted easing.

Only what lottie-web, ThorVG and rlottie all draw alike is written. rlottie needs `ty` to be an object's first member.
"""
