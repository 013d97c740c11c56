"""The display list: what a run of a script draws, as flat arrays."""
