"""What a script keeps between frames: how it is written into, saved, measured and carried over a live edit."""
