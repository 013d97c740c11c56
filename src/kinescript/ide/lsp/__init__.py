"""The language server, which serves the answers of `editor` over the Language Server Protocol."""

from kinescript.ide.lsp.server import serve

__all__ = ["serve"]
