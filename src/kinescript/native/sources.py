"""Finds the syntax tree of a Python function: one of ours, or one that the compiler emitted."""

import ast
import linecache
from functools import cache
from types import FunctionType

from kinescript.native.layouts import Unsupported
from kinescript.runtime.program import LISTING


def is_emitted(function: FunctionType) -> bool:
    return LISTING in function.__globals__


def definition_of(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    if is_emitted(function):
        definition: ast.FunctionDef = function.__globals__[LISTING].statement(code.co_firstlineno)
        return definition
    is_ours = function.__module__.startswith("kinescript.")
    if not is_ours or code.co_firstlineno not in _definitions(code.co_filename):
        raise Unsupported("it does something that the native tier does not know")
    return _definitions(code.co_filename)[code.co_firstlineno]


@cache
def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """By first line, which is that of the decorator if there is one."""
    found, waiting = {}, list(ast.parse("".join(linecache.getlines(file))).body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef):
            found[node.decorator_list[0].lineno if node.decorator_list else node.lineno] = node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            waiting += node.body
    return found


def assigned_names(loop: ast.For | ast.While) -> list[str]:
    names, waiting = [], list[ast.AST]([loop])
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.Assign):
            waiting += node.targets
        elif isinstance(node, ast.Tuple) or not isinstance(node, ast.expr):
            waiting += ast.iter_child_nodes(node)
    return names
