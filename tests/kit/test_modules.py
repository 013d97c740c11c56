"""How the kit is imported and documented."""

import pytest
from script_cases import check_script

import kinescript as ks
from kinescript.base.diagnostics import Source
from kinescript.cli.app import run
from kinescript.compiler import check
from kinescript.compiler.analysis import kit
from kinescript.ide import editor
from kinescript.ide.editor.modules import kit_entries, kit_summary
from kinescript.syntax import tree
from kinescript.syntax.parser import parse

PLOT = 'import "std/plot" as plot\n'
GAUGE = "/// A ring.\n/// - `amount`: From 0\n///   to 1.\n/// Example:\n///     gauge(1)\nfn gauge(amount) { }\n"


@pytest.mark.parametrize("entry", [e for path in kit.paths() for e in kit_entries(path)], ids=lambda e: e.name)
def test_its_example_runs(entry):
    assert entry.name in entry.example
    check_script(entry.example, native=False)


@pytest.mark.parametrize("path", kit.paths())
def test_all_that_is_public_is_documented(path):
    statements = parse(kit.source_of(path)).body.statements
    names = [each.name.text for each in statements if isinstance(each, tree.Declaration)]
    assert kit_summary(path).endswith(".")
    assert [entry.name.partition("::")[2] for entry in kit_entries(path)] == [n for n in names if n[0] != "_"]


def test_what_is_not_used_is_not_compiled():
    imports = "".join(f'import "{path}" as m{n}\n' for n, path in enumerate(kit.paths()))
    assert not any(site.span and site.span.source.is_kit for site in ks.compile(imports + "show(1)").program.sites)


def test_two_files_may_use_different_parts_of_a_module(tmp_path):
    (tmp_path / "mine.kine").write_text('import "std/theme" as t\nfn size() { return t::unit() }')
    text = 'import "std/theme" as theme\nimport "mine.kine" as mine\nshow([theme::is_dark(), mine::size()])'
    assert ks.compile(text, tmp_path).play(pixels=False).step().shown == ["[false, 1]"]


def test_unknown_modules_and_names_get_hints():
    assert "std/plot" in check(Source('import "std/plots" as plot'))[0].hint
    assert "plot::view" in check(Source(PLOT + "let v = plot::veiw()"))[0].hint


def test_an_error_inside_is_placed_at_the_call():
    with pytest.raises(ks.ScriptError, match="is empty") as caught:
        ks.compile(PLOT + "let v = plot::view([2, 2])").play(pixels=False).step()
    assert caught.value.span.text == "plot::view([2, 2])"
    assert caught.value.stack[0].span.source.name == "std/scale.kine"


def test_the_editor_knows_what_the_script_does_not_use_yet():
    text = PLOT + "draw plot::"
    labels = [option.label for option in editor.complete(text, len(text)).options]
    assert "plot::axes" in labels and "plot::_trace" not in labels
    assert editor.signature(text + "graph(", len(text) + 6).parameters[0].doc == "A view."
    assert "poles" in editor.hover(text + "graph(1, 2)", len(text)).doc
    assert editor.definition(text + "graph(1, 2)", len(text)).path == kit.FOLDER / "plot.kine"


def test_a_doc_comment_of_the_users(tmp_path, capsys):
    found = editor.hover(GAUGE + "gauge(1)", len(GAUGE) + 1)
    assert (found.doc, found.example) == ("A ring.", "gauge(1)")
    assert editor.signature(GAUGE + "gauge(", len(GAUGE) + 6).parameters[0].doc == "From 0 to 1."
    (tmp_path / "mine.kine").write_text(GAUGE)
    assert run(["doc", str(tmp_path / "mine.kine")]) == run(["doc", "chart::pie"]) == 0
    printed = capsys.readouterr().out
    assert "From 0 to 1." in printed and "radius of the hole" in printed
