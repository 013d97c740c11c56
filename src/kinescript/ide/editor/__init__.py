"""Completion, hover, signature help, definitions and diagnostics, for the studio and the language server alike.

Every query takes the text, which may be half typed, the folder of its imports, and other folders that it may read.
Offsets count characters as `Source` does: a BOM is left out, and each line end is one character.

Two views of the text are combined. `context` reads the tokens around the cursor, which works on any text, and
`document` runs the compiler's own analysis to resolve names. Scripts are never run.
"""

from kinescript.ide.editor.completion import Completion, Completions, complete
from kinescript.ide.editor.lookup import Definition, Hover, Signature, definition, hover, signature
from kinescript.ide.editor.problems import Diagnostic, diagnostics

__all__ = [
    "Completion",
    "Completions",
    "Definition",
    "Diagnostic",
    "Hover",
    "Signature",
    "complete",
    "definition",
    "diagnostics",
    "hover",
    "signature",
]
