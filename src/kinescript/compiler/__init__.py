"""Tree to Python code."""
