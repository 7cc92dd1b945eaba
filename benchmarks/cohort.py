"""A seeded class of distinct submissions, mixed from the course's own right answers and mistakes."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass

from grader.author.answers import read_alternatives, read_mistakes
from grader.course import Assignment
from grader.reading.program import Program
from grader.reading.solution import read_solution

SHARE_RIGHT = 0.8
LEAST_SHARE_RIGHT = 0.7
_REDRAWS = 30
Answers = dict[str, str]  # code by exercise


@dataclass(frozen=True)
class Student:
    name: str
    answers: Answers
    mistakes: int = 0
    is_repeat: bool = False  # differs from an earlier student only by a comment


def make_cohort(assignment: Assignment, size: int, seed: int) -> list[Student]:
    """A smaller cohort is the start of a larger one, and every such start has the least share of right answers."""
    alternatives = [each.program for each in read_alternatives(assignment)]
    right = _code_by_exercise(assignment, [*read_solution(assignment).programs.values(), *alternatives])
    wrong = _code_by_exercise(assignment, [each.program for each in read_mistakes(assignment)])
    rng, tested = random.Random(seed), tested_exercises(assignment)
    cohort: list[Student] = []
    seen: set[tuple[str, ...]] = set()
    mistakes = 0
    for number in range(size):
        allowed = int((1 - LEAST_SHARE_RIGHT) * (number + 1) * len(tested)) - mistakes
        slips = [name for name in tested if wrong[name] and rng.random() >= SHARE_RIGHT]
        slips = rng.sample(slips, min(len(slips), allowed))
        mistakes += len(slips)
        # Only the code is redrawn. Redrawing the slips too would favour mistakes, of which there are more.
        for _ in range(_REDRAWS):
            codes = tuple(rng.choice((wrong if name in slips else right)[name]) for name in assignment.exercises)
            if not (is_repeat := codes in seen):
                break
        seen.add(codes)
        student = f"student{number:04}"
        signature = f"\n# {student}" if is_repeat else ""
        answers = {name: code + signature for name, code in zip(assignment.exercises, codes, strict=True)}
        cohort.append(Student(student, answers, len(slips), is_repeat))
    return cohort


def tested_exercises(assignment: Assignment) -> list[str]:
    """All but the written answers."""
    return [name for name, exercise in assignment.exercises.items() if not exercise.written_points]


def share_right(assignment: Assignment, cohort: list[Student]) -> float:
    return 1 - sum(student.mistakes for student in cohort) / (len(cohort) * len(tested_exercises(assignment)))


def code_of(program: Program) -> str:
    return "\n".join(statement.text for statement in program.statements)


def _code_by_exercise(assignment: Assignment, programs: list[Program]) -> dict[str, list[str]]:
    codes = defaultdict(list)
    for program in programs:
        code = code_of(program)
        # An answer may bring its own copy of another exercise, which must not replace the student's answer to that one.
        for other in assignment.exercises.keys() - {program.name}:
            if re.search(rf"^def {other}\(", code, re.M):
                code = re.sub(rf"(?<![\w.]){other}\(", f"own_{other}(", code)
        codes[program.name].append(code)
    return codes
