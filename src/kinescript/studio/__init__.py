"""The live editor: a page in the browser, a server on loopback, and a worker process that runs the script.

    page ── WebSocket ──> server ─ session ─ supervisor ── socket ──> worker ─ playback ─ player
         <── pictures ──

The page's sources are in `page/` at the repository's root, and `page/src/protocol.ts` lists the messages.
"""
