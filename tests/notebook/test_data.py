import runpy
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import kinescript as ks
from kinescript.playback import script as scripts

TABLE = pd.DataFrame({"town": ["Oslo", "Åre"], "rank": [1, 2], "coast": [True, False]})


def shown(default, value):
    return ks.compile(f"param p = {default}\nshow(p)").play(params={"p": value}).step().shown[0]


@pytest.mark.parametrize(
    ("default", "value", "text"),
    [
        ("0", np.int64(3), "3"),
        ("0.0", np.float32(0.5), "0.5"),
        ("false", np.bool_(True), "true"),
        ('""', np.str_("a"), "a"),
        ("[]", np.arange(4, dtype=np.uint8).reshape(2, 2).T, "[[0, 2], [1, 3]]"),
        ("[]", np.array([0.5, 2.0]), "[0.5, 2]"),
        ("[]", TABLE, '[{town: "Oslo", rank: 1, coast: true}, {town: "Åre", rank: 2, coast: false}]'),
        ("[]", TABLE["rank"], "[1, 2]"),
        ("{}", TABLE[["rank"]].to_dict("list"), "{rank: [1, 2]}"),
        ("{}", TABLE.set_index("town")["rank"].to_dict(), "{Oslo: 1, Åre: 2}"),
        ("[]", pd.DataFrame({"day": pd.to_datetime(["2030-01-31"])}), '[{day: "2030-01-31T00:00:00"}]'),
    ],
)
def test_params_take_numpy_and_pandas(default, value, text):
    assert shown(default, value) == text


@pytest.mark.parametrize("gaps", [np.array([1, np.nan]), pd.DataFrame({"a": [1.0, None]})])
def test_a_missing_number_is_refused_by_the_params_name(gaps):
    with pytest.raises(ValueError, match=r"param `p`.*not a finite number"):
        shown("[]", gaps)


def test_many_lower_thirds_come_from_one_compile(tmp_path, monkeypatch):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/lower_thirds.py"))
    compiled, compile_program = [], scripts.compile_program
    monkeypatch.setattr(scripts, "compile_program", lambda *given: compiled.append(given) or compile_program(*given))
    assert len({name for name, _ in example["places"]()}) == 200

    example["make"](example["places"]()[:3], tmp_path, scale=0.1, fps=2)
    pictures = set()
    for path in tmp_path.iterdir():
        with av.open(path) as video:
            pictures.add(list(video.decode(video=0))[5].to_ndarray(format="rgba").tobytes())
    assert (len(pictures), len(compiled)) == (3, 1)
