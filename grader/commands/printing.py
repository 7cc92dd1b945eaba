"""What the instructor reads in the terminal after a run."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from grader.classroom.run import Run
from grader.reporting.terminal import console
from grader.reporting.text import printable
from grader.results.folder import OutputFolder
from grader.results.result import Result

if TYPE_CHECKING:
    from grader.classroom.gradebook.standings import Standings

_MAX_NAMES = 10
_NOT_PRINTED = (
    "picture",
    "illustration",
    "code",
    "answer_digest",
    "is_repeatable",
    "may_lack_code",
    "top_level",
)


def print_run(run: Run, *, as_json: bool) -> int:
    """Gives the exit status."""
    folder, name = run.folder, run.assignment.name
    if as_json:
        _print_json(folder, name, sorted(run.students, key=str.casefold))
    else:
        run.summary.show(console())
        _print_progress(run)
    warn(f"Not graded: {each.where}: {each.reason}" for each in run.skipped)
    warn(f"Held: {_some(sorted(students))}: {reason}" for reason, students in run.summary.held.items())
    run.summary.show_faults()
    return 1 if run.summary.faults else 2 if any(each.is_work for each in run.skipped) else 0


def print_blanks(standings: "Standings") -> None:
    warn(f"Blank: {entry.student}: {'; '.join(entry.pending)}" for entry in standings.entries if entry.pending)
    warn(f"Blank: {person.id}: {why}" for person, why in standings.absent())
    warn(f"Not graded: {each.where}: {each.reason}" for each in standings.not_graded if each.is_work or each.student)
    print_notes(standings)


def print_notes(standings: "Standings") -> None:
    warn(f"Note: {_some(students)}: {note}" for note, students in standings.students_by_note().items())


def warn(lines: Iterable[str]) -> None:
    if text := "\n".join(printable(line) for line in lines):
        console(stderr=True).print(text, style="yellow")


def _print_progress(run: Run) -> None:
    lines = [""]
    if run.changes:
        lines += ["Scores that moved:", *(line for student in sorted(run.changes) for line in run.changes[student]), ""]
    if run.standings:
        if waiting := [entry.student for entry in run.standings.entries if entry.pending]:
            lines.append(f"No final grade yet: {_some(waiting)}")
        if absent := [person.id for person, _ in run.standings.absent()]:
            lines.append(f"Nothing to grade from: {_some(absent)}")
        lines += [f"{_some(students)}: {note}" for note, students in run.standings.students_by_note().items()]
    student = run.students[0] if len(run.students) == 1 else "<student>"
    lines.append(f"Reports: {run.folder.report_path(student, run.assignment.name)}")
    lines.append(f"Class report: {run.folder.class_report_path(run.assignment.name)}")
    print(printable("\n".join(lines)))


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMES]) + (f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else "")


def _print_json(folder: OutputFolder, assignment: str, students: list[str]) -> None:
    """One at a time, so that a large class takes no more memory than a small one."""
    results = filter(None, (folder.load(student, assignment) for student in students))
    sys.stdout.buffer.write(b"[")
    for number, result in enumerate(results):
        sys.stdout.buffer.write(b"," * bool(number) + _as_json(result, folder))
    sys.stdout.buffer.write(b"]\n")


def _as_json(result: Result, folder: OutputFolder) -> bytes:
    """The record, with the report's path in place of the parts that only the report and the cache need."""
    record = msgspec.to_builtins(result)
    del record["work_digest"], record["checks_digest"], record["seal"]
    for exercise in record["exercises"]:
        for key in _NOT_PRINTED:
            del exercise[key]
    return msgspec.json.encode(
        record | {"report": printable(str(folder.report_path(result.student, result.assignment)))}
    )
