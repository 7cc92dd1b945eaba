from argparse import Namespace

from grader.learner.progress import current_assignment, hints_text, next_problem, states_of
from grader.learner.workspace import find_exercise, open_workspace


def run(options: Namespace) -> int:
    course = open_workspace(options.course)
    if options.exercise:
        print(hints_text(*find_exercise(course, options.exercise)))
        return 0
    assignment = current_assignment(course)
    name = next_problem(states_of(assignment))
    print(hints_text(assignment, name) if name else "Every check passes, so there is nothing to hint at.")
    return 0
