from argparse import Namespace

from grader.batch.starting import Choices, assignment_with_answers
from grader.classroom.gradebook.editing import edit_book
from grader.classroom.run import Run
from grader.commands.runs import carry_out
from grader.errors import GraderFault
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    folder = OutputFolder(options.out)
    for assignment in [assignment_with_answers(options.course, name) for name in options.assignments]:
        with edit_book(folder, assignment.name) as editor:
            carry_out(added := Run(assignment, editor, Choices(options.jobs)), options, [], [])
        if added.faults:
            raise GraderFault("\n".join(added.faults))
        print(f"Added {assignment.name} to {folder.root}. Next: nbgrader generate_assignment {assignment.name}")
    return 0
