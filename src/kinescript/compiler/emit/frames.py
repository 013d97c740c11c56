"""Emits the frame of a Python function: its `def`, its prologue, and the epilogue before each `return`."""

from collections.abc import Iterator
from contextlib import contextmanager

from kinescript.compiler.analysis.model import Body
from kinescript.compiler.emit.builder import EmittedLine, listed, walk
from kinescript.compiler.emit.emitter import Emitter, FunctionState, IdentityScope
from kinescript.library.registry import Builtin, Role
from kinescript.syntax import tree


@contextmanager
def python_function(emitter: Emitter, body: Body, name: str, parameters: int = 0) -> Iterator[list[str]]:
    """Emit a module-level function whose body is what the `with` block emits. It is given the parameters.

    The prologue depends on what the body turned out to need, so it is emitted last and moved to the front.
    """
    out = emitter.out
    outer = emitter.frame, out.live_temporaries
    emitter.function_names[name] = body.name
    emitter.frame = frame = FunctionState(body, [IdentityScope(out.variable())])
    names = [out.variable() for _ in range(parameters)]
    prologue: list[EmittedLine] = []
    loan = ["lender=None", "lent=None"] if body.updated else []
    with out.into(out.module), out.compound(f"def {name}({listed('captures', 'identity', *names, *loan)})") as line:
        out.refinements, out.live_temporaries, out.unpaid_work, first_line = {}, 0, 0, out.line_count
        _save_context(emitter, body)
        yield names
        emit_return(emitter, "None")
    with out.into(prologue):
        if body.kind == "drawable" and not body.has_measurement:
            out.emit("if run.measuring: return None")
        if body.kind in ("function", "drawable"):
            is_long = (
                out.line_count - first_line > 100
            )  # Counting lines is slow, and a short body costs one step anyway.
            emitter.charge(sum(1 for _ in walk(line.body)) - frame.uncharged_lines if is_long else 0, None)
        if frame.scopes[0].is_used:
            # One drawable that is drawn in two scenes has its own states in each.
            is_shared = body.kind == "drawable" and "scene" in emitter.effects.program
            emitter.open_scope(frame.scopes[0], "identity ^ run.scene_key" if is_shared else "identity")
        if frame.uses_owned:
            out.emit("owned = {}")
    line.body[:0] = prologue
    emitter.frame, out.live_temporaries = outer


def emit_return(emitter: Emitter, result: str) -> None:
    for code, variables in reversed(emitter.frame.epilogue):
        for name in variables:
            emitter.frame.use(name)
        emitter.out.emit(code)
    emitter.out.emit(f"return {result}").is_return = True


def _save_context(emitter: Emitter, body: Body) -> None:
    """Emit code to save what the function may change of the run, and add code to the epilogue to restore it."""
    if body.kind == "main":  # The script has no caller, and scanning it for every constant would be slow.
        return
    out, epilogue = emitter.out, emitter.frame.epilogue
    calls_script = any(
        isinstance(node, tree.Draw) or (isinstance(node, tree.Call) and not _is_leaf(emitter.analysis.callee_of(node)))
        for node in body.nodes
    )
    if body.kind == "function" and calls_script:
        out.emit("budget.depth -= 1")
        out.emit("if budget.depth < 0: budget.overrun()")
        epilogue.append(("budget.depth += 1", ()))
    if any(_sets_dynamic(emitter, node) for node in body.nodes):
        saved = out.variable()
        out.emit(f"{saved} = run.dynamic")
        epilogue.append((f"run.dynamic = {saved}", (saved,)))
    if body.kind == "drawable" and "transform" in body.traits:
        pushes = out.variable()
        out.emit(f"{pushes} = run.enter_scope()")
        epilogue.append((f"run.leave_scope({pushes})", (pushes,)))


def _sets_dynamic(emitter: Emitter, node: tree.Node) -> bool:
    if isinstance(node, tree.Assignment):
        target = emitter.analysis.variable_of(node.target)
        return isinstance(target, Builtin) or (target is not None and target.kind == "dynamic")
    return isinstance(node, tree.Declaration) and node.keyword == "dynamic"


def _is_leaf(callee: Body | Builtin | None) -> bool:
    """Say whether a callee is sure to run none of the script's code."""
    return isinstance(callee, Builtin) and (callee.role is not Role.FUNCTION or not callee.calls_back)
