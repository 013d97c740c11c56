"""`render_each` and `--each`."""

import pytest
from export.media import frames_of, names_in

import kinescript as ks
from kinescript.cli.app import run

CARD = """canvas { width: 40, height: 8 }
param name = ""
param wide = 1.0 in 0..40
draw::rect(0, 0, wide, 8 / (name == "bad" ? 0 : 1))"""


def width_of(path):
    return round((255 - frames_of(path)[0, 4, :, 0]).sum() / 255, 1)


@pytest.mark.parametrize("workers", [None, 2])
def test_each_row_sets_params_and_a_failure_stops_no_other(tmp_path, workers):
    (tmp_path / "a.csv").write_bytes("\ufeffname;wide;town\r\nZoë;10,5;x\r\nbad;2;x\r\n\r\n007;;x\r\n".encode())
    results = ks.compile(CARD).render_each(tmp_path / "a.csv", tmp_path / "new/er/{name}.png", workers=workers)
    assert names_in(tmp_path / "new/er") == ["007.png", "Zoë.png"]
    assert [width_of(result.path) for result in results if result.rendered] == [10.5, 1]
    assert (results[1].place, results[1].error.message) == ("a.csv, line 3", "division by zero")
    assert results[0].rendered.warnings == ["the column `town` sets no param"]


def test_no_cell_leaves_the_folder_or_takes_anothers_file(tmp_path):
    cells = ["../up", "..", "", "a/b", "a\\b", "Ada", "ada", "ada-2", "NUL", "f%04d", "é", "e\u0301", "x" * 300]
    results = ks.compile(CARD).render_each([{"name": cell} for cell in cells], tmp_path / "out" / "{name}.png")
    assert names_in(tmp_path) == ["out"] and len(names_in(tmp_path / "out")) == len(cells)
    stems = ["_up", "_", "_-2", "a_b", "a_b-2", "Ada", "ada-2", "ada-2-2", "_NUL", "f_04d", "é", "e\u0301-2", "x" * 100]
    assert [result.path.stem for result in results] == stems


@pytest.mark.parametrize(
    ("rows", "pattern", "message"),
    [
        ([{"wide": 1}, {"wide": 99}], "{row}.png", "row 2: cannot set the param `wide`"),
        ([{"wide": 1}], "a.png", "{wide}.png"),
        ([{"name": "a"}], "{nam}.png", "did you mean `name`"),
        ([{"Wide": 1}], "{row}.png", "name the column `wide`"),
        ([{"name": "a"}], "{name}.doc", "format"),
        ([], "{row}.png", "no rows"),
    ],
)
def test_all_rows_are_checked_before_any_is_rendered(tmp_path, rows, pattern, message):
    with pytest.raises(ValueError) as caught:
        ks.compile(CARD).render_each(rows, tmp_path / "out" / pattern)
    assert message in str(caught.value) and not names_in(tmp_path)


def test_the_command_names_the_row_that_failed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.kine").write_text(CARD)
    (tmp_path / "a.csv").write_text("name\nbad\ngood\n")
    assert run(["render", "a.kine", "--each", "a.csv", "-o", "{row} {name}.png", "--set", "wide=7"]) == 1
    errors = capsys.readouterr().err
    assert "a.csv, line 2" in errors and "division by zero" in errors and "1 of 2 rows failed" in errors
    assert width_of(tmp_path / "2 good.png") == 7
