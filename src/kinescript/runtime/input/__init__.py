"""Pointer and keyboard events, their recordings, and their delivery to handlers."""
