from argparse import Namespace

from grader.batch.starting import Choices, assignment_with_answers
from grader.classroom.run import Run
from grader.errors import GraderFault
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    assignments = [assignment_with_answers(options.course, name) for name in options.assignments]
    with OutputFolder(options.out).locked() as folder:
        for assignment in assignments:
            added = Run(assignment, folder, [])
            added.grade([], Choices(options.jobs), [])
            if added.faults:
                raise GraderFault("\n".join(added.faults))
            print(f"Added {assignment.name} to {folder.root}. Next: nbgrader generate_assignment {assignment.name}")
    return 0
