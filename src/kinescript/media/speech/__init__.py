"""Speech and subtitles: when each word is spoken, and how words are shown.

A text's `words` get their times from a subtitle file, from a recording's `pauses`, or from a `voice` that speaks them,
and are otherwise estimated. `cues` groups timed words into subtitles, which `subtitle_files` reads and writes.
`narration` names the files in which a script's recordings are kept, and `utterances` holds the result for each `say`.

Only `pauses` and `voice` import NumPy or PyAV.
"""
