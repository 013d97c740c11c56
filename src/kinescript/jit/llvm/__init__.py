"""LLVM: `builder` writes IR as text, and `engine` turns that text into machine code."""
