"""Comparing numbers, arrays and tuples of them: first the kind, then the shape, then the values."""

from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.failures import Failure, Mismatch

RELATIVE_TOLERANCE = 1e-4
ABSOLUTE_TOLERANCE = 1e-6
_HALF_PRECISION_TOLERANCE = 1e-3


def require_result(value: Any) -> None:
    if value is None:
        raise Failure(
            "returned-nothing",
            "Your function gave back `None`, which is what Python does when no `return` is reached.",
            "End it with `return` and the result. Printing a value does not return it.",
        )


def as_array(value: Any, what: str = "the result") -> np.ndarray:
    """The learner's number or array as a NumPy array. Fails the check if it is anything else."""
    require_result(value)
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype == object and all(isinstance(item, int | float | np.number | np.bool_) for item in array.flat):
        array = array.astype(float)
    if array.dtype.kind not in "biuf":
        raise Failure(
            "wrong-type",
            f"{what[0].upper()}{what[1:]} should be a number or an array of numbers.",
            "Return the computed values themselves, not text, a layer, a function or several different things.",
            seen=f"Your function gave {phrases.value(value)}.",
        )
    return array


def as_parts(value: Any, *names: str) -> tuple[Any, ...]:
    """The learner's result as a tuple with one part for each name."""
    require_result(value)
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not is_sequence or len(value) != len(names):
        raise Failure(
            "wrong-number-of-results",
            f"The function should return {len(names)} things: {', '.join(names)}.",
            "List them after `return`, in that order, with commas between.",
            seen=f"Your function gave {phrases.value(value)}.",
            evidence=len(value) if is_sequence else -1,
        )
    return tuple(value)


def assert_matches(
    seen: Any,
    expected: Any,
    *,
    rtol: float = RELATIVE_TOLERANCE,
    atol: float = ABSOLUTE_TOLERANCE,
    what: str = "the result",
    along: Any = None,
) -> None:
    """The shapes must be equal, never broadcast, and the values close.

    `what` names the thing in the finding. Given the inputs as `along`, the report draws both curves.
    """
    array = as_array(seen, what)
    if array.dtype == np.float16:
        rtol = max(rtol, _HALF_PRECISION_TOLERANCE)
    mismatch = Mismatch(array.astype(float), np.asarray(expected, dtype=float), rtol, atol, what)
    if not mismatch.close(mismatch.seen, mismatch.expected):
        mismatch.along = along
        raise mismatch
