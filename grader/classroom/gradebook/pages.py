"""Keeps each student's files in step with their grade: the result, the report, and the notebooks for nbgrader."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from grader.classroom.gradebook.archive import key_of
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.course_folder.notebooks import graded_notebook
from grader.classroom.gradebook.course_folder.submitted import SECRET, SubmittedFolder, write_stamp
from grader.classroom.gradebook.grades import Grade
from grader.classroom.intake.layouts import TIMESTAMP
from grader.reporting.html import render_report, with_new_heading
from grader.results.files import write_if_changed
from grader.results.folder import Damaged
from grader.results.names import gradebook_id
from grader.results.result import Result

_ANYBODY = "\N{OBJECT REPLACEMENT CHARACTER}"


class _State(msgspec.Struct, array_like=True, gc=False):
    """Digests of what a student's files were made from, and when each file was written."""

    work: str
    standing: str
    written_at: list[int]


def write_pages(book: Book) -> list[str]:
    """Writes only those of students for whom something has changed. Gives a line for each that cannot be made."""
    path, known = book.folder.cache(book.assignment) / "pages.msgpack", {}
    with suppress(OSError, msgspec.DecodeError):
        known = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, _State])
    pages, grades = _Pages(book), {grade.student.id: grade for grade in book.graded}
    states = {student: pages.state(grade) for student, grade in grades.items()}
    for student in book.facts.ever.keys() - grades.keys():
        pages.take_out(student)
    # After a kill, whatever was touched has another time than the one that is known.
    changed = [student for student, state in states.items() if known.get(student) != state]
    # A third of the time is spent waiting for the disk.
    with ThreadPoolExecutor(2) as threads:
        damage = list(threads.map(lambda each: pages.write(grades[each], known.get(each), states[each]), changed))
    write_if_changed(path, msgspec.msgpack.encode(states))
    return list(filter(None, damage))


class _Pages:
    def __init__(self, book: Book) -> None:
        self._book, self._folder, self._name = book, book.folder, book.assignment
        notebook = book.directory.autograded(_ANYBODY) / f"{self._name}.ipynb"
        paths = self._folder.result_path(_ANYBODY, self._name), self._folder.report_path(_ANYBODY, self._name), notebook
        # Joining thousands of paths would take longer than looking at the files.
        self._paths = [str(path).rpartition(_ANYBODY) for path in paths]

    def state(self, grade: Grade) -> _State:
        assert grade.scored
        work = (
            grade.attempt,
            grade.scored.verdicts,
            grade.scored.checks_digest,
            grade.standing.marks,
            self._book.handed_in(grade),
        )
        standing = grade.standing, grade.student.hand_in, grade.timing, self._book.facts.defined.title
        return _State(key_of(work), key_of(standing), self._written_at(grade.student.id))

    def _written_at(self, student: str) -> list[int]:
        times = []
        for (start, _, end), name in zip(self._paths, (student, student, gradebook_id(student)), strict=True):
            try:
                times.append(os.stat(start + name + end).st_mtime_ns)  # noqa: PTH116
            except FileNotFoundError:
                times.append(0)
        return times

    def write(self, grade: Grade, before: _State | None, state: _State) -> str:
        """Notes in `state` when the files were written. Gives what is wrong, if they cannot be."""
        student = grade.student.id
        try:
            result = self._book.result(grade)
        except Damaged as error:
            state.work = ""
            return f"The report of {student} is out of date. {error}"
        if before and (before.work, before.written_at) == (state.work, state.written_at):
            # A new deadline can touch a whole class, and changes nothing about the exercises.
            report = self._folder.report_path(student, self._name).read_bytes().decode()
            self._folder.save(result, with_new_heading(report, result))
        else:
            self._write_all(result, grade)
        state.written_at = self._written_at(student)
        return ""

    def _write_all(self, result: Result, grade: Grade) -> None:
        submitted, at = self._submitted(result.student), self._book.handed_in(grade)
        autograded = self._book.directory.autograded(result.student)
        write_if_changed(autograded / submitted.notebook.name, graded_notebook(result))
        write_stamp(autograded / TIMESTAMP, at)
        self._fill(submitted, grade)
        if submitted.is_ours:
            submitted.stamp(at)
        if (secret := submitted.path / SECRET).is_file() and not secret.is_symlink():
            write_if_changed(autograded / SECRET, secret.read_bytes())
        self._folder.save(result, render_report(result))

    def take_out(self, student: str) -> None:
        """All of this is a copy of what the archive holds, but for collected work, which stays."""
        submitted, result = self._submitted(student), self._folder.result_path(student, self._name)
        copies = [self._folder.report_path(student, self._name).parent, self._book.directory.autograded(student)]
        for folder in (*copies, *[submitted.path] * submitted.is_ours):
            shutil.rmtree(folder, ignore_errors=True)
            _remove_if_empty(folder.parent)
        result.unlink(missing_ok=True)
        _remove_if_empty(result.parent)

    def _fill(self, submitted: SubmittedFolder, grade: Grade) -> None:
        """Work that was collected there, or that a person has edited there, waits for a regrade."""
        assert grade.attempt
        if submitted.path.exists() and not self._book.is_copy(grade.student.id, submitted):
            shown = self._folder.load_if_whole(grade.student.id, self._name)
            if (shown and shown.work_digest == grade.work) or (grade.attempt.was_in_folder and submitted.is_collected):
                return
        if notebook := self._book.archive.notebook(grade.work):
            secret = sha256(f"{self._folder.secret} {submitted.path.parts[-2:]}".encode()).hexdigest()
            submitted.fill(notebook, secret, self._folder.private / "replaced")

    def _submitted(self, student: str) -> SubmittedFolder:
        return SubmittedFolder(self._book.directory.submitted(student), self._name)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
