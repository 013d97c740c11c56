"""What the compiler declares to the JIT is true of the Python that it emitted."""

import ast
from pathlib import Path

import generated_programs
import mixed_programs
import pytest

import kinescript as ks

EXAMPLES = sorted((Path(__file__).parents[2] / "benchmarks/everyday").glob("*.kine"))
SCRIPTS = {
    "a return that restores its context": """dynamic var depth = 0
        fn find(a) { depth += 1 for x in a { if x > depth { return x } } return 0 }
        drawable d() { transform::rotate(1) for i in 0..9 { if i > 3 { return } } } show(find([1])) draw d()""",
    "recursion with computed arguments": """let by = $TIME_SEC
        fn down(n, m) { return n < 0 ? random() : down(n - by, m) }
        for i in 0..3 { let k = i show(down(k * 2 + sin(by), k)) }""",
    "states and closures": """state n = 0 let a = [0] let last = 0
        for i in 0..n step 2 { a[0] += i last = i next n = i draw clickHandler(fn () { next n = a[0] }) }""",
    **{f"generated {seed}": generated_programs.program(seed) for seed in range(8)},
    **{f"mixed {seed}": mixed_programs.program(seed) for seed in range(4)},
    **{path.name: path.read_text(encoding="utf-8") for path in EXAMPLES},
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_region_declares_the_variables_that_it_shares(name):
    program = ks.compile(SCRIPTS[name]).program
    assert program.regions
    for region in program.regions.values():
        listing = region.listing
        start = max(n for n in range(1, region.lines[0]) if listing.lines[n - 1][1].startswith("def "))
        function = listing.statement(start)
        inside = [node for line in region.lines for node in ast.walk(listing.statement(line))]
        names = [node for node in inside if isinstance(node, ast.Name)]
        earlier = {parameter.arg for parameter in function.args.args[2:]} | {
            node.id
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.lineno < region.lines[0]
        }
        shared = {node.id for node in names} & earlier - {"_", "owned"}
        written = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        assert shared - (written & listing.temporaries) == set(region.inputs) - (written & listing.temporaries)
        assert shared & written - listing.temporaries == set(region.outputs)


def test_an_assigned_parameter_keeps_its_checks():
    script = "fn f(x, reset) { if reset { x = 1 } return x + 1 } show(f(true, false))"
    with pytest.raises(ks.ScriptError, match="bool"):
        ks.compile(script).play(pixels=False).step()
