"""Emitted Python, as lines. The plain tier wants it as code, and the native tier, later and if at all, as a tree."""

import ast
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

DEEPEST_INDENT = 90
"""Python's tokenizer allows 100 levels."""
ELSE = "else:"


@dataclass(frozen=True, eq=False)
class Listing:
    lines: list[tuple[int, str]]
    """The depth and the text of each. One that ends in a colon opens a block, which is never empty."""

    def compiled(self) -> CodeType:
        # Text compiles in half the time that a tree takes to make and compile.
        if max(depth for depth, _ in self.lines) > DEEPEST_INDENT:
            return compile(self._tree[0], "<kinescript>", "exec")
        return compile("\n".join(" " * depth + text for depth, text in self.lines), "<kinescript>", "exec")

    def statement(self, line: int) -> ast.stmt:
        return self._tree[1][line - 1]

    @cached_property
    def _tree(self) -> tuple[ast.Module, list[ast.stmt]]:
        """Each line is parsed with no indent, and then put in its block."""
        flat = ("pass" if text == ELSE else f"{text} pass" if text[-1] == ":" else text for _, text in self.lines)
        statements, module = ast.parse("\n".join(flat)).body, ast.Module([], [])
        blocks = [module.body]
        for (depth, text), statement in zip(self.lines, statements, strict=True):
            del blocks[depth + 1 :]
            if text != ELSE:
                blocks[depth].append(statement)
            if text[-1] == ":":
                blocks.append([])
                setattr(blocks[depth][-1], "orelse" if text == ELSE else "body", blocks[-1])
        return module, statements
