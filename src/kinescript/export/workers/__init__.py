"""Shares an export among processes or machines.

The `dispatcher` splits the frames into chunks, and submits `worker.render_chunk` for each to an executor. That is the
caller's own, or one from `processes` or `cluster`. Workers share no disk with us, so they are sent the script and its
assets.
"""
