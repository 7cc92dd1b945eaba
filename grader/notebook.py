"""Checking and hints from inside a Jupyter or Colab notebook: `check("sigmoid")`."""

import atexit
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from grader.course import Assignment, Course
from grader.errors import GraderFault, UsageError
from grader.learner.checker import Checker
from grader.learner.history import live_source
from grader.learner.progress import hints_text
from grader.learner.workspace import find_exercise, own_work
from grader.reading.modules import with_modules_in
from grader.reading.source import Unreadable
from grader.reading.stubs import read_handout
from grader.reading.work import Work
from grader.reporting.html import render_exercise
from grader.reporting.text import LABELS, finding_text


@dataclass(frozen=True)
class _Feedback:
    text: str
    html: str | None = None

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str | None:
        return self.html


def check(exercise: Any) -> None:
    """Runs the public checks on the answer of this name as it now stands, and shows what they find."""
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    shell: Any = get_ipython()
    if shell is None:
        raise UsageError("`check` works in a notebook. For a script, run pytest.")
    try:
        assignment, name = _find(exercise)
        work = _work(assignment, name, shell)
        result = _checker(assignment.course).check(assignment, work, name, pictures=True)
        text = finding_text(result, work.source.name) or " ".join((*LABELS[result.outcome], name))
        feedback = _Feedback(
            text, None if result.outcome == "grader_fault" else render_exercise(result, work.source.name)
        )
    except (GraderFault, Unreadable, UsageError) as error:
        feedback = _Feedback(str(error))
    display(feedback)  # type: ignore[no-untyped-call]


def hint(exercise: Any) -> None:
    """Shows one more of the exercise's hints than the last call did."""
    try:
        print(hints_text(*_find(exercise)))
    except (GraderFault, UsageError) as error:
        print(error)


def go_to(assignment: str) -> None:
    """Makes the assignment's folder the working one, so that `data/...` is found wherever the notebook was opened."""
    os.chdir(Course.open(None).assignment(assignment).folder)


def _work(assignment: Assignment, name: str, shell: Any) -> Work:
    """The cells that have run; or for a cell that leaves no name in the kernel, the notebook as it was last saved."""
    handout = read_handout(assignment)
    if not handout.sheet or handout.sheet.parts[name].kind not in ("markdown", "code"):
        source = live_source(shell.history_manager.input_hist_raw, shell.user_ns, without_reruns=bool(handout.sheet))
        return Work.of(with_modules_in(Path.cwd(), source, assignment), assignment, handout, is_live=True)
    running = Path(Path(os.environ.get("JPY_SESSION_NAME", "")).name)
    if running.is_file():
        return own_work(running.resolve(), assignment)
    if "google.colab" in sys.modules:
        raise UsageError(f"A person marks {name}. On Colab, `check` cannot see its cell, so there is nothing to check.")
    return own_work(assignment.stubs[1], assignment)


def _find(exercise: Any) -> tuple[Assignment, str]:
    return find_exercise(Course.open(None), getattr(exercise, "__name__", None) or str(exercise))


@cache
def _checker(course: Course) -> Checker:
    checker = Checker(course, packages=set())
    checker.warm_up()
    # Registered after multiprocessing's own handler, so it runs before that waits for the worker.
    atexit.register(checker.close)
    return checker
