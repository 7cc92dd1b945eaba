import secrets
from argparse import Namespace
from pathlib import Path

from grader.batch.starting import assignment_with_answers
from grader.classroom.exports.gradescope.packing import write_autograder
from grader.classroom.exports.gradescope.resources import advice, recommended_timeout
from grader.classroom.exports.gradescope.settings import Settings
from grader.results.folder import OutputFolder


def run(options: Namespace) -> int:
    assignment, folder = assignment_with_answers(options.course, options.assignment), OutputFolder(options.out)
    target = options.to or Path(f"{assignment.name}-autograder.zip")
    minutes = options.timeout or recommended_timeout(assignment)
    # With the output folder's secret, both give a submission the same hidden inputs.
    secret = folder.secret if folder.private.is_dir() else secrets.token_hex(32)
    write_autograder(assignment, Settings(assignment.name, options.visibility, minutes, secret), target)
    print(f"{target} is ready to upload. It holds the answers, so keep it from the class.")
    print(advice(assignment, minutes))
    return 0
