"""The built-ins of films: scenes, timelines and their steps."""
