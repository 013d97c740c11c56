"""The effects that an EFFECT command's `option` can name, each with what the command's `values` then hold.

Positions and lengths are in the coordinates of the frame or layer, whatever the transform. Angles are radians.
"""

BLUR = 0  # σ
BLOOM = 1  # threshold, intensity, σ
VIGNETTE = 2  # x, y, radius, softness, amount
SCANLINES = 3  # spacing, amount, angle
POSTERIZE = 4  # levels
MOSAIC = 5  # As RECTANGLES, but always square and upright. Each cell is the mean of its pixels.
CHROMATIC_ABERRATION = 6  # distance, angle
KALEIDOSCOPE = 7  # x, y, segments, branches, angle, the distance to the furthest corner
MIRROR_X = 8  # x of the axis
MIRROR_Y = 9  # y of the axis
SWIRL = 10  # x, y, radius, angle
RIPPLE = 11  # x, y, wavelength, amplitude, phase in turns

# CSS's filter functions. Each has one value: its amount, or its angle.
BRIGHTNESS, CONTRAST, SATURATE, GRAYSCALE, INVERT, OPACITY, SEPIA, HUE_ROTATE = range(12, 20)

# Shaped pixelation: width, height, gap, angle, the bounds' width and height, and the gap's colour.
RECTANGLES, CIRCLES, TRIANGLES, PENTAGONS, HEXAGONS, PENTAGRAMS, HEXAGRAMS = range(20, 27)

DISPLACE = 27  # amount, the bounds' width and height. Resource: the map, a `Bitmap`.

# The type in `flags`, and the refresh colour in the colour columns. `scene.feedback` removes it before it is drawn.
SCRAMBLE = 28
