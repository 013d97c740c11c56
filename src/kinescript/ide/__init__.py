"""Editor support. `editor` answers questions about a script, `lsp` serves the answers, and `lexer` adapts Pygments."""
