"""What an editor asks about a script, for the studio and the language server alike.

Every question takes the text, which may be half typed, the folder of its imports, and other folders it may read.
Offsets count characters as `Source` does: without a BOM, and with one for each line end.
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
