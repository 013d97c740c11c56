"""Analytic shapes, whose coverage is a formula of the pixel's position.

Each shape has a record and two functions. `bin_…` runs in the coarse pass: it turns a command into a draw item followed
by the record, or passes a case that the formula cannot draw to `paths.flatten`. `cover_…` runs in the fine pass, once
for each band: it writes `Band.coverage` and lists the spans. `ellipses` is the simplest to copy.
"""
