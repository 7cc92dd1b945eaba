"""The names besides its own that an exercise's checks ask an answer for, as in `learner.X_test`."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from grader.course import Assignment
from grader.reading.cells import parse_quietly
from grader.reading.names import FUNCTIONS

Side = Literal["learner", "reference"]
_ABOUT_LEARNING = {"assert_accurate", "assert_learns", "evaluate", "predict", "probabilities", "score", "trained"}


def names_used(assignment: Assignment, side: Side) -> dict[str, frozenset[str]]:
    """The reference also stands in for a learner, so it needs the names of both sides."""
    left_out = ("", "reference") if side == "learner" else ("",)
    return {
        exercise: frozenset(name for owner, name in asked if owner not in left_out and name != exercise)
        for exercise, asked in _asked_of(assignment).items()
    }


def judged_as_trained(assignment: Assignment) -> set[str]:
    """The exercises whose checks look at what a model has learnt, and not only at how it is built."""
    return {name for name, asked in _asked_of(assignment).items() if any(not owner for owner, _ in asked)}


def _asked_of(assignment: Assignment) -> dict[str, set[tuple[str, str]]]:
    paths = (assignment.public_checks, assignment.hidden_checks)
    texts = tuple(path.read_bytes().decode("utf-8-sig", "replace") for path in paths if path.is_file())
    found: dict[str, set[tuple[str, str]]] = {name: set() for name in assignment.exercises}
    for check, asked in _asked_by_checks(texts, frozenset(assignment.exercises)).items():
        if exercise := assignment.exercise_checked_by(check):
            found[exercise] |= asked
    return found


@lru_cache(64)
def _asked_by_checks(texts: tuple[str, ...], exercises: frozenset[str]) -> dict[str, set[tuple[str, str]]]:
    """What each function, and those that it names, read from a fixture. Words about learning have no owner."""
    asked: dict[str, set[tuple[str, str]]] = {}
    named: dict[str, set[str]] = {}
    for node in (each for text in texts for each in _statements(text) if isinstance(each, FUNCTIONS)):
        parts = list(ast.walk(node))
        parameters = {part.arg for part in parts if isinstance(part, ast.arg)}
        named.setdefault(node.name, set()).update(part.id for part in parts if isinstance(part, ast.Name))
        asked.setdefault(node.name, set()).update(
            (owner, name)
            for owner, name in _attributes(parts)
            # A step such as `lambda answer: answer.model` is given a fixture under another name.
            if owner in ("learner", "reference") or (owner in parameters and name in exercises)
        )
        words = {getattr(part, field, None) for part in parts for field in ("id", "attr", "arg")}
        asked[node.name].update(("", word) for word in _ABOUT_LEARNING & words)
    for function, reached in named.items():
        while more := {name for each in reached & named.keys() for name in named[each]} - reached:
            reached |= more
        asked[function].update(*(asked[each] for each in reached & asked.keys()))
    return asked


def _attributes(parts: list[ast.AST]) -> Iterator[tuple[str, str]]:
    for part in parts:
        if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            yield part.value.id, part.attr


def _statements(text: str) -> list[ast.stmt]:
    # The worker reports a check module that cannot be imported.
    with suppress(SyntaxError):
        return parse_quietly(text).body
    return []
