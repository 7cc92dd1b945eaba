"""General diagnoses of a wrong array. They need no author, so they work on mistakes that nobody listed."""

import math
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.failures import Failure, Labels, Mismatch

_AXIS_STEP = "Check each `axis=`: axis 0 runs over the examples, and the last axis over classes or features."
_AXIS_LINES = r"axis|sum\(|mean\(|max\("


def explain_mismatch(mismatch: Mismatch, name: str, arguments: tuple[Any, ...] | None) -> Failure:
    """`arguments` are those of the answer's last call, or None where the answer is a variable."""
    given = (each for each in arguments or () if isinstance(each, np.ndarray))
    arrays = [each.astype(float) for each in given if each.dtype.kind in "biuf"]
    same_shape = mismatch.seen.shape == mismatch.expected.shape
    with np.errstate(all="ignore"):
        candidates = _value_causes(mismatch, arrays) if same_shape else _shape_causes(mismatch, arrays)
        failure = next(candidates, Failure("wrong-values" if same_shape else "wrong-shape"))
        failure.seen, failure.expected = _observation(mismatch, name, arguments)
    return failure


def _observation(mismatch: Mismatch, name: str, arguments: tuple[Any, ...] | None) -> tuple[str, str]:
    seen, expected, subject = mismatch.seen, mismatch.expected, _subject(mismatch.what, name, arguments)
    if seen.shape != expected.shape:
        observed = f"{subject} is {phrases.shape(seen.shape)}. {mismatch.remark}"
        return observed.rstrip(), f"It should be {phrases.shape(expected.shape)}."
    is_close = np.isclose(seen, expected, mismatch.rtol, mismatch.atol, equal_nan=True)
    gaps = np.where(is_close, -1, np.abs(seen - expected))
    worst = tuple(int(index) for index in np.unravel_index(gaps.argmax(), gaps.shape))
    ours, right = phrases.distinct_numbers(seen[worst], expected[worst])
    if mismatch.are_booleans:
        ours, right = str(bool(seen[worst])), str(bool(expected[worst]))
    given = arguments[0] if arguments and len(arguments) == 1 else None
    if not worst:
        return f"{subject} is {ours}.", f"It should be {right}."
    if mismatch.can_be_drawn:
        where = f"For an input of {phrases.number(np.asarray(mismatch.along)[worst])}"
        return f"{where}, {mismatch.what} is {ours}.", f"It should be {right}."
    place = _place(worst, mismatch.labels)
    if isinstance(given, np.ndarray) and given.shape == seen.shape and given.dtype.kind in "biuf":
        where = f"Where the input holds {phrases.number(given[worst])}, at {place}"
        return f"{where}, {mismatch.what} holds {ours}.", f"It should be {right}."
    return f"{subject} holds {ours} at {place}.", f"It should be {right}."


def _subject(what: str, name: str, arguments: tuple[Any, ...] | None) -> str:
    if arguments is not None:
        return f"For {phrases.call(name, arguments)}, {what}"
    if what.endswith(phrases.RESULT):
        return phrases.sentence(f"{what.removesuffix(phrases.RESULT)}`{name}`")
    return f"For `{name}`, {what}"


def _place(indices: tuple[int, ...], labels: Labels) -> str:
    axes = zip(indices, chain(labels, repeat(None)), strict=False)
    return f"[{', '.join(phrases.value(names[index] if names else index) for index, names in axes)}]"


def _shape_causes(mismatch: Mismatch, arrays: list[np.ndarray]) -> Iterator[Failure]:
    seen, expected, close = mismatch.seen, mismatch.expected, mismatch.close
    if close(seen.squeeze(), expected.squeeze()) and seen.ndim > expected.ndim:
        why = "The values are right, but they are wrapped in an extra axis of length 1."
        yield Failure("extra-axis", why, "Drop it, with `[:, 0]`, `.reshape(-1)` or by leaving out `keepdims`.")
    if close(seen.squeeze(), expected.squeeze()) and seen.ndim < expected.ndim:
        why = "The values are right, but an axis of length 1 is missing, such as the batch axis of a single example."
        yield Failure("axis-dropped", why, "Look for `squeeze`, which removes every such axis.")
    if close(seen.T, expected):
        yield Failure(
            "transposed", "The values are right, but rows and columns have changed places.", "Look for a stray `.T`."
        )
    if close(seen.ravel(), expected.ravel()):
        yield Failure(
            "reshaped",
            "The values are right, but they are arranged in another shape.",
            "Check each `reshape`.",
            depth="pattern",
        )
    if not expected.ndim and seen.size and (close(seen.mean(), expected) or close(seen.sum() / len(seen), expected)):
        yield Failure(
            "not-reduced",
            "There is a value for each example, but one number is wanted.",
            "Take their mean.",
            near=r"mean\(|sum\(",
        )
    if expected.ndim == seen.ndim == 1 and any(array.shape == (len(expected), len(seen)) for array in arrays):
        yield Failure(
            "wrong-axis",
            "There is one result for each column, but there should be one for each row.",
            _AXIS_STEP,
            near=_AXIS_LINES,
        )
    if expected.ndim and not seen.ndim:
        why = "The whole array was reduced to one number."
        yield Failure(
            "reduced-to-one-number", why, "Use an element-wise operation such as `maximum`, or give an `axis=`."
        )
    if seen.ndim == 2 and seen.shape[0] == seen.shape[1] == expected.size > 1:
        why = "A column and a row were combined, so every example was paired with every other."
        yield Failure("broadcast", why, "Make the two shapes equal first: `(n,)` is not `(n, 1)`.")


