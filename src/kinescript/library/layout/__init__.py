"""Built-ins that size and place drawables."""
