"""The built-ins, with a module for each subject of the reference. `registry` explains how one is declared.

Every module below this package is loaded by `registry.builtins()`, so a new one needs no listing.
"""
