"""The process that runs the script, so that nothing a script does can freeze the page or take the server down.

`main` is its command loop. `Piece` wraps the player, `Playback` decides which frame is wanted, and `Presenter` sends
the pictures. `Inspector` answers questions about the frame, from its `Outline`.

Work that takes many frames is done in slices, between which commands are handled; `StallMonitor` deals with a single
frame that does not end.
"""
