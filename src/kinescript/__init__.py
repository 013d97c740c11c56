"""Kinescript: a small language and a fast runtime for 2D animation."""
