"""The JIT: it compiles hot regions of a script from the baseline tier's own Python to machine code.

The *baseline tier* is the Python that the compiler emits. A *region* is a loop, a recursive call, a `draw` or a short
script within it. There is no second front end, and no second copy of the built-ins: the JIT partially evaluates a
region's emitted statements, and the source of every function that they call, for the kinds of value that it has seen.

Native code changes nothing until it has finished. Wherever Python would raise, an int would overflow or the translator
meets something that it does not support, the code *bails out*: its work is dropped, and the baseline tier runs the
region from its start. So there is no deoptimisation state, the tiers cannot disagree about an error, and a branch that
is never taken may hold anything at all.

    policy     decides what to compile and when, and whether to run it
    variant    is a region compiled for one set of layouts; it runs the code and commits the results
    translate  turns Python syntax trees into LLVM IR
    marshal    moves values between Python objects and native memory
    types      has layouts, their lattice, and abstract values
    llvm       builds IR as text, and compiles it

Each of these imports only those below it. docs/architecture.md follows one loop through them.
"""
