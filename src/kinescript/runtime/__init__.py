"""The runtime: what a compiled script works with, and what plays its frames. It makes display lists, never pixels.

A script is *run* from the top for every frame. What must outlive a run lies in *slots*, which the next run finds again
by the identity of the code that made them. A *rehearsal* is a run whose writes are discarded: it shows what the script
would draw at some moment, which is how input finds its handler and how `animate` learns what a change moves.

Read `values.model` for the data, `run` for what script code sees, and `engine` for the order of events in a frame.
"""
