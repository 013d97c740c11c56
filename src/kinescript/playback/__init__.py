"""Plays a compiled script: stepping, seeking, checkpoints and live edits."""
