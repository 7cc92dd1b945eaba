from argparse import Namespace

from grader.errors import GraderFault
from grader.recording.folder import OutputFolder
from grader.teaching.engine import Choices, assignment_with_answers
from grader.teaching.marking import Run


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
