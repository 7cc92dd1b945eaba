"""What the instructor's commands tell of a class in the terminal."""

import sys
from collections.abc import Iterable

from grader.classroom.changes import moved_scores
from grader.classroom.gradebook.book import Book
from grader.reporting.text import one_line

_MAX_NAMES = 10


def say(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{one_line(line)}\n" for line in lines)


def warn(lines: Iterable[str]) -> None:
    if text := "\n".join(map(one_line, lines)):
        print(f"\x1b[33m{text}\x1b[0m" if sys.stderr.isatty() else text, file=sys.stderr)


def print_blanks(book: Book) -> None:
    warn(
        f"Blank: {student}: {grade.status}"
        for student, grade in book.grades.by_student.items()
        if grade.standing.pending
    )
    warn(f"Not graded: {each.where}: {each.reason}" for each in book.not_graded if each.is_work or each.student)
    print_notes(book)


def print_notes(book: Book) -> None:
    warn(f"Note: {line}" for line in note_lines(book))


def note_lines(book: Book) -> list[str]:
    return [
        f"{some(students)}: {note}" for note, students in book.grades.students_by_note().items()
    ] + book.grades.notes


def moved_lines(before: Book, after: Book) -> list[str]:
    lines = moved_scores(before, after)
    return lines and ["Scores that moved:", *lines]


def some(names: list[str]) -> str:
    return ", ".join(names[:_MAX_NAMES]) + (f" and {len(names) - _MAX_NAMES} more" if len(names) > _MAX_NAMES else "")
