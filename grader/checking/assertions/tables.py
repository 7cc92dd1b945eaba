"""Comparing tables whose columns may come in any order."""

from typing import Any

import numpy as np

from grader.checking.assertions.arrays import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, as_array, require_result
from grader.checking.concealed import Concealed, summary_of
from grader.checking.failures import Failure
from grader.checking.seals import columns_fit, seal_columns

_MAX_NAMED = 4
_TOLERANCES = RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE


def assert_same_columns(seen: Any, expected: Any, what: str = "the table") -> None:
    """`expected` is a DataFrame, whose column names are used in the finding. `seen` must be numeric throughout."""
    require_result(seen)
    _assert_numeric(seen)
    table = as_array(seen, what).astype(float)
    if isinstance(expected, Concealed):
        return _assert_sealed_columns(table, expected, what)
    wanted = expected.to_numpy(dtype=float)
    if table.ndim != 2 or len(table) != len(wanted):
        found, right = f"The shape of {what} is {table.shape}.", f"It should be {wanted.shape}."
        raise Failure("wrong-shape", seen=found, expected=right, evidence=table.shape)
    spare, missing = list(table.T), []
    for name, column in zip(expected.columns, wanted.T, strict=True):
        matches = (n for n, each in enumerate(spare) if np.allclose(each, column, *_TOLERANCES, equal_nan=True))
        if (match := next(matches, None)) is None:
            missing.append(name)
        else:
            del spare[match]
    if missing or spare:
        named = ", ".join(map(str, missing[:_MAX_NAMED])) + ", ..." * (len(missing) > _MAX_NAMED)
        raise Failure(
            "wrong-columns",
            seen=f"Of the {table.shape[1]} columns of {what}, {len(spare)} should not be there."
            + (f" None holds the values of: {named}." if missing else ""),
            expected=f"There should be {wanted.shape[1]}.",
            evidence=[len(spare), *(name in missing for name in expected.columns)],
        )


def _assert_sealed_columns(table: np.ndarray, expected: Concealed, what: str) -> None:
    sealed = summary_of(expected, "columns", lambda right: seal_columns(np.asarray(right, dtype=float), *_TOLERANCES))
    if not columns_fit(table, sealed, what):
        seen = f"The shape of {what} is right, but not every column holds the right values."
        # Sorted, so that a mistake is recognised in any order of the columns.
        raise Failure("wrong-columns", seen=seen, evidence=np.sort(table, axis=1))


def _assert_numeric(table: Any) -> None:
    if not hasattr(type(table), "__array__") or (cells := np.asarray(table)).dtype != object:
        return
    if any(isinstance(cell, str) for cell in cells.flat):
        why = "A column still holds text, and a model takes only numbers."
        raise Failure("text-left-in-table", why, "One-hot encode that column too.", near="dummies|Encoder")
    if any(isinstance(cell, bool | np.bool_) for cell in cells.flat):
        raise Failure(
            "booleans-beside-numbers",
            "Some columns hold True and False beside columns of numbers. Together they make an array of Python "
            "objects, which TensorFlow refuses.",
            "Pass `dtype=float` to `get_dummies`, or finish with `.astype(float)`.",
            near="dummies",
        )
