"""Formulas: from LaTeX to positioned glyphs. Everything is in ems, so one result serves every size.

`mathjax` runs MathJax, which gives SVG, and `mistakes` explains its errors. `reader` flattens that SVG into a `Setting`
(see `setting`): outlines, and the tree of subexpressions that own them. `formula` is the entry point. It caches the
results, and numbers each outline as a glyph, so that a formula is drawn just as text is.
"""
