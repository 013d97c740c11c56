"""The classes that Python users hold, with the conveniences that need every layer: rendering, previews and plots.

Each convenience imports what it needs when it is called, so compiling a script or sampling a curve stays quick.
"""
