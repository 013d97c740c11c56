"""Built-ins that add commands to the display list."""
