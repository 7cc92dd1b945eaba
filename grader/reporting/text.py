"""A finding as a few lines of plain text."""

import re
import textwrap

from grader.checking.verdict import DONE, Finding, Outcome
from grader.results.result import ExerciseResult

WIDTH = 100
_BAR_WIDTH = 20
# Each outcome has a sign and a word, so nothing rests on colour.
LABELS: dict[Outcome, tuple[str, str]] = {
    "passed": ("✓", "passed"),
    "not_started": ("·", "not started"),
    "wrong": ("✗", "wrong"),
    "crashed": ("!", "crashed"),
    "over_limit": ("∞", "over a limit"),
    "needs_marking": ("?", "to be marked"),
    "held": ("‖", "held for a person"),
    "grader_fault": ("‼", "grader fault"),
}


def printable(text: str) -> str:
    """A learner's text must not be able to drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def one_line(text: str) -> str:
    """For a name, which must not pass for a line of ours or turn the text around it."""
    return printable(re.sub(r"[\t\n\r\u2028\u2029\u202a-\u202e\u2066-\u2069]", " ", text))


def points(score: float | None) -> str:
    return "no grade" if score is None else f"{round(score, 2):g}"


def state_line(name: str, state: Outcome | None) -> str:
    sign, words = LABELS[state] if state else ("~", "not checked since it changed")
    return f"{sign} {name}: {words}"


def progress_line(states: dict[str, Outcome | None]) -> str:
    done = sum(state in DONE for state in states.values())
    return f"[{'#' * (_BAR_WIDTH * done // max(len(states), 1)):-<{_BAR_WIDTH}}] {done} of {len(states)} done"


def place(file: str, finding: Finding) -> str:
    return (
        file + (f", cell {finding.cell}" if finding.cell else "") + (f", line {finding.line}" if finding.line else "")
    )


def finding_text(exercise: ExerciseResult, file: str, width: int = WIDTH) -> str:
    lines = []
    for finding in exercise.findings:
        heading, where = f"{LABELS[exercise.outcome][0]} {exercise.name}", place(file, finding)
        lines.append(f"{heading}  {where:>{max(width - len(heading) - 2, 0)}}")
        here = (finding.cell, finding.line)
        lines += [f"  > {code.text.strip()}" for code in exercise.code if (code.cell, code.line) == here]
        for paragraph in (f"{finding.seen} {finding.expected}".strip(), finding.why, finding.step):
            lines += textwrap.wrap(paragraph, width, initial_indent="  ", subsequent_indent="  ")
    return printable("\n".join(lines))
