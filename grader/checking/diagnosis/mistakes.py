"""Recognises a known mistake by its symptoms on the public checks."""

import re
from typing import Any

import msgspec
import numpy as np

from grader.checking.failures import Failure, Mismatch, Raised

_MAX_VALUES = 256


class Symptom(msgspec.Struct, array_like=True):
    """How one check failed. Only a symptom with `values` or an error text is specific enough to name a mistake."""

    kind: str
    values: list[float] | None = None


Symptoms = dict[str, Symptom | None]  # by check; None where it passed


class KnownMistake(msgspec.Struct):
    cause: str
    why: str
    step: str
    near: str
    symptoms: Symptoms


def symptom_of(problem: BaseException) -> Symptom:
    if isinstance(problem, Mismatch):
        return _with_values(problem.what, problem.seen)
    if isinstance(problem, Failure) and problem.evidence is not None:
        return _with_values(problem.cause, problem.evidence)
    if isinstance(problem, Raised):
        return Symptom(f"{problem.error.kind}: {re.sub(r'[0-9]+', '#', problem.error.message)[:80]}", [])
    return Symptom(getattr(problem, "cause", type(problem).__name__))


def recognise(symptoms: Symptoms, mistakes: list[KnownMistake]) -> KnownMistake | None:
    """The mistake that fails the learner's first failing check in the same way, and that no other check rules out."""
    check, first = next(((check, symptom) for check, symptom in symptoms.items() if symptom), ("", None))
    if first is None or first.values is None:
        return None
    # Whole numbers and NaNs can agree by chance, so they need the other checks to bear them out.
    is_telling = any(np.isfinite(value) and value % 1 for value in first.values)
    candidates = [
        mistake
        for mistake in mistakes
        if _same(first, mistake.symptoms.get(check))
        and (is_telling or not any(_contradict(each, mistake.symptoms.get(name)) for name, each in symptoms.items()))
    ]

    def agreement(mistake: KnownMistake) -> int:
        return sum(_same(symptom, mistake.symptoms.get(name)) for name, symptom in symptoms.items())

    return max(candidates, key=agreement, default=None)


def _with_values(kind: str, values: Any) -> Symptom:
    array = np.asarray(values, dtype=float)
    flat = array.ravel()
    # The extremes keep a rare value, such as the one 1 among zeros, from being lost to sampling.
    sample = flat if flat.size <= _MAX_VALUES else [*flat[:: flat.size // _MAX_VALUES | 1], flat.min(), flat.max()]
    return Symptom(f"{kind} {array.shape}", [float(value) for value in sample])


def _same(first: Symptom | None, second: Symptom | None) -> bool:
    if first is None or second is None:
        return first is second
    ours, theirs = first.values or [], second.values or []
    scale = min(max((abs(value) for value in theirs if np.isfinite(value)), default=0), 1)
    same_form = first.kind == second.kind and len(ours) == len(theirs)
    return same_form and np.allclose(ours, theirs, rtol=2e-4, atol=1e-5 * scale, equal_nan=True)


def _contradict(first: Symptom | None, second: Symptom | None) -> bool:
    """Overflows and errors depend on the style of an answer, so only ordinary wrong numbers count against a match."""
    ordinary = all(symptom and symptom.values and np.isfinite(symptom.values).all() for symptom in (first, second))
    return ordinary and not _same(first, second)
