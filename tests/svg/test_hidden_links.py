"""A web page carries the files that an SVG links to, so a link must not reach a hidden one."""

import pytest

import kinescript as ks


def test_a_link_to_a_hidden_file_is_refused(tmp_path):
    (tmp_path / ".env").write_text("secret")
    (tmp_path / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"><image href=".env"/></svg>')
    with pytest.raises(ks.ScriptError, match="hidden"):
        ks.compile('draw svg("a.svg")', tmp_path).play(pixels=False).step()
