"""The live editor: a page in the browser, a server on loopback, and a worker process that runs the script.

    page ── WebSocket ──> server (session, supervisor) ── socket pair ──> worker (playback, piece) ── player
         <── pictures ──

The page owns the text. The worker owns time: the page sends it commands, and shows the frame and the status that the
worker reports. The server owns the files, and keeps a `SessionState` from which a worker that has died is replaced.

A gesture never changes the picture directly. The worker tells the page which numbers of the text a drag may rewrite
(`places`), and the page edits the text as typing would.

A *piece* is the script that is playing, and a *take* is recorded input that is replayed on every pass.

The modules here are shared by `server` and `worker`. The page's sources are in `page/` at the repository's root, and
`page/src/protocol.ts` declares every message.
"""
