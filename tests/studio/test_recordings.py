"""The recording format, of every version."""

from pathlib import Path

import pytest

import kinescript as ks
from kinescript.base.diagnostics import Source
from kinescript.runtime.input.recording import parse_recording, read_recording, write_recording

VERSION_1 = Path(__file__).with_name("version_1.jsonl")
LOGGER = """prop log = ""
on_input_pointer_click { log += "click " }
on_input_pointer_leave { log += "leave " }
on_input_key_down { log += input::keyboard::event::get_key() + " " }
on_input_scroll { log += "scroll " }
show(log)
"""


@pytest.mark.parametrize(("end", "duration"), [(None, 6.6), (10, 10), (5.7, 5.7)])
def test_a_stored_recording_of_version_1_plays_whole_and_an_end_record_gives_it_a_length(end, duration):
    events = VERSION_1
    if end:
        events = parse_recording(Source(write_recording([*read_recording(VERSION_1), {"t": end, "type": "end"}])))
    player = ks.compile(LOGGER).play(events=events, fps=2, pixels=False)
    assert player.settings.duration == duration
    assert player.seek(22).shown == ["click é scroll leave "]


def test_a_later_version_is_refused():
    with pytest.raises(ks.ScriptError, match="version 3"):
        parse_recording(Source('{"version": 3}'))
