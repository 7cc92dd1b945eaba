"""Checks as pytest collects them, and how one is run."""

import inspect
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pytest

from grader.checking.reference import Reference
from grader.checking.session import Session
from grader.course import Assignment
from grader.errors import GraderFault


def points(amount: float) -> pytest.MarkDecorator:
    """What a hidden check is worth."""
    return pytest.mark.points(amount)


@dataclass(frozen=True)
class Bench:
    """What the fixtures hand to the check that is running."""

    session: Session
    reference: Reference
    rng: np.random.Generator


BENCH = pytest.StashKey[Bench]()


@dataclass(frozen=True)
class Check:
    item: pytest.Function
    exercise: str
    hidden: bool
    points: float

    @property
    def name(self) -> str:
        return f"{'hidden' if self.hidden else 'public'}/{self.item.name}"

    @property
    def title(self) -> str:
        return (inspect.getdoc(self.item.function) or self.item.name).split("\n")[0]

    def run(self, bench: Bench) -> None:
        """Raises whatever the check raises. It can be run again and again without a new collection."""
        item = self.item
        item.stash[BENCH] = bench
        item._initrequest()
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.ihook.pytest_runtest_call(item=item)
        finally:
            item.ihook.pytest_runtest_teardown(item=item, nextitem=item.session)
            del item.stash[BENCH]


def checks_by_exercise(assignment: Assignment, items: Iterable[pytest.Item]) -> dict[str, list[Check]]:
    """Public checks come first."""
    checks: dict[str, list[Check]] = {name: [] for name in assignment.exercises}
    for item in sorted(items, key=lambda item: item.path.resolve() == assignment.hidden_checks):
        path = item.path.resolve()
        if path not in (assignment.public_checks, assignment.hidden_checks) or not isinstance(item, pytest.Function):
            continue
        if not (exercise := assignment.exercise_checked_by(item.originalname)):
            raise GraderFault(f"{item.nodeid} belongs to no exercise. Start its name with test_<exercise>.")
        hidden = path == assignment.hidden_checks
        check = Check(item, exercise, hidden, _points_of(item) if hidden else 0)
        checks[check.exercise].append(check)
    return checks


def _points_of(item: pytest.Function) -> float:
    marker = item.get_closest_marker("points")
    amount = marker.args[0] if marker else None
    if not isinstance(amount, int | float) or not 0 < amount < math.inf:
        raise GraderFault(f"{item.nodeid} is a hidden check, so it needs @points(n) with n above 0.")
    return float(amount)
