from argparse import Namespace

from grader.classroom.gradebook.events import Change, Undone
from grader.classroom.gradebook.facts import undone_changes
from grader.classroom.gradebook.history import FORMGRADER
from grader.classroom.gradebook.migration import IMPORT
from grader.classroom.timeline import change_line
from grader.commands.access import editing, record
from grader.commands.printing import moved_lines, say
from grader.errors import UsageError


def run(options: Namespace) -> int:
    with editing(options) as editor:
        before = editor.book
        change = _change(before.history, options.number)
        book = record(editor, options, [Undone(change.number)])
    moved = moved_lines(before, book) or ["No score that was there has moved."]
    again = f"To take this back: grader undo {book.assignment} {len(before.history) + 1}"
    say([f"Undone: {change_line(before, change)}", *moved, again])
    return 0


def _change(history: list[Change], number: int | None) -> Change:
    """With no number, the last command that still has effect, so that undoing twice goes two commands back."""
    undone = undone_changes(history)
    if number in undone:
        raise UsageError(f"Change {number} is undone already.")
    for change in reversed(history):
        is_meant = (
            change.number == number
            if number
            else change.number not in undone and not isinstance(change.events[0], Undone)
        )
        if is_meant and not number and change.by == FORMGRADER:
            raise UsageError(
                f"The last change, {change.number}, was made in formgrader. Give the number of the one to undo; "
                "`grader history` lists them."
            )
        if is_meant and change.command != IMPORT:
            return change
    raise UsageError(f"There is no {f'change {number}' if number else 'command'} to undo. `grader history` lists them.")
