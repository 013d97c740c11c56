"""Compiles LLVM IR to WebAssembly modules that a page links into Pyodide's memory.

A position-independent object file is already a valid module, with its memory, stack and C functions as imports. Only
its constant data has fixed addresses. So no linker is needed: the data is moved to a custom section, which the page
copies to memory of its own choosing. The other half of this is `page/player/worker/linker.ts`.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from kinescript.jit.llvm.relocation import for_wasm
from kinescript.machine import llvm

TRIPLE = "wasm32-unknown-emscripten"
FEATURES = "+simd128,+bulk-memory,+bulk-memory-opt,+sign-ext,+nontrapping-fptoint,+mutable-globals"

HEADER_SIZE = 8
CUSTOM, ELEMENT, DATA, DATA_COUNT = 0, 9, 11, 12
"""The ids of sections."""


def compile_routine(name: str) -> bytes:
    """Compile one of the rasteriser's routines. The process can then compile no more kernels for itself."""
    from kinescript.raster.kernels.dsl import compiler, lanes

    lanes.is_portable = True
    machine = _target_machine()
    return _emit(compiler.routine_module(name, "routine", machine), machine, "routine", pointers=2)


def compile_region(text: str) -> bytes:
    """Compile a region that the JIT has translated and `relocation.relocatable` has freed of addresses."""
    machine, module = _target_machine(), llvm.binding().parse_assembly(for_wasm(text))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    llvm.optimise(module, machine, 3, unroll=True, slp=False)
    return _emit(module, machine, "region", pointers=3)


def _target_machine() -> Any:
    binding = llvm.binding()
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple(TRIPLE)
    return target.create_target_machine("mvp", FEATURES, opt=2, reloc="pic", codemodel="small")


def _emit(module: Any, machine: Any, symbol: str, pointers: int) -> bytes:
    """Return a module that exports, as `entry`, a function from so many pointers to an i64."""
    parameters = ", ".join(f"ptr %p{index}" for index in range(pointers))
    entry = llvm.binding().parse_assembly(f"""
        declare hidden i64 @{symbol}({parameters})
        define i64 @entry({parameters}) "wasm-export-name"="entry" {{
            %status = call i64 @{symbol}({parameters})
            ret i64 %status
        }}""")
    entry.triple, entry.data_layout = module.triple, module.data_layout
    module.link_in(entry)
    return _without_fixed_addresses(machine.emit_object(module))


def _without_fixed_addresses(code: bytes) -> bytes:
    kept = [code[:HEADER_SIZE]]
    for kind, body in _sections(code):
        if kind == ELEMENT or (kind == CUSTOM and body[1:].startswith(b"reloc.DATA")):
            raise NotImplementedError("the code holds the address of a function or of a constant as data")
        if kind == DATA:
            kept.append(_section(CUSTOM, b"\x04data" + _image(body)))
        elif kind not in (CUSTOM, DATA_COUNT):
            kept.append(_section(kind, body))
    return b"".join(kept)


def _sections(code: bytes) -> Iterator[tuple[int, bytes]]:
    stream = BytesIO(code[HEADER_SIZE:])
    while kind := stream.read(1):
        yield kind[0], stream.read(_read_leb128(stream))


def _image(data_section: bytes) -> bytes:
    """Lay the segments of a data section out as they would lie from address 0."""
    stream, image = BytesIO(data_section), b""
    for _ in range(_read_leb128(stream)):
        stream.read(2)  # The segment's flags, and `i32.const`.
        offset = _read_leb128(stream)
        stream.read(1)  # `end`.
        image = image.ljust(offset, b"\0") + stream.read(_read_leb128(stream))
    return image


def _read_leb128(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 0x80 else byte & 0x7F | _read_leb128(stream) << 7


def _leb128(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _leb128(number >> 7)


def _section(kind: int, body: bytes) -> bytes:
    return bytes([kind]) + _leb128(len(body)) + body
