from argparse import Namespace

from grader.author.stubs import solved_cell
from grader.checking.verdict import DONE
from grader.commands.score import STUDENT, full_assignment, own_grades
from grader.learner.workspace import find_exercise, open_workspace
from grader.reading.solution import read_solution


def run(options: Namespace) -> int:
    workspace = open_workspace(options.course)
    assignment, name = find_exercise(workspace, options.exercise)
    solution = read_solution(full_assignment(assignment)).programs[name]
    result = own_grades(workspace).load(STUDENT, assignment.name)
    if not (result and any(each.name == name and each.outcome in DONE for each in result.exercises)):
        print(f"Pass {name} first: `grader score {assignment.name}` grades it, and `grader hint {name}` helps.")
        return 1
    print(
        "\n\n".join(each.text for each in solution.shown.statements) or solved_cell(full_assignment(assignment), name)
    )
    return 0
