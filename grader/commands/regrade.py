from argparse import Namespace
from pathlib import Path

from grader.batch.starting import assignment_with_answers
from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.classroom.intake.files import files_in_folder
from grader.classroom.intake.layouts import collected
from grader.classroom.run import Run
from grader.commands.access import choices_in, ledger_in, require_student
from grader.commands.printing import print_run
from grader.results.names import student_of


def run(options: Namespace) -> int:
    with ledger_in(options.out, options.assignment) as ledger:
        assignment = assignment_with_answers(options.course or ledger.records.course(), ledger.assignment)
        kept = {student_of(identifier): path for identifier, path in ledger.directory.submitters().items()}
        students = {*kept, *ledger.folder.students(assignment.name)}
        if options.student:
            students = {each if each in kept else require_student(ledger, each) for each in options.student}
        graded, deliveries = Run(assignment, ledger.folder, []), []
        for found in (_kept_work(student, kept.pop(student, None)) for student in sorted(students)):
            if isinstance(found, Skipped):
                graded.skipped.append(found)
            else:
                deliveries.append(found)
        graded.grade(deliveries, choices_in(options), [])
        return print_run(graded, as_json=options.json)


def _kept_work(student: str, folder: Path | None) -> Delivery | Skipped:
    if not (files := list(files_in_folder(folder, lambda _: True)) if folder else []):
        return Skipped(
            student, "the work is not in submitted/; grade its download again", is_work=True, student=student
        )
    found = collected(student, files)
    if isinstance(found, Delivery):
        found.is_kept = True
    return found
