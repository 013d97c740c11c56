"""Built-ins that read the pointer and the keyboard."""
