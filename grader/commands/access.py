"""How the instructor's commands open an output folder: to read it, or to change it."""

import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from grader.classroom.class_report.page import write_class_report
from grader.classroom.gradebook.book import Book, has_assignment, open_book
from grader.classroom.gradebook.editing import Editor, edit_book
from grader.classroom.gradebook.events import Event
from grader.classroom.gradebook.rosters import times_from_worksheet, with_rosters
from grader.commands.printing import warn
from grader.course import Course
from grader.errors import UsageError
from grader.results.folder import OutputFolder


def look_at(options: Namespace, *, may_start: bool = False) -> Book:
    """Writes nothing, and waits for nobody."""
    return open_book(_folder(options, may_start), options.assignment)


@contextmanager
def reading(options: Namespace) -> Iterator[Book]:
    """A look that takes `--roster` into account. A new roster is remembered, unless the command is refused."""
    stored = look_at(options)
    yield (book := _with_rosters(stored, options))
    if book != stored:
        with editing(options) as editor:
            record(editor, options, [])


@contextmanager
def editing(options: Namespace, *, may_start: bool = False) -> Iterator[Editor]:
    """With `may_start`, the assignment need not have been graded there yet. Nothing is stored before `record`."""
    with edit_book(_folder(options, may_start), options.assignment) as editor:
        editor.book = _with_rosters(editor.book, options)
        yield editor


def record(editor: Editor, options: Namespace, events: list[Event]) -> Book:
    book = editor.commit(editor.book.after(command_line(options), events))
    finish(editor)
    return book


def finish(editor: Editor) -> None:
    warn(editor.damage)
    if editor.book.facts.defined.maxima:
        write_class_report(editor.book)


def command_line(options: Namespace) -> str:
    """As it was typed, but for the paths of a long list."""
    return shlex.join(options.typed[:30]) + " ..." * (len(options.typed) > 30)


def _with_rosters(book: Book, options: Namespace) -> Book:
    if not (paths := getattr(options, "roster", [])):
        return book
    book, events = with_rosters(book, paths)
    command = shlex.join(f"--roster={path}" for path in paths)
    return book.after(command, [*events, *times_from_worksheet(book.after(command, events))])


def _folder(options: Namespace, may_start: bool) -> OutputFolder:
    folder, name = OutputFolder(options.out), options.assignment
    if not has_assignment(folder, name):
        if not may_start:
            graded = folder.assignments()
            has = f"It has {', '.join(graded)}." if graded else "Name the folder that `grader grade` wrote with --out."
            raise UsageError(f"{options.out} holds no grades for {name!r}. {has}")
        Course.open(options.course).assignment(name)
    return folder
