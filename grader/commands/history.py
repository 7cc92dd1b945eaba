from argparse import Namespace

from grader.classroom.timeline import history_lines
from grader.commands.access import look_at
from grader.commands.printing import say


def run(options: Namespace) -> int:
    book, name = look_at(options), options.student
    # Somebody whose work has all been undone is still in the history.
    is_in_history = any(name in attempt.members for attempt in book.facts.every_attempt.values())
    student = name and (book.people.find(name) or (name if is_in_history else book.people.require(name)))
    say(history_lines(book, student))
    return 0
