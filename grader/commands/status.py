from argparse import Namespace

from grader.learner.progress import current_assignment, states_of
from grader.learner.workspace import open_workspace
from grader.reporting.text import progress_line, state_line


def run(options: Namespace) -> int:
    course = open_workspace(options.course)
    current = course.assignment(options.assignment) if options.assignment else current_assignment(course)
    width = max(map(len, course.assignment_names()))
    for assignment in course.assignments([]):
        states = states_of(assignment)
        print(f"{assignment.name:{width}}  {progress_line(states)}")
        if assignment == current:
            print("".join(f"    {state_line(name, state)}\n" for name, state in states.items()), end="")
    return 0
