"""CSV and TSV files give the same records however they were saved, or a message that names the cause."""

import pytest

import kinescript as ks
from kinescript.base.diagnostics import Fault
from kinescript.media.tables import read_table, reader

RECORDS = [{"town": "Åre", "zip": "0150", "rain": 1204.5}, {"town": "Kiel, DE", "zip": "24103", "rain": None}]


@pytest.fixture
def read(tmp_path):
    def read(content, name="rain.csv", decimal=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, **options).records(decimal)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        'town,zip,rain\nÅre,0150,1204.5\n"Kiel, DE",24103,\n',
        "\ufefftown;zip;rain\r\n\r\nÅre;0150;1.204,5\r\nKiel, DE;24103;\r\n;;\r\n",
        "town\tzip\train\rA\u030are\t0150\t1\u202f204,5\rKiel, DE\t24103",
        "sep=|\ntown|zip|rain\nÅre|0150|1204.5\nKiel, DE|24103|#N/A",
        'Rainfall,,,\n,,,\ntown , zip, rain,\nÅre, 0150, "1,204.5",\n"Kiel, DE", 24103, NA,\n',
    ],
)
def test_saved_in_many_ways(read, saved):
    assert read(saved) == RECORDS


@pytest.mark.parametrize(
    ("saved", "options", "records"),
    [
        ("a;b\n1,250;TRUE", {}, [{"a": 1.25, "b": True}]),
        ("a;b\n1.250;0,5", {}, [{"a": 1250, "b": 0.5}]),
        ('a\n"1,250"', {"decimal": "."}, [{"a": 1250}]),
        ("1,2\n3,4", {"header_row": 0}, [{"A": 1, "B": 2}, {"A": 3, "B": 4}]),
        ('By "us,too\n\n2020,2021\n3,−4', {"header_row": 3}, [{"2020": 3, "2021": -4}]),
        (",land\n0,NA", {}, [{"A": 0, "land": "NA"}]),
        ("a b\n1 x", {"separator": " "}, [{"a": 1, "b": "x"}]),
        ("a,b", {}, []),
    ],
)
def test_columns_and_options(read, saved, options, records):
    assert read(saved, **options) == records


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('a,b\nx,7\ny,"1,250"', "line 3: 1,250 may be 1250 or 1.25"),
        ("a;b\nx;1.5\ny;2,5", "line 3: 2,5 has another decimal mark"),
        ('a,b\n1,2\n"3,4\n5,6', "line 3: a quote is not closed"),
        ("a,b\n1,2\n3,4,5", "line 3: this row has 3 cells"),
        ("a,a\n1,2", "line 1: two columns"),
        ("1,2\n3,4", "line 1: the header has only numbers"),
        ("Title,\na,b\n1,2", "line 1: this may be a title"),
        ("a,b\nx,1e999", "line 2: the number 1e999 is too large"),
        ("a\nÅre".encode("cp1252"), "line 2: this is not UTF-8"),
        ("a\nb".encode("utf-16-le"), "line 1: this is not UTF-8"),
        (" \n", "is empty"),
    ],
)
def test_what_is_unclear_or_damaged_is_named(read, saved, message):
    with pytest.raises(Fault, match=message):
        read(saved)


def test_size_is_limited(read, monkeypatch):
    with pytest.raises(Fault, match="more than 2 rows"):
        read("a\n1\n2\n3", max_rows=2)
    monkeypatch.setattr(reader, "MAX_CELLS", 3)
    with pytest.raises(Fault, match="more than 3 cells"):
        read("a,b\n1,2\n3,4")
    monkeypatch.setattr(reader, "MAX_BYTES", 2)
    with pytest.raises(Fault, match="is larger than"):
        read("a\n1")


def test_a_script_reads_each_file_as_its_options_say(tmp_path):
    (tmp_path / "a.csv").write_text("n,m\n1,\n2,5\nsome,6")
    player = ks.compile('show(data("a.csv")[0])\nshow(data("a.csv", header_row: 0)[0])', tmp_path).play(pixels=False)
    assert player.step().shown == ['{n: "1", m: #null}', '{A: "n", B: "m"}']
    assert 'line 4: "some" is no number, so the column "n"' in player.host.warnings[0].message


def test_a_mistake_is_placed_at_the_path(tmp_path):
    (tmp_path / "a.csv").write_text("n,n")
    with pytest.raises(ks.ScriptError, match=r'1:17: error: "a\.csv", line 1'):
        ks.compile('let rows = data("a.csv")', tmp_path).play()
