import pickle

import numpy as np
import pytest

from kinescript.base import replay
from kinescript.base.diagnostics import Fault


class Recorder(replay.Tape):
    def answer(self, call):
        self.results[call.key] = pickle.dumps(result := call.convert())
        return result


def test_a_call_is_replayed_by_its_arguments_and_its_file_s_content(tmp_path, monkeypatch):
    calls = []

    @replay.replayable("a length")
    def length(path, extra):
        calls.append(path)
        return len(path.read_bytes()) + len(extra)

    for name, content in (("a", "123"), ("copy", "123"), ("other", "456")):
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(replay, "tape", Recorder())
    assert length(tmp_path / "a", np.zeros(2)) == 5
    monkeypatch.setattr(replay, "tape", replay.Tape(replay.tape.results))
    assert length(tmp_path / "copy", np.zeros(2)) == 5 and len(calls) == 1
    for arguments in ((tmp_path / "other", np.zeros(2)), (tmp_path / "a", np.ones(2)), (tmp_path / "a", [0, 0])):
        with pytest.raises(Fault, match="a length cannot be made"):
            length(*arguments)
