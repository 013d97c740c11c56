"""Imports, data and recordings, as people save them and as they get them wrong."""

import json

import pytest

import kinescript as ks

SAVINGS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}


def shown(folder, source, frames=1, **options):
    return ks.compile(source, folder).play(fps=10, **options).seek(frames - 1).shown


def fault(folder, source, **options):
    with pytest.raises(ks.ScriptError) as caught:
        shown(folder, source, **options)
    return caught.value


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_kind_of_file_reads_the_same_however_it_was_saved(tmp_path, saving):
    files = {
        "mes données.json": '{"città":\n[1, 2.5, null]}\n',
        "é lib.kine": 'let greeting = "¡hola!"\nfn twice(n) { return 2 * n }\n',
        "in put.jsonl": '{"version": 1}\n{"t": 0.05, "type": "key_down", "key": "é"}\n',
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(SAVINGS[saving](text))
    source = """import "é lib.kine" as lib
        on_input_key_down { show([data("mes données.json"), lib::greeting, input::keyboard::event::get_key()]) }"""
    assert shown(tmp_path, source, 2, events=tmp_path / "in put.jsonl") == ['[{città: [1, 2.5, #null]}, "¡hola!", "é"]']


def test_another_encoding_is_named_at_its_first_bad_byte(tmp_path):
    (tmp_path / "a.kine").write_bytes('show(1)\nshow("café")'.encode("cp1252"))
    with pytest.raises(ks.ScriptError, match="not UTF-8") as caught:
        ks.load(tmp_path / "a.kine")
    assert (caught.value.line, caught.value.column) == (2, 10)


def test_a_file_imported_twice_has_one_set_of_props(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/count.kine").write_text("prop n = 0 param by = 1 fn bump() { n += by }")
    (tmp_path / "lib/user.kine").write_text('import "count.kine" as c fn use() { c::bump() }')
    source = """import "lib/count.kine" as count import "lib/user.kine" as user
        prop n = 9 user::use() count::bump() show([n, count::n])"""
    assert shown(tmp_path, source) == ["[9, 2]"]


@pytest.mark.parametrize(
    ("library", "file", "message"),
    [
        ('import "b.kine" as b', "b.kine", "cycle"),
        ("show(1)", "a.kine", "only globals"),
        ("fn f( {", "a.kine", "expected a name"),
        ("fn g() { }", "<script>", "unknown name `a::f`"),
        ("fn f() { return 1 / 0 }", "a.kine", "zero"),
    ],
)
def test_an_imports_fault_is_placed_in_its_own_file(tmp_path, library, file, message):
    (tmp_path / "a.kine").write_text(library)
    (tmp_path / "b.kine").write_text('import "a.kine" as a')
    error = fault(tmp_path, 'import "a.kine" as a\non_frame { }' + (" a::f()" if "fn" in library else ""))
    assert error.file == file
    assert message in error.message


@pytest.mark.parametrize("reader", ['import "{}" as a', 'show(data("{}"))'])
@pytest.mark.parametrize("path", ["../secret.txt", "link.txt", "https://example.invalid/a", "a\\u{0}b", "."])
def test_nothing_outside_the_folder_is_read(tmp_path, reader, path):
    (tmp_path / "secret.txt").write_text("4217")
    (tmp_path / "sketch").mkdir()
    (tmp_path / "sketch/link.txt").symlink_to(tmp_path / "secret.txt")
    assert "4217" not in str(fault(tmp_path / "sketch", reader.format(path)))


def test_a_lone_allowed_folder_is_not_read_letter_by_letter(tmp_path):
    (tmp_path / "secret.json").write_text("1")
    (tmp_path / "sketch").mkdir()
    assert (
        "outside" in fault(tmp_path / "sketch", 'show(data("../secret.json"))', allow=str(tmp_path / "sketch")).message
    )


@pytest.mark.parametrize(
    ("text", "message"), [('{"a": 1,\n}', "line"), ("[NaN]", "finite"), ("[" * 10**5, "cannot use")]
)
def test_bad_json_is_explained(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    assert message in fault(tmp_path, 'show(data("a.json"))').message


@pytest.mark.parametrize(
    ("text", "place", "hint"),
    [
        ('{"NaN": "a \\" NaN",\n "b": [1, NaN]}', "line 2, column 11", "null"),
        ("[1,\n-Infinity]", "line 2, column 1", "null"),
        ('{"rows": [{"a": 1}, {"a": 1e999}]}', "`rows[1].a` is inf", "null"),
        (json.dumps({"rows": [[], [0] * 31]}), "`rows[1]` has more than 30", "--max-elements"),
    ],
)
def test_what_a_script_cannot_hold_has_a_place_and_a_hint(tmp_path, text, place, hint):
    (tmp_path / "a.json").write_text(text)
    error = fault(tmp_path, 'show(data("a.json"))', limits=ks.Limits(elements=30))
    assert place in error.message and hint in error.hint


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{t: 1}", "not JSON"),
        ({"t": 0.1, "type": "move", "x": 1, "y": 1}, "time order"),
        ({"t": 2, "type": "click", "x": 1}, 'needs "y"'),
        ({"t": 2, "type": "click", "x": "1", "y": 1}, "finite number"),
        ({"t": 2, "type": "drag", "x": 1, "y": 1, "to_x": 2, "to_y": 2, "duration": 1e9}, "duration"),
        ([], "an object"),
    ],
)
def test_a_bad_line_of_a_recording_is_numbered(tmp_path, line, message):
    text = line if isinstance(line, str) else json.dumps(line)
    (tmp_path / "a.jsonl").write_text(f'{{"t": 1, "type": "scroll", "dy": 1}}\n\n{text}\n')
    error = fault(tmp_path, "", events=tmp_path / "a.jsonl")
    assert error.line == 3
    assert message in error.message
