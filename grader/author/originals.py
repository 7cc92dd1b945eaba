"""Compares an assignment with tensorgrade's own course, from which it may have been copied."""

from collections.abc import Iterator

from grader.author.answers import Answer, read_mistakes
from grader.checking.verdict import Verdict
from grader.course import Assignment, Course
from grader.reading.solution import read_solution


def public_solutions(assignment: Assignment) -> Iterator[Answer]:
    """Those that have the name of one of its exercises."""
    for original in _originals(assignment):
        for name, program in read_solution(original).programs.items():
            if name in assignment.exercises and not original.exercises[name].written_points:
                yield Answer(f"the public solution of {name}", program)


def outdated_mistakes(assignment: Assignment, public_solution: Verdict) -> list[str]:
    """Putting a copied mistake right leads to the public solution. Where that now fails, its explanation misleads."""
    if public_solution.outcome not in ("wrong", "crashed"):
        return []
    copied = {each.text for original in _originals(assignment) for each in read_mistakes(original)}
    return [
        each.label
        for each in read_mistakes(assignment)
        if each.program.name == public_solution.name and each.text in copied
    ]


def _originals(assignment: Assignment) -> list[Assignment]:
    bundled = Course.bundled()
    others = [] if assignment.course == bundled else bundled.assignments([])
    return [each for each in others if not each.exercises.keys().isdisjoint(assignment.exercises)]
