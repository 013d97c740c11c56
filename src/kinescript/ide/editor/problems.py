"""Reports compile errors and remarks, each located in the text that is being edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kinescript.base.diagnostics import ScriptError
from kinescript.compiler import review
from kinescript.compiler.analysis.model import Module
from kinescript.ide.editor.document import Document
from kinescript.syntax import tree

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Diagnostic:
    span: tuple[int, int]
    """The range of the mistake or, if that is in an imported file, of the import."""
    message: str
    hint: str | None
    elsewhere: str | None
    """The `file:line:column` of a mistake in an imported file."""
    severity: Severity


def diagnostics(text: str, folder: Path | None = None, allow: Sequence[Path] = ()) -> list[Diagnostic]:
    document = Document(text, 0, folder, allow)
    errors, remarks = review(document.source, folder, allow)
    own_remarks = [_placed(remark, document, "warning") for remark in remarks if remark.span.source is document.source]
    return [_placed(error, document, "error") for error in errors] + own_remarks


def _placed(error: ScriptError, document: Document, severity: Severity) -> Diagnostic:
    if error.span.source is document.source:
        return Diagnostic((error.span.start, error.span.end), error.message, error.hint, None, severity)
    module = document.module
    imports = [statement for statement in module.script.body.statements if isinstance(statement, tree.Import)]
    guilty = (each for each in imports if _leads_to(module.imports.get(each.alias.text), error.file, set()))
    span = next(guilty, imports[0]).path.span
    return Diagnostic((span.start, span.end), error.message, error.hint, str(error.span), severity)


def _leads_to(module: Module | None, file: str, seen: set[Module]) -> bool:
    if module is None:
        return True  # It could not even be read.
    if module in seen:
        return False
    seen.add(module)
    return module.script.source.name == file or any(_leads_to(each, file, seen) for each in module.imports.values())
