"""Answers the page's questions about a text. The work is done on a thread, so pictures flow meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from kinescript.studio.project import Project
from kinescript.studio.server import curve_calls, curve_editing, insertion

EDITOR_QUESTIONS = ("diagnostics", "complete", "hover", "signature")


def requests(project: Project) -> dict[str, Callable[..., Awaitable[object]]]:
    answers: dict[str, Callable[..., object]] = {
        **{question: partial(_ask_editor, question, project) for question in EDITOR_QUESTIONS},
        "insertion": insertion.insertion,
        "plot_curve": curve_editing.plot,
        "plot_curve_call": partial(curve_calls.plot_call, project),
        "move_curve_point": curve_editing.move_point,
    }
    return {name: partial(asyncio.to_thread, answer) for name, answer in answers.items()}


def _ask_editor(question: str, project: Project, file: str, **arguments: Any) -> object:
    from kinescript.ide import editor  # It brings in the compiler, which the server can start without.

    answer = getattr(editor, question)(
        folder=(project.folder / file).parent, allow=(project.folder, *project.allow), **arguments
    )
    return [asdict(each) for each in answer] if isinstance(answer, list) else answer and asdict(answer)
