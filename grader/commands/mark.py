from argparse import Namespace

from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.events import Commented, Decided, Event, Marked
from grader.classroom.gradebook.grades import Grade
from grader.classroom.marking_sheet import marking_lines
from grader.classroom.timeline import earlier_entries, grade_line
from grader.commands.access import editing, reading, record
from grader.commands.printing import say, warn
from grader.errors import UsageError
from grader.reading.submission import HandIn
from grader.reporting.text import points
from grader.results.result import Mark


def run(options: Namespace) -> int:
    if (options.points, options.comment, options.total) == (None, None, None) and not (options.excuse or options.clear):
        return _show(options)
    _require_one_kind(options)
    with editing(options) as editor:
        before = editor.book
        grade = before.grade_of(options.student, options.attempt)
        if options.exercise:
            events = _marks(before, grade, options)
            warn(earlier_entries(before, grade.student.id, options.exercise, tuple(map(type, events))))
        else:
            events = [_decision(before, grade, options)]
        book = record(editor, options, events)
    students = [grade.student.id, *(grade.standing.partners if options.exercise else ())]
    say(grade_line(book, book.grades.by_student[each]) for each in students if each in book.grades.by_student)
    return 0


def _show(options: Namespace) -> int:
    with reading(options) as book:
        if options.student:
            grades = [book.grade_of(options.student, options.attempt)]
        elif options.attempt:
            raise UsageError("Name the student whose attempt this is.")
        else:
            grades = [grade for grade in book.graded if grade.standing.pending]
        if options.exercise and options.exercise not in book.facts.defined.maxima:
            raise _no_such_exercise(book, options.exercise)
        say(marking_lines(book, grades, options.exercise))
    return 0


def _no_such_exercise(book: Book, exercise: str) -> UsageError:
    maxima = book.facts.defined.maxima
    return UsageError(f"{book.assignment} has no exercise {exercise!r}. It has: {', '.join(maxima)}.")


def _require_one_kind(options: Namespace) -> None:
    if not options.student:
        raise UsageError("Name the student.")
    for_whole = (options.total is not None) + options.excuse
    for_exercise = options.points is not None or options.comment is not None
    if options.exercise and (for_whole or options.clear == for_exercise):
        raise UsageError("Give POINTS, --comment or both; or else --clear. --total and --excuse take no exercise.")
    if not options.exercise and (for_exercise or for_whole + options.clear != 1):
        raise UsageError("Name an exercise; or for the whole assignment give one of --total, --excuse and --clear.")


def _marks(book: Book, grade: Grade, options: Namespace) -> list[Event]:
    maxima, exercise = book.facts.defined.maxima, options.exercise
    if exercise not in maxima and not (options.clear and exercise in grade.standing.marks):
        raise _no_such_exercise(book, exercise)
    if (options.points or 0) > (most := maxima.get(exercise, 0)):
        raise UsageError(f"{exercise} is worth at most {points(most)} points.")
    students, events = (grade.student.id, *grade.standing.partners), list[Event]()
    earlier = grade.standing.marks.get(exercise, Mark())
    if options.clear or options.points is not None:
        events.append(
            Marked(students, exercise, grade.work, options.points, 0 if options.clear else earlier.extra, most)
        )
    if (options.clear and earlier.comment) or options.comment is not None:
        events.append(Commented(students, exercise, grade.work, options.comment or ""))
    return events


def _decision(book: Book, grade: Grade, options: Namespace) -> Decided:
    if (options.total or 0) > (most := book.facts.defined.max_score):
        raise UsageError(f"{book.assignment} is worth at most {points(most)} points.")
    if grade.standing.given is not None or grade.standing.is_excused:
        warn([f"Before: {grade_line(book, grade)}"])
    student = grade.student
    known_as = HandIn() if grade.attempt else HandIn(key=student.id, name=student.name, email=student.email)
    return Decided(student.id, grade.work, options.total, options.excuse, known_as)
