"""Makes property-based tests repeatable.

Even when derandomised, Hypothesis mixes in literals from whichever of our modules are loaded, so its examples would
change with every edit and with the order of the tests. This reaches into it, which is why its version is pinned.
"""

from hypothesis.internal.conjecture import providers

providers._get_local_constants = lambda: providers._local_constants
