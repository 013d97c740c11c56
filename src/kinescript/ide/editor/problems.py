"""Reports compile errors, each located in the text that is being edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kinescript.base.diagnostics import ScriptError
from kinescript.compiler import check
from kinescript.compiler.analysis.model import Module
from kinescript.ide.editor.document import Document
from kinescript.syntax import tree


@dataclass(frozen=True)
class Diagnostic:
    span: tuple[int, int]
    """The range of the mistake or, if that is in an imported file, of the import."""
    message: str
    hint: str | None
    elsewhere: str | None
    """The `file:line:column` of a mistake in an imported file."""


def diagnostics(text: str, folder: Path | None = None, allow: Sequence[Path] = ()) -> list[Diagnostic]:
    document = Document(text, 0, folder, allow)
    return [_placed(error, document) for error in check(document.source, folder, allow)]


def _placed(error: ScriptError, document: Document) -> Diagnostic:
    if error.span.source is document.source:
        return Diagnostic((error.span.start, error.span.end), error.message, error.hint, None)
    module = document.module
    imports = [statement for statement in module.script.body.statements if isinstance(statement, tree.Import)]
    guilty = (each for each in imports if _leads_to(module.imports.get(each.alias.text), error.file, set()))
    span = next(guilty, imports[0]).path.span
    return Diagnostic((span.start, span.end), error.message, error.hint, str(error.span))


def _leads_to(module: Module | None, file: str, seen: set[Module]) -> bool:
    if module is None:
        return True  # It could not even be read.
    if module in seen:
        return False
    seen.add(module)
    return module.script.source.name == file or any(_leads_to(each, file, seen) for each in module.imports.values())
