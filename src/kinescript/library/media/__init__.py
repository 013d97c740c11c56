"""Built-ins that read images and sound."""
