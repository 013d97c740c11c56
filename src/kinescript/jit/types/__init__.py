"""The JIT's type system.

A *layout* is a type: it says how a value lies in slots (`layouts`). Layouts form a lattice, whose join is in
`inference`. An *abstract value* is a layout together with the SSA values that fill its slots (`values`).
"""
