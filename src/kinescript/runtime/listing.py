"""The emitted Python, kept as lines. The baseline tier compiles all of them, and the JIT parses what it needs."""

import ast
from dataclasses import dataclass, field
from types import CodeType

DEEPEST_INDENT = 90
"""Python's tokenizer allows 100 levels, so deeper code is compiled from a tree."""
ELSE = "else:"


@dataclass(frozen=True, eq=False)
class Listing:
    lines: list[tuple[int, str]]
    """The depth and text of each line. A line that ends in a colon opens a block, which is never empty."""
    temporaries: frozenset[str] = frozenset()
    """The variables that hold intermediate results. None is live across a loop iteration, and of those assigned in a
    branch, only the one that its last line assigns is read after it."""
    _statements: dict[int, ast.stmt] = field(default_factory=dict, init=False)

    def compiled(self) -> CodeType:
        # Text compiles in half the time that a tree takes to make and compile.
        if max(depth for depth, _ in self.lines) > DEEPEST_INDENT:
            return compile(self._tree(0, len(self.lines)), "<kinescript>", "exec")
        return compile("\n".join(" " * depth + text for depth, text in self.lines), "<kinescript>", "exec")

    def statement(self, line: int) -> ast.stmt:
        """Parse the statement that starts on a line. A tree of the whole script would slow a live edit."""
        if line not in self._statements:
            depth, end = self.lines[line - 1][0], line
            while end < len(self.lines) and (self.lines[end][0] > depth or self.lines[end] == (depth, ELSE)):
                end += 1
            self._statements[line] = self._tree(line - 1, end).body[0]
        return self._statements[line]

    def _tree(self, first: int, end: int) -> ast.Module:
        """Build a tree of any depth, by parsing each line unindented and then putting it in its block."""
        lines = [(depth - self.lines[first][0], text) for depth, text in self.lines[first:end]]
        flat = ("pass" if text == ELSE else f"{text} pass" if text[-1] == ":" else text for _, text in lines)
        statements, module = ast.parse("\n" * first + "\n".join(flat)).body, ast.Module([], [])
        blocks = [module.body]
        for (depth, text), statement in zip(lines, statements, strict=True):
            del blocks[depth + 1 :]
            if text != ELSE:
                blocks[depth].append(statement)
            if text[-1] == ":":
                blocks.append([])
                setattr(blocks[depth][-1], "orelse" if text == ELSE else "body", blocks[-1])
        return module
