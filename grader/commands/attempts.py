from argparse import Namespace

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.events import Chosen, Event, Ruled
from grader.classroom.timeline import attempt_lines, grade_line
from grader.commands.access import editing, look_at, record
from grader.commands.printing import moved_lines, print_notes, say
from grader.errors import UsageError


def run(options: Namespace) -> int:
    if (options.choose or options.clear) and not options.student:
        raise UsageError("Name the student whose attempt you are choosing.")
    if options.counts and options.student:
        raise UsageError("--counts is for the whole class. For one student, use --choose.")
    if options.choose or options.clear or options.counts:
        with editing(options, may_start=bool(options.counts)) as editor:
            before = editor.book
            book = record(editor, options, [_event(before, options)])
        say(moved_lines(before, book))
    else:
        book = look_at(options)
    if options.student:
        grades = [book.grade_of(options.student)]
    else:
        grades = [grade for grade in book.grades.by_student.values() if len(grade.tried) > 1]
        say([f"The {book.facts.policy.counts} attempt counts. Students with more than one: {len(grades)}."])
    say(line for grade in grades for line in (grade_line(book, grade), *attempt_lines(book, grade)))
    if not options.student:
        print_notes(book)
    return 0


def _event(book: Book, options: Namespace) -> Event:
    if options.counts:
        return Ruled({"counts": options.counts})
    grade = book.grade_of(options.student, options.choose)
    return Chosen(
        (grade.student.id, *grade.standing.partners), grade.attempt.id if options.choose and grade.attempt else None
    )
