"""The geometry of paths: building them, reading and writing SVG path data, measuring arc length, and morphing.

A `Path` is an array of verbs and an array of points, as in Skia, and never changes. For computing, `cubics` turns it
into an array of cubic Béziers whose points are complex numbers, so that each algorithm is a few NumPy expressions over
all of the segments.
"""
