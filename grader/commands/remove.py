from argparse import Namespace

from grader.classroom.gradebook.events import Removed
from grader.commands.access import editing, record
from grader.commands.printing import say


def run(options: Namespace) -> int:
    with editing(options) as editor:
        student, number = editor.book.grade_of(options.student).student.id, len(editor.book.history) + 1
        record(editor, options, [Removed(student)])
    name = options.assignment
    say([f"{student} is out of {name}, whatever later downloads hold. To take this back: grader undo {name} {number}"])
    return 0
