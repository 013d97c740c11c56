"""The front end, which turns a script's text into a syntax tree.

`lexer` makes tokens, `parser` and `expressions` read them by recursive descent, and `tree` defines the nodes. The
editor works on half-typed text, so no stage gives up: a mistake becomes an error token or a reported error, and there
is always a tree. `incremental` parses only the parts of a text that are new.
"""
