"""Parses statements by recursive descent.

There is always a tree: after a mistake, the parser reports it and resumes at the next statement. Most keywords are
soft, so the parser tracks which of them the script has declared as variables, and looks ahead to tell the two uses
apart.
"""

from collections.abc import Collection, Iterable
from itertools import pairwise

from kinescript.base.diagnostics import ScriptError, Source, Span, did_you_mean
from kinescript.base.limits import MAX_SOURCE_SIZE, make_stack_room
from kinescript.syntax import hints, tree
from kinescript.syntax.cursor import CLOSERS, TooDeep
from kinescript.syntax.expressions import PRECEDENCE, ExpressionParser
from kinescript.syntax.lexer import (
    BOUNDS,
    END,
    EVENT_BLOCKS,
    FLOAT,
    INT,
    NAME,
    NAMED_BLOCKS,
    QUOTE,
    RESERVED,
    SOFT_KEYWORDS,
    TAG,
    Token,
    missing_quotes,
    tokenize,
)

MAX_ERRORS = 50
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "**="})
STATEMENT_WORDS = RESERVED - {"true", "false", "in", "else", "fn", "function"}
PREFIX_KEYWORDS = frozenset({"next", "drawable", "measurement", "switch", "case"})
"""These are the soft keywords that parse differently once the script has declared them."""


def parse(source: Source, block_statements: Collection[int] = ()) -> tree.Script:
    """Parse a script. If it has errors that a missing quote would explain, parse it again with that string closed.

    The blocks that open at the offsets in `block_statements` are statements, even where they could trail a call.
    """
    if len(source.text) > MAX_SOURCE_SIZE:
        message = f"the script is longer than {MAX_SOURCE_SIZE:,} characters"
        error = ScriptError(Span(source, 0, 0), message, "keep data in a JSON file, and read it with `data`")
        return tree.Script(source, tree.Block(Span(source, 0, len(source.text)), []), [error])
    make_stack_room()
    script = _parse(source, block_statements)
    if script.errors and (cuts := missing_quotes(source.text, script.errors[0].span.start)):
        trials = ((cut, _parse(source, block_statements, cut)) for cut in cuts)
        cut, script = min(trials, key=lambda trial: len(trial[1].errors))
        line_start = source.text.rfind("\n", 0, cut) + 1
        # The string has swallowed the brackets on the rest of its line, so later errors may be echoes of it.
        echoes = (position + 1 for position, error in enumerate(script.errors) if error.span.start >= line_start)
        del script.errors[next(echoes, len(script.errors)) :]
    return script


def _parse(source: Source, block_statements: Collection[int], cut: int = -1) -> tree.Script:
    parser = Parser(source, block_statements, tokenize(source.text, cut))
    return tree.Script(source, tree.Block(Span(source, 0, len(source.text)), parser.script()), parser.errors)


