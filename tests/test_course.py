"""The bundled course. `make seeds` runs the training exercises on 50 seeds, and `grader verify` adds the mutants."""

from collections import Counter

import pytest

from grader.author.answers import read_alternatives, read_mistakes
from grader.author.verifying import verify
from tests.support import COURSE

ASSIGNMENTS = COURSE.assignments([])
# These say what was seen, and not why.
UNEXPLAINED = {"check-failed", "exception", "low-score"}
UNEXPLAINED |= {f"wrong-{each}" for each in ("columns", "counts", "regions", "shape", "values")}
SHORT_SWEEP = {"essentials": "build_circles_model", "training": "build_regression_model", "heart": "train_heart_model"}


def problems(pool, assignment, names, seeds):
    found = verify(pool, assignment, names, seeds, mutate=False, tick=lambda _: None)
    assert found.problems or found.runs["mistake"] >= 3 * len(seeds)
    return dict(found.problems)


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_right_answers_pass_and_each_mistake_fails_with_its_cause(pool, assignment):
    assert problems(pool, assignment, list(assignment.exercises), range(1)) == {}


@pytest.mark.parametrize(("name", "exercise"), SHORT_SWEEP.items())
def test_training_verdicts_hold_on_other_seeds(pool, name, exercise):
    assert problems(pool, COURSE.assignment(name), [exercise], range(100, 102)) == {}


@pytest.mark.parametrize("assignment", ASSIGNMENTS, ids=lambda each: each.name)
def test_every_exercise_has_a_lesson_hints_other_right_answers_and_mistakes(assignment):
    right = Counter(answer.program.name for answer in read_alternatives(assignment))
    named = Counter(each.program.name for each in read_mistakes(assignment) if each.mistake.cause not in UNEXPLAINED)
    assert len((assignment.folder / "README.md").read_text().split()) > 250
    for name, exercise in assignment.exercises.items():
        assert len(exercise.hints) == 3, name
        assert exercise.written_points or min(right[name], named[name]) >= 3, name
