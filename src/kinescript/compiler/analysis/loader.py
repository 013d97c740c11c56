"""Parses and resolves a script with all that it imports."""

import posixpath

from kinescript.base.collector import collector_paused
from kinescript.base.diagnostics import Fault, ScriptError, Source
from kinescript.compiler.analysis import kit
from kinescript.compiler.analysis.globals import find_globals
from kinescript.compiler.analysis.model import Analysis, Body, Module
from kinescript.compiler.analysis.reuse import ReusingResolver
from kinescript.runtime.host import Host, read_source
from kinescript.syntax import tree

MAX_IMPORT_DEPTH = 100


@collector_paused()
def analyse(source: Source, host: Host) -> Analysis:
    """Analyse a script, even a broken one, for the editor's sake. Syntax errors hide any other errors."""
    analysis, is_stale = Analysis(), True
    while is_stale:  # Parse again if a block does not trail its call after all, or if more of the kit is needed.
        known = len(analysis.block_statements)
        analysis.lease.release()
        analysis = Analysis(block_statements=analysis.block_statements, kit_members=analysis.kit_members)
        loader = _Loader(analysis, host, source)
        loader.load("", source, ())
        is_stale = loader.lacks_kit_members or len(analysis.block_statements) > known
    analysis.remarks += analysis.block_statements.values()
    if syntax_errors := [error for module in analysis.modules for error in module.script.errors]:
        analysis.errors = syntax_errors
    return analysis


class _Loader:
    def __init__(self, analysis: Analysis, host: Host, script: Source) -> None:
        self.analysis, self.host, self.script = analysis, host, script
        self.loaded: dict[object, Module] = {}
        self.lacks_kit_members = False
        """Whether a file uses a part of the kit that was cut from a module which an earlier file had loaded."""

    def load(self, name: str, source: Source, importers: tuple[object, ...]) -> Module:
        script = self.analysis.lease.parse(
            source, {offset for file, offset in self.analysis.block_statements if file == name}
        )
        module = Module(name, script, Body("main", "the script", script.body, None, name))
        imports = [statement for statement in script.body.statements if isinstance(statement, tree.Import)]
        for statement in imports if not source.is_kit else ():
            used = kit.members_used(source.text, str(statement.path.value), statement.alias.text)
            self.lacks_kit_members |= any(path in self.loaded for path, _ in used - self.analysis.kit_members)
            self.analysis.kit_members |= used
        for statement in imports:
            self._import(module, statement, importers)
        resolver = ReusingResolver(self.analysis, module)
        find_globals(self.analysis, module, resolver.resolve(), resolver.uses)
        for item in module.items if name else ():
            if not (item.symbol and item.symbol.is_global):
                hint = "it may hold functions, drawables, constants, props, params and imports"
                self.analysis.errors.append(ScriptError(item.node.span, "an imported file holds only globals", hint))
        self.analysis.modules.append(module)
        return module

    def _import(self, module: Module, statement: tree.Import, importers: tuple[object, ...]) -> None:
        written = str(statement.path.value)
        try:
            if statement.alias.text in module.imports:
                raise Fault(f"two imports are called `{statement.alias.text}`")
            imported = self._kit_module(written) if kit.is_kit(written) else self._file(module, written, importers)
            module.imports[statement.alias.text] = imported
        except Fault as fault:
            module.script.errors.append(ScriptError(statement.path.span, fault.message, fault.hint))
        except ScriptError as error:
            module.script.errors.append(error)

    def _kit_module(self, path: str) -> Module:
        if path not in self.loaded:
            self.loaded[path] = self.load(path, kit.source_of(path, self.analysis.kit_members), ())
        return self.loaded[path]

    def _file(self, importer: Module, written: str, importers: tuple[object, ...]) -> Module:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(importer.name), written))
        path = self.host.locate(name)
        if path not in self.loaded:
            shown = posixpath.join(posixpath.dirname(self.script.name), name)
            source = Source(self.host.load(name, read_source).text, shown)
            if path in importers or source.text == self.script.text or len(importers) > MAX_IMPORT_DEPTH:
                raise Fault(f'importing "{name}" leads round in a cycle', "move what both need to a third file")
            self.loaded[path] = self.load(name, source, (*importers, path))
        return self.loaded[path]
