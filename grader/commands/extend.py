from argparse import Namespace

from grader.classroom.gradebook.deadlines import Extension
from grader.commands.access import graded_student, ledger_in, unknown_student
from grader.errors import UsageError
from grader.reading.submission import HandIn
from grader.reporting.text import grade_line, printable
from grader.results.names import gradebook_id


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment, may_start=True, course=options.course) as ledger:
        policy, due = ledger.policy, ledger.database.due
        if due is None:
            raise UsageError(f"{ledger.assignment} has no due date to extend. Set one with `grader due`.")
        student, person = graded_student(ledger, options.student), ledger.roster.find(options.student, HandIn())
        name = student or (person.id if person else options.student)
        stored = ledger.folder.load(student, ledger.assignment) if student else None
        for known_as in ledger.names_of(stored) if stored else [name.casefold()]:
            policy.extensions.pop(known_as, None)
        if not options.clear:
            extension = Extension(options.days or 0, policy.read_time(options.until) if options.until else None)
            if extension.until and extension.until <= due:
                raise UsageError(f"That is no later than the due date, {policy.show(due)}.")
            policy.extensions[name.casefold()], due = extension, policy.extended(due, extension)
        ledger.records.keep(policy)
        lines = [f"For {name}, {ledger.assignment} is due at {policy.show(due)}."]
        if student:
            with ledger.database.rows(gradebook_id(student)) as rows:
                rows.submission.set(extension=None)
            lines += [grade_line(result) for result in [ledger.settled(student)] if result]
        elif not person:
            lines.append(
                f"{unknown_student(ledger, name)} This holds for whoever comes to have that id, name or email."
            )
    print(printable("\n".join(lines)))
    return 0
