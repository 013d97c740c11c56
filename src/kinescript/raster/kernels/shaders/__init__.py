"""Shaders, which give a shape's pixels their colours when its paint is not one flat colour.

`shade_…(band, item)` reads `item.paint` and writes the columns `band.left` to `band.right` of one tile to
`band.source`. It returns 0 if they are all transparent, and otherwise 1.
"""
