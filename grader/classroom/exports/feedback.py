"""The learners' reports, named so that they reach the right person."""

from collections.abc import Callable
from pathlib import Path

from grader.classroom.exports.moodle import participant_number
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.grades import Grade
from grader.errors import UsageError
from grader.reporting.html import render_report
from grader.results.files import new_zip, write_whole

_COMMENT = b"tensorgrade feedback"


def _for_canvas(_: Book, grade: Grade) -> str | None:
    """Canvas finds the student and the submission by the two numbers in the name that it gave the file."""
    hand_in = grade.student.hand_in
    return f"{hand_in.prefix}feedback.html" if hand_in.system == "canvas" and hand_in.prefix else None


def _for_moodle(book: Book, grade: Grade) -> str | None:
    if not (number := participant_number(book, grade)):
        return None
    # Moodle splits the name at underscores, and passes over one that starts with a dot.
    name = "".join(sign if sign.isalnum() else " " for sign in grade.student.name or grade.student.id).strip()
    return f"{name or 'Participant'}_{number}_assignsubmission_file_/feedback.html"


def _by_student(book: Book, grade: Grade) -> str | None:
    return f"{grade.student.id}-{book.assignment}.html"


_NAMERS: dict[str, Callable[[Book, Grade], str | None]] = {
    "canvas": _for_canvas,
    "moodle": _for_moodle,
    "files": _by_student,
}


def write_feedback(kind: str, book: Book, target: Path) -> tuple[int, list[str]]:
    """Gives the number of reports written, and a note on each that was not."""
    names = {grade.student.id: _NAMERS[kind](book, grade) for grade in book.graded}
    grades, notes = dict[str, Grade](), []
    for grade in book.graded:
        if name := names[grade.student.id]:
            grades |= {} if grade.standing.pending else {name: grade}
        elif not any(map(names.get, grade.standing.partners)):
            notes.append(f"Left out: {grade.student.id} did not hand in through {kind.title()}.")
    if not grades:
        raise UsageError("\n".join(["No report is ready to go back.", *notes]))
    reports = ((name, render_report(book.result(grade)).encode()) for name, grade in grades.items())
    if kind == "files" and target.suffix.lower() != ".zip":
        for name, report in reports:
            write_whole(target / name, report)
    else:
        with new_zip(target, _COMMENT) as archive:
            for name, report in reports:
                archive.writestr(name, report)
    return len(grades), notes
