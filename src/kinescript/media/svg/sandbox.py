"""Runs usvg and resvg as WebAssembly, with no network, under limits on work and memory.

A program sees only its input and some fonts. Its work is metered in *fuel*, about one unit an instruction, so that a
file is accepted or refused alike on every machine.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import wasmtime
from wasmtime import component

from kinescript.base.diagnostics import Fault
from kinescript.machine.cache import cache_folder, object_code

PROGRAMS = Path(__file__).with_name("programs")
"""The build hook puts the programs here."""
MAX_MEMORY = 1 << 30
MAX_OUTPUT = 128 << 20
TOO_COMPLEX = "it is too complex"
SIMPLIFY = "simplify it, or export it as a PNG"


class Output(NamedTuple):
    data: bytes
    fuel_left: int


def run(
    program: str, options: Sequence[str], markup: bytes, fuel: int, fonts: Mapping[str, bytes] | None = None
) -> Output:
    """Pipe markup through a program. `fonts` are files by name. A `Fault` says what is wrong with "it"."""
    engine, compiled, linker = _loaded(program)
    with TemporaryDirectory(prefix="kinescript-", ignore_cleanup_errors=True) as name, wasmtime.Store(engine) as store:
        folder, wasi = Path(name), wasmtime.WasiConfig()
        (folder / "input").write_bytes(markup)
        wasi.stdin_file, wasi.stdout_file, wasi.stderr_file = (folder / each for each in ("input", "output", "errors"))
        if fonts:
            (folder / "fonts").mkdir()
            for file, data in fonts.items():
                (folder / "fonts" / file).write_bytes(data)
            wasi.preopen_dir(str(folder / "fonts"), "/fonts", fs_mutable=False)
            options = [*options, "--use-fonts-dir", "/fonts"]
        wasi.argv = [program, *options, "--skip-system-fonts", "--quiet", "-", "-c"]
        store.set_wasi(wasi)
        store.set_fuel(fuel)
        store.set_limits(memory_size=MAX_MEMORY)
        try:
            _call_main(store, compiled, linker)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            with (folder / "errors").open(errors="replace") as errors:
                said = re.search(r"^Error: (.{1,200}?)\.?$", errors.read(10_000), re.MULTILINE)
            raise (Fault(said[1]) if said else Fault(TOO_COMPLEX, SIMPLIFY)) from error
        if (folder / "output").stat().st_size > MAX_OUTPUT:
            raise Fault(TOO_COMPLEX, SIMPLIFY)
        return Output((folder / "output").read_bytes(), store.get_fuel())


def _call_main(store: wasmtime.Store, compiled: component.Component, linker: component.Linker) -> None:
    instance = linker.instantiate(store, compiled)
    index = instance.get_export_index(store, "run", instance.get_export_index(store, "wasi:cli/run@0.2.6"))
    main = index and instance.get_func(store, index)
    assert main
    main(store)


@cache
def _loaded(program: str) -> tuple[wasmtime.Engine, component.Component, component.Linker]:
    """Compile a program, which takes some seconds, or load it from the user's cache of machine code."""
    config, file = wasmtime.Config(), PROGRAMS / f"{program}.wasm"
    config.consume_fuel = True
    engine = wasmtime.Engine(config)

    def build() -> bytes:
        return bytes(component.Component(engine, file.read_bytes()).serialize())

    code = object_code(cache_folder(program, file, Path(__file__)), f"wasmtime-{version('wasmtime')}", build)
    linker = component.Linker(engine)
    linker.add_wasip2()
    return engine, component.Component.deserialize(engine, code), linker
