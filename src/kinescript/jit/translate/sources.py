"""Finds the syntax tree of a Python function, and answers questions about the names in its statements."""

import ast
import linecache
from functools import cache
from types import CodeType, FunctionType

from kinescript.jit.errors import Unsupported
from kinescript.runtime.program import LISTING

COLLECTED = "collected items"
"""The variable that a comprehension's items are appended to. No Python variable can have this name."""


def is_emitted(function: FunctionType) -> bool:
    """Say whether the compiler emitted a function, which is otherwise part of Kinescript or of Python."""
    return LISTING in function.__globals__


def definition_of(function: FunctionType) -> ast.FunctionDef:
    code = function.__code__
    if is_emitted(function):
        definition: ast.FunctionDef = function.__globals__[LISTING].statement(code.co_firstlineno)
        return definition
    if not function.__module__.startswith("kinescript.") or not isinstance(found := _parsed(code), ast.FunctionDef):
        raise Unsupported("it does something that the JIT does not know")
    return found


@cache
def _parsed(code: CodeType) -> ast.stmt | None:
    """Parse only a function's own lines, since parsing whole files would double the wait for a first compile."""
    lines = linecache.getlines(code.co_filename)
    if not lines or code.co_name == "<lambda>":
        return None
    first, end = code.co_firstlineno - 1, max(line or 0 for _, _, line in code.co_lines())
    margin = lines[first][: -len(lines[first].lstrip())]
    while end < len(lines) and lines[end].startswith((f"{margin} ", f"{margin})", "\n")):
        end += 1
    return ast.parse("".join(line.removeprefix(margin) for line in lines[first:end])).body[0]


@cache
def as_loop(node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> ast.For:
    """Rewrite a comprehension as a loop that appends its items to COLLECTED."""
    (generator,) = node.generators
    item = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
    append = ast.Attribute(ast.Name(COLLECTED, ast.Load()), "append", ast.Load())
    body: ast.stmt = ast.Expr(ast.Call(append, [item], []))
    for test in generator.ifs:
        body = ast.If(test, [body], [])
    return ast.copy_location(ast.For(generator.target, generator.iter, [body], []), node)


def examined_names(statement: ast.stmt) -> list[str]:
    """Return the names whose values a statement depends on the kind of, and not those that it only passes on."""
    names, waiting = [], list(ast.iter_child_nodes(statement))
    if isinstance(statement, ast.Assign | ast.Return):
        waiting = [node for node in waiting if not isinstance(node, ast.Name)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name):
            names.append(node.id)
        elif isinstance(node, ast.expr):
            asks_kind = (
                isinstance(node, ast.Call)
                and isinstance(node.func, ast.Name)
                and node.func.id in ("type", "isinstance")
            )
            passes_on = isinstance(node, ast.Call | ast.Tuple | ast.List | ast.Dict) and not asks_kind
            waiting += (part for part in ast.iter_child_nodes(node) if not (passes_on and isinstance(part, ast.Name)))
    return names


def assigned_names(statement: ast.stmt) -> list[str]:
    """Return the names that a statement assigns or appends to."""
    names, waiting = [], list[ast.AST]([statement])
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.Expr):
            match node.value:
                case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append")):
                    names.append(name)
        elif isinstance(node, ast.Assign):
            waiting += node.targets
        elif isinstance(node, ast.Tuple) or not isinstance(node, ast.expr):
            waiting += ast.iter_child_nodes(node)
    return names
