"""The stages that effects are made of. Each takes a band and its own settings, and works within the pass's window."""
