"""The part of Kinescript that runs only in a web page, under Pyodide, in a worker.

- `piece` is what the exporter hands over, and `player` plays it for the shell in `page/player`.
- `timeline` describes a film for the scrub bar.
- `stand_ins` replace the few modules that need a library which a page lacks.
- `bytecode` compiles and compresses the packages when the web runtime is built, and `unpack` installs them.
"""
