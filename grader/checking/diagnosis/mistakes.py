"""Recognises a known mistake by its symptoms on the public checks."""

import math
import re
from typing import Any

import msgspec
import numpy as np

from grader.checking.failures import Failure, Mismatch, Raised
from grader.checking.seals import fits, seal

_MAX_VALUES = 256
_RTOL, _ATOL = 2e-4, 1e-5


class Symptom(msgspec.Struct, array_like=True, omit_defaults=True):
    """How one check failed. Only a symptom with `values` or an error text is specific enough to name a mistake."""

    kind: str
    values: list[float] | None = None
    seal: str = ""  # stands for both, where they could give the right answer away
    seals_ordinary_numbers: bool = False

    @property
    def has_ordinary_numbers(self) -> bool:
        return self.seals_ordinary_numbers or bool(self.values and np.isfinite(self.values).all())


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


def sealed(symptoms: Symptoms) -> Symptoms:
    """Symptoms that `recognise` still matches, but that do not show a mistake's values: those may be nearly right."""

    def hidden(symptom: Symptom) -> Symptom:
        values = symptom.values or []
        # The seal shows its tolerance, so that must not follow the values closely.
        scale = 100.0 ** math.ceil(math.log(size, 100)) if (size := _scale(values)) else 0
        return Symptom("", None, seal((symptom.kind, values), _RTOL, _ATOL * scale), symptom.has_ordinary_numbers)

    return {check: each if each is None or each.seal else hidden(each) for check, each in symptoms.items()}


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
    if second.seal:
        return fits((first.kind, ours), second.seal)
    same_form = first.kind == second.kind and len(ours) == len(theirs)
    return same_form and np.allclose(ours, theirs, rtol=_RTOL, atol=_ATOL * _scale(theirs), equal_nan=True)


def _scale(values: list[float]) -> float:
    return min(max((abs(value) for value in values if np.isfinite(value)), default=0), 1)


def _contradict(first: Symptom | None, second: Symptom | None) -> bool:
    """Overflows and errors depend on the style of an answer, so only ordinary wrong numbers count against a match."""
    ordinary = all(symptom and symptom.has_ordinary_numbers for symptom in (first, second))
    return ordinary and not _same(first, second)
