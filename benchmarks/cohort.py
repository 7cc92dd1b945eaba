"""A seeded class of distinct submissions, mixed from the course's own right answers and mistakes."""

import random

from grader.authoring.answers import read_alternatives, read_mistakes
from grader.course import Assignment
from grader.reading.program import Program
from grader.reading.work import read_solution

SHARE_RIGHT = 0.8
Answers = dict[str, str]  # code by exercise


def make_cohort(assignment: Assignment, size: int, seed: int) -> list[Answers]:
    right = [*read_solution(assignment).programs.values(), *(each.program for each in read_alternatives(assignment))]
    wrong = [each.program for each in read_mistakes(assignment)]
    rng = random.Random(seed)
    cohort: list[Answers] = []
    while len(cohort) < size:
        answers = {
            name: _pick(rng, right if rng.random() < SHARE_RIGHT else wrong, name) for name in assignment.exercises
        }
        if answers not in cohort:
            cohort.append(answers)
    return cohort


def _pick(rng: random.Random, programs: list[Program], name: str) -> str:
    return code_of(rng.choice([program for program in programs if program.name == name]))


def code_of(program: Program) -> str:
    return "\n".join(statement.text for statement in program.statements)
