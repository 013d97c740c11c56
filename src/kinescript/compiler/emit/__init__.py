"""Emission of Python.

Every function of the script becomes a module-level `f(captures, identity, *parameters)`, and every expression becomes
flat statements on temporaries. The emitter infers the *kind*, or run-time type, of each value where it can, and leaves
out the checks that this makes needless.

`builder` holds the text, and `emitter` the rest of the state. Each other module emits one part of the language, as
functions over one of those two. Start at `program`, then read `statements` and `expressions`.

Each outermost function is a `unit`, which `reuse` may take from an earlier compile, and `compiler.linker` joins them.
"""
