"""Keeps each student's files in step with their grade: the result, the report, and the notebooks for nbgrader."""

import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.course_folder.notebooks import graded_notebook
from grader.classroom.gradebook.course_folder.submitted import SECRET, SubmittedFolder, write_stamp
from grader.classroom.gradebook.grades import Grade
from grader.classroom.intake.layouts import TIMESTAMP
from grader.reporting.html import render_report
from grader.results.files import write_if_changed
from grader.results.folder import Damaged

_State = tuple[str, list[int]]  # a digest of what the files were made from, and when each was written


def write_pages(book: Book) -> list[str]:
    """Writes only those of students for whom something has changed. Gives a line for each that cannot be made."""
    path, known, damage = book.folder.cache(book.assignment) / "pages.msgpack", {}, []
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, _State])
    grades = {grade.student.id: grade for grade in book.graded}
    states = {student: _state(book, grade) for student, grade in grades.items()}
    current = {student: state for student, state in states.items() if known.get(student) == state}
    # Should this run be killed, nothing that it has touched may pass for current.
    write_if_changed(path, msgspec.msgpack.encode(current))
    for student in book.facts.ever.keys() - grades.keys():
        _take_out(book, student)
    for student in (each for each in grades if each not in current):
        try:
            _write(book, grades[student])
            current[student] = _state(book, grades[student])
        except Damaged as error:
            damage.append(f"The report of {student} is out of date. {error}")
    write_if_changed(path, msgspec.msgpack.encode(dict(sorted(current.items()))))
    return damage


def _state(book: Book, grade: Grade) -> _State:
    assert grade.scored
    student, name, scored = grade.student.id, book.assignment, grade.scored
    made_from = grade.standing, grade.attempt, grade.student.hand_in, book.handed_in(grade), book.facts.defined.title
    digest = sha256(msgspec.msgpack.encode((made_from, scored.verdicts, scored.checks_digest))).hexdigest()
    files = (
        book.folder.result_path(student, name),
        book.folder.report_path(student, name),
        book.directory.autograded(student) / f"{name}.ipynb",
    )
    return digest, [_written_at(file) for file in files]


def _written_at(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return 0


def _write(book: Book, grade: Grade) -> None:
    assert grade.attempt
    result, folder, student, at = book.result(grade), book.folder, grade.student.id, book.handed_in(grade)
    submitted, autograded = (
        SubmittedFolder(book.directory.submitted(student), book.assignment),
        book.directory.autograded(student),
    )
    shown = folder.load_if_whole(student, book.assignment)
    is_other_work = shown is None or shown.work_digest != grade.work
    # Work that was collected there, or that a person has edited there, waits for a regrade.
    may_fill = not (grade.attempt.was_in_folder and submitted.is_collected) and (
        is_other_work or not submitted.path.exists()
    )
    if may_fill and (notebook := book.archive.notebook(grade.work)):
        secret = sha256(f"{folder.secret} {submitted.path.parts[-2:]}".encode()).hexdigest()
        submitted.fill(notebook, secret, folder.private / "replaced")
    if submitted.is_ours:
        submitted.stamp(at)
    write_if_changed(autograded / submitted.notebook.name, graded_notebook(result))
    write_stamp(autograded / TIMESTAMP, at)
    if (secret_file := submitted.path / SECRET).is_file() and not secret_file.is_symlink():
        write_if_changed(autograded / SECRET, secret_file.read_bytes())
    folder.save(result, render_report(result))


def _take_out(book: Book, student: str) -> None:
    """All of this is a copy of what the archive holds, but for collected work, which stays."""
    submitted, report = (
        SubmittedFolder(book.directory.submitted(student), book.assignment),
        book.folder.report_path(student, book.assignment),
    )
    for folder in (report.parent, book.directory.autograded(student), *[submitted.path] * submitted.is_ours):
        shutil.rmtree(folder, ignore_errors=True)
        _remove_if_empty(folder.parent)
    (result := book.folder.result_path(student, book.assignment)).unlink(missing_ok=True)
    _remove_if_empty(result.parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
