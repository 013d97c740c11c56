"""The studio's server: one asyncio loop that serves the page, reads and writes files, and supervises the worker.

`app` holds the HTTP routes, and `session` routes every message. Nothing here runs a frame of the script, so the server
answers at once whatever the script does.
"""
