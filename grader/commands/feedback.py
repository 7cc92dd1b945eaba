from argparse import Namespace
from pathlib import Path

from grader.classroom.exports.feedback import write_feedback
from grader.commands.access import reading
from grader.commands.printing import say, warn


def run(options: Namespace) -> int:
    suffix = "" if options.format == "files" else f"-{options.format}.zip"
    target = options.to or Path(f"{options.assignment}-feedback{suffix}")
    with reading(options) as book:
        warn(f"Held back: {grade.student.id}: {grade.status}" for grade in book.graded if grade.standing.pending)
        count, notes = write_feedback(options.format, book, target)
    warn(notes)
    say([f"{count} report{'s' * (count != 1)} in {target}"])
    return 0
