"""Reads a result as an array or as a tuple of parts, or fails the check with the reason why it is neither."""

from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.comparing.data import numbers_of
from grader.checking.comparing.structure import not_numbers
from grader.checking.failures import Failure

RELATIVE_TOLERANCE = 1e-4
ABSOLUTE_TOLERANCE = 1e-6


def require_result(value: Any) -> None:
    if value is None:
        raise Failure(
            "returned-nothing",
            "Your function gave back `None`, which is what Python does when no `return` is reached.",
            "End it with `return` and the result. Printing a value does not return it.",
        )


def as_array(value: Any, what: str = phrases.RESULT) -> np.ndarray:
    """The learner's number or array as a NumPy array. Fails the check if it is anything else."""
    require_result(value)
    if (array := numbers_of(value)) is None:
        raise not_numbers(value, what)
    return array


def as_parts(value: Any, *names: str) -> tuple[Any, ...]:
    """The learner's result as a tuple with one part for each name."""
    require_result(value)
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not is_sequence or len(value) != len(names):
        raise Failure(
            "wrong-number-of-results",
            f"The result should be {len(names)} things: {', '.join(names)}.",
            "List them in that order, with commas between.",
            seen=f"The result is {phrases.value(value)}.",
            evidence=len(value) if is_sequence else -1,
        )
    return tuple(value)
