"""Parses and resolves a script with all that it imports."""

import posixpath

from kinescript.base.diagnostics import Fault, ScriptError, Source
from kinescript.compiler.analysis.globals import find_globals
from kinescript.compiler.analysis.model import Analysis, Body, Module
from kinescript.compiler.analysis.resolver import Resolver
from kinescript.runtime.host import Host, read_source
from kinescript.syntax import tree
from kinescript.syntax.parser import parse

MAX_IMPORT_DEPTH = 100


def analyse(source: Source, host: Host) -> Analysis:
    """Analyse a script, even a broken one, for the editor's sake. Syntax errors hide any other errors."""
    analysis, known = Analysis(), -1
    while len(analysis.block_statements) > known:  # Parse again if a block has turned out not to trail its call.
        analysis, known = Analysis(block_statements=analysis.block_statements), len(analysis.block_statements)
        _Loader(analysis, host, source).load("", source, ())
    analysis.remarks += analysis.block_statements.values()
    if syntax_errors := [error for module in analysis.modules for error in module.script.errors]:
        analysis.errors = syntax_errors
    return analysis


class _Loader:
    def __init__(self, analysis: Analysis, host: Host, script: Source) -> None:
        self.analysis, self.host, self.script = analysis, host, script
        self.loaded: dict[object, Module] = {}

    def load(self, name: str, source: Source, importers: tuple[object, ...]) -> Module:
        script = parse(source, {offset for file, offset in self.analysis.block_statements if file == name})
        module = Module(name, script, Body("main", "the script", script.body, None, name))
        for statement in script.body.statements:
            if isinstance(statement, tree.Import):
                self._import(module, statement, importers)
        resolver = Resolver(self.analysis, module)
        find_globals(self.analysis, module, resolver.resolve(), resolver.uses)
        for item in module.items if name else ():
            if not (item.symbol and item.symbol.is_global):
                hint = "it may hold functions, drawables, constants, props, params and imports"
                self.analysis.errors.append(ScriptError(item.node.span, "an imported file holds only globals", hint))
        self.analysis.modules.append(module)
        return module

    def _import(self, module: Module, statement: tree.Import, importers: tuple[object, ...]) -> None:
        name = posixpath.normpath(posixpath.join(posixpath.dirname(module.name), str(statement.path.value)))
        try:
            if statement.alias.text in module.imports:
                raise Fault(f"two imports are called `{statement.alias.text}`")
            path = self.host.locate(name)
            if path not in self.loaded:
                shown = posixpath.join(posixpath.dirname(self.script.name), name)
                source = Source(self.host.load(name, read_source).text, shown)
                if path in importers or source.text == self.script.text or len(importers) > MAX_IMPORT_DEPTH:
                    raise Fault(f'importing "{name}" leads round in a cycle', "move what both need to a third file")
                self.loaded[path] = self.load(name, source, (*importers, path))
            module.imports[statement.alias.text] = self.loaded[path]
        except Fault as fault:
            module.script.errors.append(ScriptError(statement.path.span, fault.message, fault.hint))
        except ScriptError as error:
            module.script.errors.append(error)