def _value_causes(mismatch: Mismatch, arrays: list[np.ndarray]) -> Iterator[Failure]:
    seen, expected, close = mismatch.seen, mismatch.expected, mismatch.close
    if mismatch.are_booleans and not seen.ndim:
        return
    if np.any(~np.isfinite(seen) & np.isfinite(expected)):
        yield _not_finite(seen, arrays)
    if any(close(seen, array) for array in arrays):
        why = "The function gives back its input unchanged."
        yield Failure("input-returned", why, "Keep the computed value in a variable, and return that.", depth="pattern")
    if close(-seen, expected):
        yield Failure(
            "wrong-sign", "The size is right, but the sign is the opposite.", "Look for a missing or extra minus."
        )
    if seen.ndim > 1 and close(seen.T, expected):
        yield Failure(
            "transposed", "Rows and columns have changed places.", "Look for a stray `.T` or swapped indices."
        )
    yield from _axis_causes(mismatch)
    varied = np.unique(expected).size > 2 and np.ptp(seen) > 0
    if np.any(seen) and any(close(seen, cut(expected)) for cut in (np.trunc, np.floor, np.round)):
        why = "The decimals have been lost, so only whole numbers are left."
        yield Failure(
            "truncated", why, "Look for `//`, a cast to integers, or an integer array that the result is stored in."
        )
    if any(close(seen, expected.round(digits)) for digits in (1, 2, 3)) and np.any(seen):
        yield Failure("rounded", "The result has been rounded.", "Keep all of its digits.")
    if close(1 - seen, expected) and 0 <= expected.min() <= expected.max() <= 1:
        why = "Each value is one minus what it should be."
        yield Failure(
            "complement",
            why,
            "Look for a comparison, a subtraction or a sign that is the wrong way round.",
            depth="pattern",
        )
    yield from _factor_causes(mismatch, arrays, varied)
    if varied and close(seen - (seen - expected).mean(), expected):
        yield Failure(
            "constant-offset",
            "Every value is off by the same amount.",
            "Look for a term that is missing or extra.",
            depth="pattern",
        )
    if seen.size > 1 and close(np.sort(seen, axis=None), np.sort(expected, axis=None)) and varied:
        yield Failure(
            "wrong-order",
            "The right values are there, but in another order.",
            "Check the order of axes or results.",
            depth="pattern",
        )


def _not_finite(seen: np.ndarray, arrays: list[np.ndarray]) -> Failure:
    if any(array.size and np.abs(array).max() > 88 for array in arrays):
        why = (
            "A very large input makes `exp` overflow, or underflow to 0, and the next step turns that into NaN or inf."
        )
        return Failure(
            "overflow", why, "Rearrange the formula so that an overflow is never divided by, or fed to, another."
        )
    why = "The result holds NaN or inf, which comes from dividing by 0 or taking the log of 0 or of a negative number."
    return Failure("nan", why, "Find the value that can be 0, and guard against it.")


def _axis_causes(mismatch: Mismatch) -> Iterator[Failure]:
    """Finds a property that the right answer has along one axis, and the learner's along another."""
    seen, expected = mismatch.seen, mismatch.expected
    if seen.ndim != 2:
        return
    places = {1: "each row", 0: "each column", None: "the whole array"}
    for reduce, target, claim in ((np.sum, 1, "sum to 1"), (np.mean, 0, "average 0")):
        ours, right = (
            next((axis for axis in places if np.allclose(reduce(array, axis=axis), target, atol=1e-4)), -1)
            for array in (seen, expected)
        )
        if ours != right and -1 not in (ours, right):
            yield Failure(
                "wrong-axis",
                f"Your values {claim} over {places[ours]}, but should over {places[right]}.",
                _AXIS_STEP,
                near=_AXIS_LINES,
            )


def _factor_causes(mismatch: Mismatch, arrays: list[np.ndarray], varied: bool) -> Iterator[Failure]:
    seen, expected = mismatch.seen, mismatch.expected
    if not np.any(seen) or not np.any(expected):
        return

    def is_factor(factor: float) -> bool:
        return factor > 0 and mismatch.close(seen / factor, expected)

    if is_factor(100):
        yield Failure(
            "percentage", "The result is a percentage, but a fraction from 0 to 1 is wanted.", "Leave out the `* 100`."
        )
    if any(array.ndim and is_factor(len(array)) for array in arrays) and not seen.ndim:
        yield Failure(
            "sum-for-mean",
            "The values are added up, but their mean is wanted.",
            "Divide by the number of examples.",
            near=r"sum\(",
        )
    if any(array.ndim == 2 and is_factor(1 / max(array.shape[1], 1)) for array in arrays) and not seen.ndim:
        why = "The mean runs over the classes as well as the examples."
        yield Failure("mean-over-classes", why, "Sum over the last axis first, then take the mean over the examples.")
    if is_factor(1 / math.log(2)) or is_factor(1 / math.log(10)):
        yield Failure("log-base", "The logarithm has base 2 or 10.", "Use the natural logarithm, `log`.")
    if varied and is_factor(float(np.abs(seen).sum() / np.abs(expected).sum())):
        yield Failure(
            "constant-factor",
            "Every value is off by the same factor.",
            "Check what you multiply or divide by.",
            depth="pattern",
        )
