"""The rasteriser's inner loops. They are imported only to be compiled: see `raster.routines`."""
