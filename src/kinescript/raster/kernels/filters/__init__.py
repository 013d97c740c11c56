"""Filter stages, which `raster.effects` chains into effects.

A stage is `stage(band, settings)`. It changes a finished band in place, within the pass's window.
"""
