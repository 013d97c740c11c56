"""The language server: the answers of `kinescript.editor`, in the words of the Language Server Protocol."""

from kinescript.lsp.server import serve

__all__ = ["serve"]
