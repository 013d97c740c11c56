"""The source tree stays small enough to take in at a glance. Its imports are checked by `lint-imports`."""

from pathlib import Path

import kinescript

PACKAGE = Path(kinescript.__file__).parent


def test_the_root_has_at_most_six_modules():
    assert len(list(PACKAGE.glob("*.py"))) <= 6


def test_no_folder_has_more_than_twenty_modules():
    folders = [path.parent for path in PACKAGE.rglob("__init__.py")]
    assert [folder for folder in folders if len(list(folder.glob("*.py"))) > 20] == []
