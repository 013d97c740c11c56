"""Semantic analysis. Its results are the tables in `model`, and its passes run in this order:

    loader    parses the script and its imports, as `kit` cuts them down, and runs the next three on each file
    resolver  binds each name to a symbol or a built-in, with the help of `calls` and `shadowing`
    reuse     skips the resolver for a function that an edit has left alone
    globals   finds the global names, each function's captures, and the order of definitions
    effects   finds what each function may do
    film      finds what may run in a timeline, and which scenes keep history
    keys      gives each site the key that it adds to identities

The editor uses the first four alone, on text that may be half typed.
"""
