"""What depends on the computer: threads, and compiling to machine code."""
