"""Tells what kind of data a value is, by its type alone: a handle's `len` or `==` would run the learner's code."""

import sys
from collections import deque
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from grader.running.values import Remote

_NUMBER = Real | Decimal | np.number | np.bool_
_SEQUENCE = (list, tuple, range, deque)


def is_pandas(value: Any, name: str) -> bool:
    """Never imports pandas: where it is not loaded, the value cannot be one of its objects."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], name))


def is_missing(value: Any) -> bool:
    """Among texts, pandas marks a gap with None, NaN or NA, depending on its version."""
    is_nan = isinstance(value, float | np.floating) and bool(np.isnan(value))
    return value is None or is_nan or type(value).__name__ == "NAType"


def numbers_of(value: Any) -> np.ndarray | None:
    """The value as an array of numbers, if it is one."""
    if not _may_be_numbers(value):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype == object and all(isinstance(item, _NUMBER) for item in array.flat):
        array = array.astype(float)
    return array if array.dtype.kind in "biuf" else None


def items_of(value: Any) -> list[Any] | None:
    """The items of a sequence, or the rows of an array."""
    if isinstance(value, _SEQUENCE):
        return list(value)
    return list(array) if _is_array(value) and (array := np.asarray(value)).ndim else None


def entries_of(value: Any) -> tuple[list[Any], list[Any]] | None:
    """The keys and the values of a dict, or of a Series with text labels."""
    if isinstance(value, dict):
        return list(value), list(value.values())
    labels = row_labels(value) if is_pandas(value, "Series") else None
    return None if labels is None else (labels, list(value.to_numpy()))


def row_labels(value: Any) -> list[str] | None:
    """The index of a table or a Series, where that is text."""
    labels = list(value.index) if is_pandas(value, "Series") or is_pandas(value, "DataFrame") else []
    return labels if labels and all(isinstance(label, str) for label in labels) else None


def token(key: Any) -> str:
    """Text that is the same for equal keys, or equal members of a set."""
    if isinstance(key, str):
        return repr(str(key))
    if isinstance(key, _NUMBER):
        number: Any = key
        return str(int(number)) if float(number).is_integer() else repr(float(number))
    if isinstance(key, tuple):
        return f"({', '.join(map(token, key))})"
    if isinstance(key, frozenset):
        return f"{{{', '.join(sorted(map(token, key)))}}}"
    return repr(key)


def _is_array(value: Any) -> bool:
    return hasattr(type(value), "__array__") and not isinstance(value, Remote)


def _may_be_numbers(value: Any) -> bool:
    if isinstance(value, _SEQUENCE):
        return all(map(_may_be_numbers, value))
    return isinstance(value, _NUMBER) or _is_array(value)
