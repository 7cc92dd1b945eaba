from argparse import Namespace
from pathlib import Path

from grader.batch.starting import assignment_with_answers
from grader.classroom.exports.gradescope.autograder import write_autograder
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    assignment, folder = assignment_with_answers(options.course, options.assignment), OutputFolder(options.out)
    target = options.to or Path(f"{assignment.name}-autograder.zip")
    # With the output folder's secret, both give a submission the same hidden inputs.
    write_autograder(assignment, folder.secret if folder.private.is_dir() else None, options.visibility, target)
    print(f"{target} is ready to upload. It holds the answers, so keep it from the class.")
    return 0
