"""The kernels compile for the platforms that the tests do not run on."""

import json
import re
import subprocess
import sys

ROUTINES = (
    "pool.run_job",
    "shaders.images.shade_image",
    "paths.stroke_coverage.cover_stroke",
    "fine.planar.pack_planar",
    "paths.trim_dash.trim_and_dash",
)
"""Between them, these use every portable LLVM intrinsic that the kernels' primitives emit."""
INTRINSICS = {"fma", "fabs", "sqrt", "floor", "ctpop", "vector.reduce.and", "masked.load", "masked.store", "prefetch"}
TARGETS = {"arm64-apple-darwin": "apple-m1", "x86_64-pc-windows-msvc-elf": "x86-64-v3"}


def cross_compile():
    """Print the intrinsics that the routines use, and the outside functions that they call, less a leading `_`."""
    from kinescript.machine import llvm

    llvm.processor = lambda: ("generic", "")  # Primitives choose their instructions by it, once in a process.
    from kinescript.raster.kernels.dsl import compiler

    binding, texts = llvm.binding(), []
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()

    def record_and_optimise(module, *rest, **options):
        texts.append(str(module))
        llvm.optimise(module, *rest, **options)

    compiler.optimise = record_and_optimise

    class Assembler:
        def __init__(self, triple):
            self.machine = binding.Target.from_triple(triple).create_target_machine(TARGETS[triple], opt=1, jit=True)

        def __getattr__(self, name):
            return getattr(self.machine, name)

        def emit_object(self, module):
            return self.machine.emit_assembly(module).encode()

    calls = {}
    for triple in TARGETS:
        assembly = b"".join(compiler.compile_routine(name, "entry", Assembler(triple)) for name in ROUTINES).decode()
        assert len(re.findall(r"^_?entry:", assembly, re.MULTILINE)) == len(ROUTINES)
        defined = re.findall(r"^_?(\w+):", assembly, re.MULTILINE)
        called = re.findall(r"\t(?:bl\t|callq\t|movabsq\t\$)_?([a-zA-Z_]\w*)", assembly)
        calls[triple] = sorted(set(called) - set(defined))
    print(json.dumps({"intrinsics": re.findall(r"declare .* @llvm\.([\w.]+)", "".join(texts)), "calls": calls}))


def test_kernels_compile_for_arm64_and_windows_and_call_only_what_the_loader_binds():
    from kinescript.machine.llvm import LIBM_FUNCTIONS, LOWERED_INTRINSICS

    result = json.loads(subprocess.run([sys.executable, __file__], check=True, stdout=subprocess.PIPE).stdout)
    assert {name for name in INTRINSICS if not any(used.startswith(name) for used in result["intrinsics"])} == set()
    for called in result["calls"].values():
        assert set(called) <= {*LIBM_FUNCTIONS, *LOWERED_INTRINSICS, "_chkstk"}


if __name__ == "__main__":
    cross_compile()