class Parser(ExpressionParser):
    def __init__(self, source: Source, block_statements: Collection[int], tokens: list[Token]) -> None:
        super().__init__(source, tokens)
        self._block_statements = block_statements
        self._last_trailing: tuple[Token, tree.TrailingBlock] | None = None
        """The latest trailing block, after the token that it follows."""
        self.errors: list[ScriptError] = []
        self._statements: list[tree.Statement] = []
        # Globals may be used above their declarations.
        declared = (
            name.text for word, name in pairwise(self.tokens) if word.text in ("prop", "param", "fn", "function")
        )
        self._keyword_variables = SOFT_KEYWORDS.intersection(declared)
        self._gave_up = False

    def script(self) -> list[tree.Statement]:
        while self.token.kind != END:
            if self.token.kind == "}":
                self._report(ScriptError(self.span_of(self.advance()), "this `}` closes nothing"))
            else:
                self._statement_or_recover()
        return self._statements

    @property
    def is_self_contained(self) -> bool:
        """Whether the tokens would have parsed the same among others, and would not have changed how those parse."""
        return not self._gave_up and self._keyword_variables.isdisjoint(PREFIX_KEYWORDS)

    def is_variable(self, name: str) -> bool:
        return name in self._keyword_variables

    def _report(self, error: ScriptError) -> None:
        if not self._gave_up and not (self.errors and self.errors[-1].span.start == error.span.start):
            self.errors.append(error)
        if isinstance(error, TooDeep) or len(self.errors) >= MAX_ERRORS or self.token.kind == END:
            self._gave_up = True
            self.move_to(len(self.tokens) - 1)

    def _statement_or_recover(self) -> None:
        start, nesting = self.position, self.nesting
        try:
            if not self.accept(";") and (statement := self._statement()):
                self._statements.append(statement)
                self._note_ambiguous_block(statement)
        except ScriptError as error:
            self.nesting = nesting
            self._report(error)
            self._skip_statement(start)

    def _note_ambiguous_block(self, statement: tree.Statement) -> None:
        """Mark a trailing block that ends a statement, unless only a name would be left without it."""
        if self._last_trailing and self._last_trailing[1].span.end == statement.span.end:
            before, block = self._last_trailing
            block.can_stand_alone = before.start != statement.span.start
            block.follows_value = before.kind == NAME and not isinstance(statement, tree.Draw | tree.CallStatement)

    def _skip_statement(self, start: int) -> None:
        """Move on to a line that starts outside the broken statement's brackets, or to the end of its block."""
        if self.position == start:
            self.advance()
        opened: list[str] = []
        for position in range(start, len(self.tokens)):
            token = self.tokens[position]
            if position >= self.position and "{" not in opened:
                # A bracket may never be closed, so a word that can only begin a statement ends the search too.
                begins = token.kind in STATEMENT_WORDS or (not opened and token.kind in (NAME, "fn", "function"))
                if token.kind == "}" or (token.starts_line and begins):
                    break
            if token.kind in CLOSERS:
                opened.append(token.kind)
            elif token.kind == "}":
                while opened and opened.pop() != "{":
                    pass
            elif opened and CLOSERS[opened[-1]] == token.kind:
                opened.pop()
        self.move_to(position)

    def _block(self, names: Iterable[tree.Word] = ()) -> tree.Block:
        hint = "compare with `==`" if self.token.kind == "=" else None
        opener = self.expect("{", hint)
        statements = self._body(names, in_case=False)
        if not self.accept("}"):
            self._report(self.unclosed(opener))
            return tree.Block(Span(self.source, opener.start, self.token.end), statements)
        return tree.Block(self.span_from(opener.start), statements)

    def _body(self, names: Iterable[tree.Word], in_case: bool) -> list[tree.Statement]:
        outer = self._statements, self._keyword_variables
        self._statements = statements = list[tree.Statement]()
        try:
            with self.nested(), self.header(False):
                for name in names:
                    self._declare(name)
                while self.token.kind not in ("}", END) and not (in_case and self._at_case()):
                    self._statement_or_recover()
        finally:
            self._statements, self._keyword_variables = outer
        return statements

    def _declare(self, name: tree.Word) -> None:
        if name.text in SOFT_KEYWORDS:
            self._keyword_variables |= {name.text}

    def _new_name(self) -> tree.Word:
        if self.token.kind in RESERVED:
            raise ScriptError(self.span_of(self.token), f"`{self.token.text}` is a reserved word", "pick another name")
        if not self.at_plain_word():
            raise self.unexpected("a name")
        return self.word()

    def _statement(self) -> tree.Statement | None:
        start = self.token.start
        match self.token.kind:
            case "let" | "var":
                self.advance()
                return self._declaration("let", start)
            case "fn" | "function" if self.peek().kind != "(":
                self.advance()
                name = self._new_name()
                self._declare(name)
                function = self.function(start)
                return tree.Declaration(function.span, "fn", name, function)
            case "draw":
                self.advance()
                drawable = self.expression()
                return tree.Draw(self.span_from(start), drawable)
            case "if":
                return self._if()
            case "for":
                return self._for()
            case "while":
                self.advance()
                condition, body = self._header(), self._block()
                return tree.While(self.span_from(start), condition, body)
            case "break":
                return tree.Break(self.span_of(self.advance()))
            case "continue":
                return tree.Continue(self.span_of(self.advance()))
            case "return":
                self.advance()
                bare = self.token.starts_line or self.token.kind in ("}", ";") or self._at_case()
                value = None if bare else self.expression()
                return tree.Return(self.span_from(start), value)
            case "{":
                return self._block()
            case "++" | "--":
                operator = self.word()
                return self._increment(start, self.postfix(), operator)
            case "name":
                return self._soft_statement(start)
        return self._assignment_or_call()

    def _soft_statement(self, start: int) -> tree.Statement | None:
        """Parse a statement that begins with a name, which is a keyword only if its construct follows."""
        word, following = self.token.text, self.peek()
        if word in ("state", "prop", "param") and (following.kind == NAME or following.kind in RESERVED):
            self.advance()
            return self._declaration(word, start)
        if word == "state" and self._at_state_with_kind():
            span = self.span_of(self.token).to(self.span_of(self.peek(3)))
            raise ScriptError(span, "a state cannot have a kind", hints.NO_ASYNCHRONOUS_STATE)
        if word == "dynamic" and following.kind in ("var", "let"):
            self.move_to(self.position + 2)
            return self._declaration(word, start)
        if word == "drawable" and following.kind == NAME:
            return self._named_drawable()
        if word == "measurement" and self._at_prefix_keyword():
            self.advance()
            width = self.expression()
            self.expect(",", "write `measurement width, height`")
            height = self.expression()
            return tree.Measurement(self.span_from(start), width, height)
        if word == "switch" and self._at_prefix_keyword():
            return self._switch()
        if word == "import" and following.kind == QUOTE:
            return self._import()
        if word == "context" and following.kind == INT:
            self._context()
            return None
        if word == "canvas" and following.kind == "{":
            self.advance()
            entries = self.fields()
            return tree.Canvas(self.span_from(start), entries)
        is_call = word != "render" and word not in EVENT_BLOCKS and not following.starts_line
        if following.kind == "{" and word != "drawable" and (not is_call or self._at_record(1)):
            return self._named_block()
        return self._assignment_or_call()

    def _at_record(self, ahead: int = 0) -> bool:
        """Whether the `{` that lies so far ahead opens fields, with which no statement can begin."""
        return self.peek(ahead + 1).kind == QUOTE or self.peek(ahead + 2).kind == ":"

    def _at_state_with_kind(self) -> bool:
        """Whether DisplayScript's `state(kind) name =` follows, rather than a call of something named `state`."""
        kinds = [self.peek(ahead).kind for ahead in range(1, 6)]
        return kinds == ["(", NAME, ")", NAME, "="] and not self.peek(4).starts_line

    def _at_prefix_keyword(self) -> bool:
        """Whether the current word is a keyword with an operand, rather than a variable that is assigned or called."""
        following = self.peek().kind
        if self.is_variable(self.token.text) and following == "(":
            return self._after_brackets() in ("{", ",", ":", *PRECEDENCE)  # None of these can follow a call statement.
        if self.is_variable(self.token.text):
            return following in (NAME, INT, FLOAT, QUOTE, TAG, BOUNDS, "true", "false", "-", "!")
        return following not in ASSIGNMENTS

    def _after_brackets(self) -> str:
        depth = ahead = 1
        while depth and self.peek(ahead + 1).kind != END and ahead < 2000:
            ahead += 1
            depth += (self.peek(ahead).kind in ("(", "\\(")) - (self.peek(ahead).kind == ")")
        return self.peek(ahead + 1).kind

    def _header(self) -> tree.Expression:
        """Parse the expression before a block, such as the condition of an `if`."""
        with self.header(True):
            return self.expression()

    def _declaration(self, keyword: str, start: int) -> tree.Declaration:
        name = self._new_name()
        declaration = tree.Declaration(name.span, keyword, name, tree.Invalid(name.span))
        try:
            self.expect("=", f"`{name.text}` needs a first value")
            declaration.value = self.expression()
            if keyword == "param" and self.accept("in"):
                declaration.low = self.expression()
                if not self.accept("..="):
                    self.expect("..", "a param's range is written `in low..high`")
                declaration.high = self.expression()
        except ScriptError:
            self._statements.append(declaration)  # The editor can still offer the name.
            raise
        finally:
            declaration.span = self.span_from(start)
            self._declare(name)
        return declaration

    def function(self, start: int) -> tree.FunctionLiteral:
        parameters = self.separated(self.expect("("), self._parameter)
        body = self._block(parameter.name for parameter in parameters)
        return tree.FunctionLiteral(self.span_from(start), parameters, body)

    def arrow(self) -> tree.FunctionLiteral:
        start = self.token.start
        parameters = self.separated(opener, self._parameter) if (opener := self.accept("(")) else [self._parameter()]
        names = [parameter.name for parameter in parameters]
        self.expect("=>")
        if self.token.kind != "{":
            body = self._result(names)
        elif self._at_record():
            raise ScriptError(self.span_of(self.token), "this `{` opens a block", "put a record in brackets: `({…})`")
        else:
            body = self._block(names)
        return tree.FunctionLiteral(self.span_from(start), parameters, body)

    def _result(self, names: list[tree.Word]) -> tree.Block:
        """Parse the expression after an arrow, as a block that returns it."""
        outer = self._statements, self._keyword_variables
        self._statements = hoisted = list[tree.Statement]()
        try:
            for name in names:
                self._declare(name)
            first = self.token
            value = None if first.kind in STATEMENT_WORDS else self.expression()
            if value is None or self.token.kind in ASSIGNMENTS:
                raise ScriptError(self.span_of(first), "a statement after `=>` needs braces", "write `=> { … }`")
        finally:
            self._statements, self._keyword_variables = outer
        span = self.span_from(first.start)
        return tree.Block(span, [*hoisted, tree.Return(span, value)])

    def trailing_block(self) -> tree.TrailingBlock | None:
        opener = self.token
        if opener.kind != "{" or opener.starts_line or self.in_header or opener.start in self._block_statements:
            return None
        before, body = self.tokens[self.position - 1], self._block()
        block = tree.TrailingBlock(body.span, None, tree.FunctionLiteral(body.span, [], body, ignores_arguments=True))
        self._last_trailing = before, block
        return block

    def _parameter(self) -> tree.Parameter:
        name = self._new_name()
        if self.token.kind == "=":
            raise ScriptError(self.span_of(self.token), "a default takes `:`, not `=`", f"write `{name.text}: value`")
        default = self.expression() if self.accept(":") else None
        return tree.Parameter(self.span_from(name.span.start), name, default)

    def drawable(self) -> tree.Expression:
        if self.peek().kind == NAME:
            # The declaration is hoisted above this statement, which is safe because it has no side effects.
            declaration = self._named_drawable()
            self._statements.append(declaration)
            return tree.Name(declaration.name.span, declaration.name.text)
        start = self.advance().start
        body = self._block()
        return tree.DrawableLiteral(self.span_from(start), body)

    def _named_drawable(self) -> tree.Declaration:
        start = self.advance().start
        name = self._new_name()
        self._declare(name)
        if self.token.kind != "(":
            body = self._block()
            span = self.span_from(start)
            return tree.Declaration(span, "fn", name, tree.DrawableLiteral(span, body))
        function = self.function(start)
        drawable = tree.DrawableLiteral(function.span, function.body)
        function.body = tree.Block(function.body.span, [tree.Return(name.span, drawable)])
        return tree.Declaration(function.span, "fn", name, function)

    def _if(self) -> tree.If:
        start = self.token.start
        branches, otherwise = [], None
        while keyword := self.accept("if"):
            condition, body = self._header(), self._block()
            branches.append(tree.Branch(self.span_from(keyword.start), condition, body))
            if not self.accept("else"):
                break
        else:
            otherwise = self._block()
        return tree.If(self.span_from(start), branches, otherwise)

    def _for(self) -> tree.For:
        start = self.advance().start
        if self.token.kind == "(":
            raise self.unexpected("a name", "a loop is written `for i in 0..10 { }`")
        index, element = None, self._new_name()
        if self.accept(","):
            index, element = element, self._new_name()
        self.expect("in")
        first = self._header()
        over: tree.Expression | tree.Range = first
        if dots := self.accept("..") or self.accept("..="):
            end = self._header()
            step = self._header() if self.accept_word("step") else None
            over = tree.Range(self.span_from(first.span.start), first, end, step, dots.kind == "..=")
        key = self._header() if self.accept_word("key") else None
        body = self._block(filter(None, (index, element)))
        return tree.For(self.span_from(start), index, element, over, key, body)

    def _at_case(self) -> bool:
        if self.token.kind != NAME:
            return False
        if self.token.text == "default":
            return self.peek().kind == ":"
        return self.token.text == "case" and self._at_prefix_keyword()

    def _switch(self) -> tree.Switch:
        start = self.advance().start
        value, opener = self._header(), self.expect("{")
        cases, default = [], None
        while self._at_case():
            keyword = self.advance()
            if keyword.text == "case":
                cases.append(self._case(keyword.start))
            elif default is None:
                default = self._case_body([])
            else:
                raise ScriptError(self.span_of(keyword), "this `switch` already has a `default`")
        self.close(opener, "`case` or `default`")
        return tree.Switch(self.span_from(start), value, cases, default)

    def _case(self, start: int) -> tree.Case:
        patterns = [self.expression()]
        while self.accept(","):
            patterns.append(self.expression())
        bindings = []
        if len(patterns) == 1 and isinstance(tag := patterns[0], tree.TagLiteral):
            names = [tree.Word(part.span, part.text) for part in tag.payload if isinstance(part, tree.Name)]
            if len(names) == len(tag.payload) and all(name.text.isidentifier() for name in names):
                bindings, tag.payload = names, []
        body = self._case_body(bindings)
        return tree.Case(self.span_from(start), patterns, bindings, body)

    def _case_body(self, bindings: list[tree.Word]) -> tree.Block:
        colon = self.expect(":")
        statements = self._body(bindings, in_case=True)
        return tree.Block(Span(self.source, colon.start, self.token.start), statements)

    def _import(self) -> tree.Import:
        start = self.advance().start
        path = self.plain_string("an import's path")
        if not self.accept_word("as"):
            raise self.unexpected("`as`", 'write `import "widgets.kine" as ui`')
        alias = self._new_name()
        return tree.Import(self.span_from(start), path, alias)

    def _context(self) -> None:
        self.advance()
        start = self.advance().start
        self.accept_word("d")
        span = self.span_from(start)
        if span.text != "2d":
            message = "3D is not supported" if span.text == "3d" else f"there is no context `{span.text}`"
            raise ScriptError(span, message, "Kinescript draws in `context 2d` only")

    def _named_block(self) -> tree.NamedBlock:
        name = self.word()
        if name.text != "render" and name.text not in EVENT_BLOCKS:
            hint = did_you_mean(name.text, NAMED_BLOCKS) or (hints.SAME_LINE if self.token.starts_line else None)
            raise ScriptError(name.span, f"there is no block called `{name.text}`", hint)
        body = self._block()
        return tree.NamedBlock(name.span.to(body.span), name, body)

    def _assignment_or_call(self) -> tree.Statement:
        start = self.token.start
        target = self.expression()
        if self.token.kind in ASSIGNMENTS:
            sign = self.word()
            self._check_target(target)
            operator = None if sign.text == "=" else tree.Word(sign.span, sign.text[:-1])
            value = self.expression()
            return tree.Assignment(self.span_from(start), target, operator, value)
        if isinstance(target, tree.Call):
            return tree.CallStatement(target.span, target)
        if self.token.kind in ("++", "--") and not self.token.starts_line:
            return self._increment(start, target, self.word())
        raise ScriptError(target.span, "this does nothing on its own", _why_idle(target))

    def _increment(self, start: int, target: tree.Expression, sign: tree.Word) -> tree.Assignment:
        self._check_target(target)
        operator = tree.Word(sign.span, sign.text[0])
        return tree.Assignment(self.span_from(start), target, operator, tree.Literal(sign.span, 1))

    def _check_target(self, target: tree.Expression) -> None:
        if not isinstance(tree.root_and_keys(target)[0], tree.Name | tree.Next):
            raise ScriptError(target.span, "only a variable, or a part of one, can be assigned")


def _why_idle(expression: tree.Expression) -> str:
    if isinstance(expression, tree.DrawableLiteral):
        return "put `draw` before it"
    if isinstance(expression, tree.OperatorChain) and expression.operators[0].text == "==":
        return "assign with `=`"
    if isinstance(expression, tree.OperatorChain) and expression.span.text[1:].count("<-") == 1:
        return hints.FOR_MARKS["<-"]
    if isinstance(expression, tree.Name):
        if expression.text in hints.FOR_WORDS:
            return hints.FOR_WORDS[expression.text]
        if close := did_you_mean(expression.text, sorted((RESERVED | SOFT_KEYWORDS) - {expression.text})):
            return close
    return "only a call can stand as a statement; a result needs `return` before it, and a drawable `draw`"
