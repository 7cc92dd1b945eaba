from argparse import Namespace

from grader.learner.resetting import reset_exercise
from grader.learner.workspace import find_exercise, open_workspace, working_file


def run(options: Namespace) -> int:
    assignment, name = find_exercise(open_workspace(options.course), options.exercise)
    path, _ = working_file(assignment)
    backup = reset_exercise(assignment, name, path)
    print(f"{name} is the stub again in {path.name}. If that file is open, reload it.")
    print(f"Your earlier version is in {backup}")
    return 0
