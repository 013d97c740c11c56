"""Plays the piece for the shell, which calls these methods with JSON and owns the clock."""

import gc
import json
import pickle
import traceback
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

from kinescript.base import replay
from kinescript.base.diagnostics import ScriptError, Source
from kinescript.browser.piece import FOLDER, PIECE_FILE, Piece, limit_jit, video_frame_path
from kinescript.browser.timeline import describe_timeline
from kinescript.playback.controls import describe
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.settings import PlayOptions
from kinescript.scene.resources import VideoFrame

if TYPE_CHECKING:
    from kinescript.media.video.sources import VideoSource

CHECKPOINT_BYTES = 96_000_000
SECONDS_TO_SETTLE = 1.0
"""Nothing is translated for so long after a param changes, since a dragged slider will change it again."""

Reply = dict[str, Any]


class PagePlayer:
    def __init__(self, scale: float) -> None:
        piece: Piece = pickle.loads(Path(PIECE_FILE).read_bytes())
        replay.tape = replay.Tape(piece.tape, piece.digests)
        if piece.symbols:
            from kinescript.jit.types.symbols import number_of

            for symbol in piece.symbols:
                number_of(symbol)
        files = {name: Path(path) for name, path in piece.files.items()}
        script = CompiledScript(Source(piece.source, piece.name), FOLDER, files=files)
        options = {"scale": scale, **piece.options, "threads": 1, "checkpoint_bytes": CHECKPOINT_BYTES}
        self._player = Player(script, cast(PlayOptions, options))
        self._shows = "show" in script.program.builtins
        self._recording_ends = max((event["t"] for event in self._player.events), default=0.0)
        self._is_timed, self._index = piece.is_timed, -1
        self._is_live = False
        self._frame: Frame
        self._pixels: Pixels | None = None
        """The latest frame's pixels, which the shell reads by their address."""

    def advance(self, index: int, events: list[dict[str, Any]], seconds: float, is_seek: bool) -> Reply:
        """Deliver input, and play towards a frame for at most about so many seconds."""
        deadline, passed = perf_counter() + seconds, list[Frame]()
        for event in events:
            self._send(event)
        limit_jit(self._player, index)
        passing = passed.append if (self._shows or self._player.starts_sounds) and not is_seek else None
        last = self._player.seek(index, lambda: perf_counter() > deadline, passing)
        frames = [*passed, last]
        sounds = [] if is_seek else [clip._asdict() | {"file": str(clip.file)} for f in frames for clip in f.sounds]
        return self._reached(last) | {"shown": [line for f in frames for line in f.shown], "sounds": sounds}

    def restart(self) -> Reply:
        """Forget the viewer's input, and play frame 0. A recording is kept until the viewer has taken over."""
        frame = self._player.reset(keep_input=not self._is_live)
        return self._reached(frame) | {"shown": frame.shown}

    def set(self, values: dict[str, Any]) -> Reply:
        player = self._player
        player.jit.postpone(SECONDS_TO_SETTLE)
        mix, earlier = player.mix, {name: player.params[name].value for name in values if name in player.params}
        frame = player.set_params(values)
        if player.mix != mix:
            player.set_params(earlier)
            raise ValueError("that would change the sound, which was mixed when this page was exported")
        params, timeline = list(map(describe, player.params.values())), describe_timeline(player, self._is_timed)
        return self._reached(frame) | {"shown": frame.shown, "params": params, "timeline": timeline}

    def rescale(self, scale: float) -> Reply:
        """Draw at another scale, unless the picture builds up over time and would all have to be drawn again."""
        return {} if self._player.has_kept_pixels else self._reached(self._player.rescale(scale))

    def paint(self) -> Reply:
        """Draw the frame that the last call reached, and give the address of its pixels."""
        began = perf_counter()
        self._pixels = pixels = self._frame.pixels
        height, width, _ = pixels.shape
        return {"address": pixels.ctypes.data, "width": width, "height": height, "seconds": perf_counter() - began}

    def profile(self) -> Reply:
        """Say what has become of each hot loop."""
        reports = self._player.jit.reports()
        return {"loops": [{"at": str(each.span), "native": each.is_native, "reason": each.reason} for each in reports]}

    def _send(self, event: dict[str, Any]) -> None:
        """Pass on an event. While a recording is playing, only a press takes over from it."""
        is_replaying = not self._is_live and self._player.settings.time_of(self._index) < self._recording_ends
        if not is_replaying or event["type"] in ("down", "key_down"):
            self._is_live = True
            self._player.send(event)

    def _reached(self, frame: Frame) -> Reply:
        """Keep a frame for `paint`, and say which frames of video the shell must decode first."""
        self._index, self._frame, self._pixels = frame.index, frame, None  # The renderer can then reuse the pixels.
        videos = {each for each in frame.display_list.resources if type(each) is VideoFrame}
        paths = [
            video_frame_path(str(cast("VideoSource", each.source).footage.files[0]), each.index) for each in videos
        ]
        return {"index": frame.index, "videos": paths}


def serve() -> Callable[[str, str], str]:
    """Return the function through which the shell calls a player's methods. Its first call must be `start`."""
    player: PagePlayer

    def call(method: str, parameters: str) -> str:
        nonlocal player
        try:
            if method == "start":
                player = PagePlayer(**json.loads(parameters))
                gc.freeze()
                gc.enable()
                return json.dumps(player.advance(0, [], 0, is_seek=True))
            return json.dumps(getattr(player, method)(**json.loads(parameters)))
        except (ScriptError, TypeError, ValueError) as error:
            if error.__cause__:  # It is a fault of ours, so the console gets what a report would need.
                traceback.print_exception(error.__cause__)
            return json.dumps({"error": str(error)})

    return call
