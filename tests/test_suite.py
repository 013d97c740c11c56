"""Each file under suite/ is one case; see `script_cases` for how it states what it expects."""

from pathlib import Path

import pytest
from script_cases import check_script, directives, expected_errors

SUITE = Path(__file__).parent / "suite"
CASES = sorted(SUITE.glob("*/*.kine"))


@pytest.mark.parametrize("path", CASES, ids=[str(path.relative_to(SUITE).with_suffix("")) for path in CASES])
def test_case(path):
    text = path.read_text("utf-8")
    assert directives(text, "expect") or expected_errors(text), "a case must expect something"
    check_script(text, path.parent)
