from argparse import Namespace

from grader.classroom.gradebook.events import Extended
from grader.classroom.timeline import grade_line
from grader.commands.access import editing, record
from grader.commands.printing import say
from grader.errors import UsageError


def run(options: Namespace) -> int:
    with editing(options, may_start=True) as editor:
        people, policy = editor.book.people, editor.book.facts.policy
        if policy.due is None:
            raise UsageError(f"{options.assignment} has no due date to extend. Set one with `grader due`.")
        student, until = people.find(options.student), policy.read_time(options.until) if options.until else None
        if until and until <= policy.due:
            raise UsageError(f"That is no later than the due date, {policy.show(policy.due)}.")
        extension = Extended(student or options.student, bool(student), options.days or 0, until=until)
        book = record(editor, options, [extension])
    lines = [f"For {extension.who}, {book.assignment} is due at {policy.show(policy.extended(policy.due, extension))}."]
    if not student:
        lines.append(f"{people.unknown(options.student)} This holds for whoever comes to have that id, name or email.")
    elif (grade := book.grades.by_student.get(student)) and grade.attempt:
        lines += [grade_line(book, book.grades.by_student.get(each, grade)) for each in grade.attempt.members]
    say(lines)
    return 0
