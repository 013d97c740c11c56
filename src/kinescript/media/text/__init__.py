"""Text layout: from a string to positioned glyphs. Everything is in ems, so one result serves every size.

`typesetter` is the entry point, and caches the results. On a miss, a `block` splits the string into paragraphs. A
`paragraph` is itemised into runs by font (`fallback`), script and `direction`, broken into lines, and shaped by
HarfBuzz (`shaping`). The result is a list of glyph numbers and positions, and `glyphs` gives the rasteriser the outline
or picture for each number. Short Latin labels take a faster route, through `pair_cache`. Rich text
takes the same route with `spans` that say how each character is set, and `rich` splits its block into what is drawn.
"""
