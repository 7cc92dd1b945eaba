from argparse import Namespace
from pathlib import Path

from grader.batch.starting import assignment_with_answers
from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.classroom.intake.files import files_in_folder
from grader.classroom.intake.layouts import collected
from grader.classroom.run import Run
from grader.commands.access import editing
from grader.commands.runs import carry_out, choices_in, print_run
from grader.course import Course


def run(options: Namespace) -> int:
    with editing(options) as editor:
        book = editor.book
        defined, kept = book.facts.defined, book.directory.submitters()
        last_course = Path(defined.course or Course.bundled().root) if defined.checks_digest else None
        assignment = assignment_with_answers(options.course or last_course, book.assignment)
        students = {*kept, *(name for name, grade in book.grades.by_student.items() if grade.attempt)}
        if options.student:
            students = {each if each in kept else book.people.require(each) for each in options.student}
        graded, deliveries = Run(assignment, editor, choices_in(options), students=students), []
        for student in sorted(students & kept.keys()):
            if files := list(files_in_folder(kept[student], lambda _: True)):
                found: Delivery | Skipped = collected(student, files)
                if isinstance(found, Skipped):
                    graded.skipped.append(found)
                else:
                    found.is_kept = True
                    deliveries.append(found)
        carry_out(graded, options, deliveries, [])
        return print_run(graded, book, as_json=options.json)
