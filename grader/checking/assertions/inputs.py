"""Turns the tables and lists that a check may hold into what a Keras model takes."""

from typing import Any

import numpy as np

from grader.checking.comparing.data import numbers_of


def keras_inputs(values: Any) -> np.ndarray:
    """An array is passed on as the same object. Booleans beside numbers become numbers."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    return np.asarray(values, dtype=object) if (numbers := numbers_of(values)) is None else numbers
