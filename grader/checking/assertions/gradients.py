"""Checks a gradient against central differences of the loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.arrays import require_result
from grader.checking.assertions.matching import assert_close
from grader.checking.comparing.data import numbers_of
from grader.checking.comparing.outlines import outline_of
from grader.checking.comparing.parts import parts_of
from grader.errors import GraderFault

_STEP = 1e-6


def assert_gradient(
    seen: Any,
    loss: Callable[[Any], Any],
    at: Any,
    *,
    prefix: str = "",
    rtol: float = 1e-3,
    atol: float = 1e-5,
    what: str = phrases.RESULT,
) -> None:
    """`seen` must be the gradient of `loss` at `at`, which is an array, or a dict or sequence of arrays.

    `loss` is NumPy code of the check's own, and takes something like `at`. With `prefix="d"`, the gradient for the
    key "W1" is expected under "dW1".
    """
    require_result(seen)
    point = _mapped(at, lambda array: np.array(array, dtype=float))

    def value() -> float:
        if (result := numbers_of(loss(point))) is None or result.size != 1 or not np.isfinite(result).all():
            raise GraderFault("The `loss` of `assert_gradient` must give one finite number.")
        return float(result.item())

    slopes = _mapped(point, lambda array: _slopes(array, value, rtol, atol), prefix)
    outline = outline_of(slopes)
    rights = [part.value for part in parts_of(slopes, outline, what)]
    if sum(np.isnan(right).sum() for right in rights) > sum(right.size for right in rights) / 2:
        raise GraderFault("At the point given to `assert_gradient`, the loss mostly has no slope. Use random values.")
    for part, right in zip(parts_of(seen, outline, what), rights, strict=True):
        if part.value.shape == right.shape:
            right = np.where(np.isnan(right), np.nan_to_num(part.value), right)
        assert_close(part, right, rtol, atol)


def _mapped(arrays: Any, change: Callable[[Any], Any], prefix: str = "") -> Any:
    if isinstance(arrays, dict):
        return {f"{prefix}{key}" if prefix else key: _mapped(each, change, prefix) for key, each in arrays.items()}
    if isinstance(arrays, list | tuple) and not all(map(np.isscalar, arrays)):
        return [_mapped(each, change, prefix) for each in arrays]
    return change(arrays)


def _slopes(array: np.ndarray, value: Callable[[], float], rtol: float, atol: float) -> np.ndarray:
    """`value` reads `array`. A slope is NaN at a corner, such as ReLU's at 0, where conventions differ."""
    slopes, middle = np.empty(array.shape), value()
    for index in np.ndindex(array.shape):
        original = float(array[index])
        step, sides = _STEP * max(abs(original), 1), []
        for change in (step, -step):
            array[index] = original + change
            sides.append((value() - middle) / change)
        array[index] = original
        slopes[index] = np.mean(sides) if np.isclose(sides[0], sides[1], rtol, atol) else np.nan
    return slopes
