"""Readers of text, images and sound, each usable without the language."""
