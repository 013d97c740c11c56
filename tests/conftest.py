"""Makes property-based tests repeatable: their examples come from a fixed seed, not from chance or earlier runs."""

from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")
