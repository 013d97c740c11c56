"""The native tier: hot loops, translated from the plain tier's own Python to machine code.

There is no second compiler, and built-ins are read, not rewritten. `translator` runs a loop's emitted statements on
*terms* instead of values, inlining every function that they call from its Python source. What is known by then (the
kind of each value, a record's fields, a default argument) folds away, and the rest becomes LLVM instructions.

Native code changes nothing until it has finished. Wherever Python would raise, an int would overflow, or the
translator does not know what to do, it *bails*: its work is dropped and the plain tier runs the loop instead.
So the tiers cannot disagree about an error, and a branch that is never taken may hold anything at all.

The translator is built up in layers, each a subclass of the last, and is best read in that order: `arithmetic`,
`memory`, `flow`, `remembering`, `tables`, `functions`, `calls`, `expressions`, `translator`. `prelude` and `strings`
hold the stand-ins for functions that work on Python's own memory. `tier` decides what to compile, and `variant` calls
the result.
"""
