"""The language server: the answers of `kinescript.ide.editor`, in the words of the Language Server Protocol."""

from kinescript.ide.lsp.server import serve

__all__ = ["serve"]
