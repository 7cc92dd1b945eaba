"""What `grade`, `regrade` and `add` share: starting a run, and telling how it went."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.author.stubs import stubs_by_cell
from grader.batch.starting import Choices
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.course_folder.notebooks import source_notebook
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.run import Run
from grader.commands.access import command_line, finish
from grader.commands.printing import moved_lines, note_lines, say, some, warn
from grader.errors import GraderFault
from grader.reporting.terminal import Summary, console
from grader.reporting.text import printable
from grader.results.files import write_if_changed
from grader.results.result import Result

_NOT_PRINTED = ("picture", "illustration", "code", "answer_digest", "is_repeatable", "may_lack_code", "top_level")


def choices_in(options: Namespace) -> Choices:
    return Choices(options.jobs, not options.no_cache, not options.no_sandbox, options.scheduler)


def carry_out(run: Run, options: Namespace, deliveries: list[Delivery], rosters: list[Path]) -> None:
    source = None
    # A broken solution is reported with its exercise, and must not hold up the others.
    with suppress(GraderFault):
        source = stubs_by_cell(run.assignment)
    run.grade(command_line(options), deliveries, rosters)
    if source:
        book = run.editor.book
        write_if_changed(book.directory.source, source_notebook(*source, book.facts.defined.maxima))
    finish(run.editor)


def print_run(run: Run, before: Book, *, as_json: bool) -> int:
    """Gives the exit status."""
    book, summary = run.editor.book, Summary()
    grades = [grade for grade in book.graded if grade.student.id in run.students]

    def results() -> Iterator[Result]:
        """One at a time, so that a large class takes no more memory than a small one."""
        for result in map(book.result, grades):
            summary.add(result)
            yield result

    if as_json:
        sys.stdout.buffer.write(b"[")
        sys.stdout.buffer.writelines(b"," * bool(n) + _as_json(each, book) for n, each in enumerate(results()))
        sys.stdout.buffer.write(b"]\n")
    else:
        for _ in results():
            pass
        summary.show(console())
        _print_progress(before, book, grades[0].student.id if len(grades) == 1 else "<student>")
    warn(f"Not graded: {each.where}: {each.reason}" for each in run.skipped)
    warn(f"Held: {some(sorted(students))}: {reason}" for reason, students in summary.held.items())
    summary.show_faults()
    return 1 if summary.faults else 2 if any(each.is_work for each in run.skipped) else 0


def _print_progress(before: Book, book: Book, student: str) -> None:
    lines = ["", *(moved := moved_lines(before, book)), *[""] * bool(moved)]
    if waiting := [name for name, grade in book.grades.by_student.items() if grade.attempt and grade.standing.pending]:
        lines.append(f"No final grade yet: {some(waiting)}")
    if absent := [grade.student.id for grade in book.grades.absent()]:
        lines.append(f"Nothing to grade from: {some(absent)}")
    lines += note_lines(book)
    lines.append(f"Reports: {book.folder.report_path(student, book.assignment)}")
    lines.append(f"Class report: {book.folder.class_report_path(book.assignment)}")
    say(lines)


def _as_json(result: Result, book: Book) -> bytes:
    """The record, with the report's path in place of the parts that only the report and the cache need."""
    record = msgspec.to_builtins(result)
    del record["work_digest"], record["checks_digest"], record["seal"]
    for exercise in record["exercises"]:
        for key in _NOT_PRINTED:
            del exercise[key]
    report = printable(str(book.folder.report_path(result.student, result.assignment)))
    return msgspec.json.encode(record | {"report": report})
