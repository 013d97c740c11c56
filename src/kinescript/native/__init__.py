"""The native tier."""
