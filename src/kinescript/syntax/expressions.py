"""The half of the parser that reads expressions. Binary operators are parsed by precedence climbing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from kinescript.base.diagnostics import ScriptError, Span, did_you_mean
from kinescript.base.limits import MAX_NAME
from kinescript.syntax import tree
from kinescript.syntax.cursor import Cursor
from kinescript.syntax.lexer import (
    BOUNDS,
    END,
    FLOAT,
    INT,
    INTERPOLATION,
    NAME,
    QUOTE,
    TAG,
    UNCLOSED,
    Token,
)
from kinescript.syntax.strings import value_of

LEVELS = (("||",), ("&&",), ("|",), ("^",), ("&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"))
PRECEDENCE = {op: level for level, ops in enumerate((*LEVELS, ("*", "/", "%", "\\"))) for op in ops}


class ExpressionParser(Cursor, ABC):
    in_header = False
    """Whether a `{` may be the block of an `if` or a loop."""

    @abstractmethod
    def function(self, start: int) -> tree.FunctionLiteral: ...

    @abstractmethod
    def arrow(self) -> tree.FunctionLiteral: ...

    @abstractmethod
    def trailing_block(self) -> tree.TrailingBlock | None: ...

    @abstractmethod
    def drawable(self) -> tree.Expression: ...

    @abstractmethod
    def is_variable(self, name: str) -> bool: ...

    @contextmanager
    def header(self, in_header: bool) -> Iterator[None]:
        outer, self.in_header = self.in_header, in_header
        try:
            yield
        finally:
            self.in_header = outer

    def _enclosed(self) -> tree.Expression:
        """Parse an expression inside brackets, where no `{` can be the block of an `if` or a loop."""
        if not self.in_header:
            return self.expression()
        with self.header(False):
            return self.expression()

    def expression(self) -> tree.Expression:
        if self.position in self.arrow_heads:
            with self.nested():
                return self.arrow()
        start = self.token.start
        condition = self._binary(0)
        if not self.accept("?"):
            return condition
        with self.nested():
            then = self.expression()
            self.expect(":", "a conditional is written `condition ? a : b`")
            otherwise = self.expression()
        return tree.Conditional(self.span_from(start), condition, then, otherwise)

    def _binary(self, loosest: int) -> tree.Expression:
        start = self.token.start
        left = self._prefix()
        while (level := PRECEDENCE.get(self.token.kind, -1)) >= loosest:
            operators, operands = [], [left]
            while PRECEDENCE.get(self.token.kind) == level:
                operators.append(self.word())
                operands.append(self._binary(level + 1))
            left = tree.OperatorChain(self.span_from(start), operators, operands)
        return left

    def _prefix(self) -> tree.Expression:
        if self.token.kind not in ("!", "-", "+"):
            return self._power()
        operator = self.advance()
        if operator.kind == "-" and self.token.text == str(2**63):
            self.advance()
            return tree.Literal(self.span_from(operator.start), -(2**63))
        with self.nested():
            operand = self._prefix()
        return tree.Prefix(self.span_from(operator.start), operator.kind, operand)

    def _power(self) -> tree.Expression:
        start, base = self.token.start, self.postfix()
        if self.token.kind != "**":
            return base
        operator = self.word()
        with self.nested():
            exponent = self._prefix()
        return tree.OperatorChain(self.span_from(start), [operator], [base, exponent])

    def postfix(self) -> tree.Expression:
        start, nesting = self.token.start, self.nesting
        is_name, result = self.token.kind == NAME, self._primary()
        if is_name and isinstance(result, tree.Name) and (block := self.trailing_block()):
            result = tree.Call(self.span_from(start), result, [block])
        while self.token.kind == "." or (self.token.kind in ("(", "[") and not self.token.starts_line):
            self.deepen()
            opener = self.advance()
            if opener.kind == "(":
                arguments = self._arguments(opener)
                block = self.trailing_block()
                result = tree.Call(self.span_from(start), result, [*arguments, block] if block else arguments)
                continue
            if opener.kind == "[":
                key = self._enclosed()
                self.close(opener)
            elif self.at_plain_word():
                field = self.word()
                key = tree.Literal(field.span, field.text)
            else:
                raise self.unexpected("a field's name")
            result = tree.Index(self.span_from(start), result, key)
        self.nesting = nesting
        return result

    def _arguments(self, opener: Token) -> list[tree.Entry]:
        arguments = self.separated(opener, self._argument)
        for before, argument in pairwise(arguments):
            if before.name and not argument.name:
                raise ScriptError(argument.span, "a positional argument cannot follow a named one", "name this one too")
        return arguments

    def _argument(self) -> tree.Entry:
        if self.at_plain_word() and self.peek().kind == ":":
            return self._field()
        if self.token.kind == NAME and self.peek().kind == "=":
            hint = f"write `{self.token.text}: value`"
            raise ScriptError(self.span_of(self.peek()), "a named argument takes `:`, not `=`", hint)
        value = self._enclosed()
        return tree.Entry(value.span, None, value)

    def fields(self) -> list[tree.Entry]:
        entries = self.separated(self.expect("{"), self._field)
        seen = set()
        for name in filter(None, (entry.name for entry in entries)):
            if name.text in seen:
                raise ScriptError(name.span, f"the field `{name.text}` is given twice")
            seen.add(name.text)
        return entries

    def _field(self) -> tree.Entry:
        start = self.token.start
        if self.token.kind == QUOTE:
            literal = self.plain_string("a field's name")
            name = tree.Word(literal.span, str(literal.value))
        elif self.at_plain_word():
            name = self.word()
        else:
            raise self.unexpected("a field's name")
        _check_length(name.text, name.span)
        self.expect(":", f"a field is written `{name.text}: value`")
        value = self._enclosed()
        return tree.Entry(self.span_from(start), name, value)

    def _primary(self) -> tree.Expression:
        token = self.token
        span = self.span_of(token)
        if token.kind == NAME:
            return self._name()
        if token.kind in (INT, FLOAT):
            return tree.Literal(span, _number(self.advance(), span))
        if token.kind in ("true", "false"):
            return tree.Literal(span, self.advance().kind == "true")
        if token.kind == BOUNDS:
            if token.text not in ("@", "@width", "@height"):
                hint = did_you_mean(token.text, ("@width", "@height"))
                raise ScriptError(span, "the bounds have only `@width` and `@height`", hint)
            return tree.Bounds(span, self.advance().text[1:])
        if token.kind == QUOTE:
            return self._string()
        with self.nested():
            return self._compound()

    def _compound(self) -> tree.Expression:
        token = self.token
        if self.accept("("):
            inner = self._enclosed()
            self.close(token)
            return inner
        if self.accept("["):
            items = self.separated(token, self._enclosed)
            return tree.ArrayLiteral(self.span_from(token.start), items)
        if token.kind == "{":
            entries = self.fields()
            return tree.RecordLiteral(self.span_from(token.start), entries)
        if self.accept(TAG):
            _check_length(token.text[1:], self.span_of(token))
            has_payload = self.token.kind == "(" and not self.token.starts_line
            payload = self.separated(self.advance(), self.expression) if has_payload else []
            return tree.TagLiteral(self.span_from(token.start), token.text[1:], payload)
        if self.accept("fn") or self.accept("function"):
            if self.token.kind == NAME:
                raise ScriptError(self.span_of(self.token), "a function inside an expression has no name", "remove it")
            return self.function(token.start)
        raise self.unexpected("a value")

    def _name(self) -> tree.Expression:
        token, following = self.token, self.peek()
        if self.at_next():
            self.advance()
            name = self.word()
            return tree.Next(self.span_from(token.start), tree.Name(name.span, name.text))
        named = following.kind == NAME and self.peek(2).kind == "{"
        if (
            token.text == "drawable"
            and (following.kind == "{" or named)
            and not (self.in_header and self.is_variable("drawable"))
        ):
            return self.drawable()
        self.advance()
        return tree.Name(self.span_of(token), token.text)

    def at_next(self) -> bool:
        following = self.peek()
        is_word = self.token.kind == NAME and self.token.text == "next"
        return is_word and following.kind == NAME and not following.starts_line and not self.is_variable("next")

    def plain_string(self, purpose: str) -> tree.Literal:
        string = self._string()
        if not isinstance(string, tree.Literal):
            raise ScriptError(string.span, f"{purpose} must be a plain string, with no `\\(…)`")
        return string

    def _string(self) -> tree.Expression:
        opener = self.expect(QUOTE)
        parts: list[tree.Expression] = []
        pieces: list[str] = []
        while not self.accept(QUOTE):
            token = self.advance()
            if token.kind in (UNCLOSED, END):
                raise self.unclosed(opener)
            if token.kind == INTERPOLATION:
                with self.nested():
                    parts += [tree.Literal(self.span_of(token), "".join(pieces)), self.expression()]
                self.close(token)
                pieces = []
            else:
                pieces.append(value_of(token, opener, self.span_of(token)))
        span = self.span_from(opener.start)
        last = tree.Literal(span, "".join(pieces))
        return tree.Interpolation(span, [*parts, last]) if parts else last


def _check_length(name: str, span: Span) -> None:
    if len(name) > MAX_NAME:
        raise ScriptError(span, f"a name may have {MAX_NAME:,} characters")


def _number(token: Token, span: Span) -> int | float:
    if token.kind == FLOAT:
        if math.isinf(float(token.text)):
            raise ScriptError(span, "this number is too large for a float")
        return float(token.text)
    if len(token.text) > 40 or (value := int(token.text, 16 if "x" in token.text else 10)) >= 2**63:
        raise ScriptError(span, "this number is too large for an int", "add `.0` to make it a float")
    return value
