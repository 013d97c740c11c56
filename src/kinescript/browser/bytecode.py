"""Compiles the modules that a page can import. Pyodide runs this under Node, on what the exporter lays out.

Bytecode is specific to a version of Python, so the exporter's own cannot make it. Without it, a page would spend
several seconds compiling source each time it was opened.
"""

import ast
import marshal
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from compression import zstd  # type: ignore[import-not-found]

SITE, OUT = Path("/build/site"), Path("/build/out")
ZSTD_LEVEL = 13
"""This takes a fifth less room than gzip, which is all that a browser can undo by itself."""

IMPORTED_LATE = (
    *("numpy.fft", "numpy.ma", "numpy.rec", "numpy._core._methods", "numpy._core._dtype_ctypes"),
    *(
        "_strptime",
        "_pylong",
        "annotationlib",
        "copy",
        "ctypes._layout",
        "fnmatch",
        "glob",
        "linecache",
        "locale",
        "shutil",
        "tokenize",
    ),
    *(f"encodings.{name}" for name in ("ascii", "latin_1", "cp1252", "unicode_escape", "raw_unicode_escape")),
    *(f"encodings.utf_{name}" for name in ("8_sig", "16", "16_le", "16_be", "32", "32_le", "32_be")),
)
"""What Python and NumPy import only once it is needed, in ways that our own source does not show."""


def main() -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(SITE))
    warnings.simplefilter("ignore")
    ours = sorted([*SITE.glob("*.py"), *(SITE / "kinescript").rglob("*.py")])
    statements = {statement for path in ours for statement in _imports_of(path)}
    statements |= {f"import {_name_of(path)}" for path in ours}
    for statement in sorted(statements | {f"import {name}" for name in IMPORTED_LATE}):
        with suppress(ImportError):  # The exporter refuses a script that needs such a module.
            exec(statement, {})

    loaded = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    stdlib = next(entry for entry in sys.path if entry.endswith(".zip"))
    OUT.mkdir()
    with ZipFile(stdlib) as sources, ZipFile(OUT / "python_stdlib.zip", "w") as compiled:
        for name in sorted(file.removeprefix(f"{stdlib}/") for file in loaded if file.startswith(stdlib)):
            compiled.writestr(ZipInfo(f"{name}c"), _compiled(sources.read(name), name))
    theirs = [Path(file) for file in loaded if file.startswith(str(SITE))]
    files = {str(path.relative_to(SITE)): path.read_bytes() for path in sorted({*ours, *theirs, *SITE.rglob("*.kine")})}
    for name in [name for name in files if name.endswith(".py")]:
        files[f"{name}c"] = _compiled(files.pop(name), name)
    (OUT / "site-packages.zst").write_bytes(zstd.compress(marshal.dumps(files), ZSTD_LEVEL))


def _name_of(path: Path) -> str:
    return ".".join(path.relative_to(SITE).with_suffix("").parts).removesuffix(".__init__")


def _imports_of(path: Path) -> Iterator[str]:
    """Yield the statements, anywhere in a file, that import something other than our own modules."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom) and "kinescript" not in (statement := ast.unparse(node)):
            yield statement


def _compiled(source: bytes, name: str) -> bytes:
    # Built-ins are declared by their docstrings, and other docstrings would only take room.
    optimize = 0 if name.startswith("kinescript/library/") else 2
    code = compile(source, f"/src/{name}", "exec", dont_inherit=True, optimize=optimize)
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


if __name__ == "__main__":
    main()
