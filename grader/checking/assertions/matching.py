"""Compares a result with the expected value: first the structure, then each part's shape, then its values."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.arrays import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, require_result
from grader.checking.comparing.data import token
from grader.checking.comparing.outlines import Members, Numbers, outline_of
from grader.checking.comparing.parts import Part, for_half_precision, parts_of
from grader.checking.comparing.structure import without
from grader.checking.concealed import Concealed, summary_of
from grader.checking.failures import Failure, Mismatch, text_evidence
from grader.checking.seals import seal, unfitting_parts

_FEW_DECIMALS, _FEW_NUMBERS = 3, 10


def assert_matches(
    seen: Any,
    expected: Any,
    *,
    rtol: float = RELATIVE_TOLERANCE,
    atol: float = ABSOLUTE_TOLERANCE,
    what: str = phrases.RESULT,
    along: Any = None,
) -> None:
    """Compares numbers, text, tables, and dicts, sets and sequences of them. Shapes are never broadcast.

    `what` names the thing in the finding. Given the inputs as `along`, the report draws both curves.
    """
    if expected is not None:
        require_result(seen)
    if isinstance(expected, Concealed):
        label = f"matches {float(rtol)} {float(atol)}"
        sealed = summary_of(expected, label, lambda value: seal(value, rtol, atol, by_part=True))
        if parts := unfitting_parts(seen, sealed, what):
            raise _not_the_sealed_value(parts, what)
        return
    outline = outline_of(expected)
    for part, right in zip(parts_of(seen, outline, what), parts_of(expected, outline, what), strict=True):
        if isinstance(part.outline, Numbers):
            assert_close(part, right.value, rtol, atol, along)
        elif [*map(token, part.value)] != [*map(token, right.value)]:
            raise (_wrong_members if isinstance(part.outline, Members) else _wrong_text)(part, right.value)


def assert_close(part: Part, expected: np.ndarray, rtol: float, atol: float, along: Any = None) -> None:
    rtol = for_half_precision(rtol) if part.is_half_precision else rtol
    mismatch = Mismatch(part.value.astype(float), expected.astype(float), rtol, atol, part.what)
    if not mismatch.close(mismatch.seen, mismatch.expected):
        mismatch.along, mismatch.labels, mismatch.remark = along, part.labels, part.remark
        mismatch.are_booleans = part.value.dtype == expected.dtype == bool
        raise mismatch


def _wrong_text(part: Part, expected: list[str | None]) -> Failure:
    place = next(place for place, text in enumerate(part.value) if text != expected[place])
    ours, right = part.value[place], expected[place]
    cause, why, step = "wrong-text", "", ""
    if ours is not None and right is not None and _squeezed(ours) == _squeezed(right):
        cause, why = "text-case-or-spaces", "The text differs only in its capital letters or its spaces."
        step = "Write it exactly as the task does. `.lower()` and `.strip()` may help."
    elif not without(part.value, expected):
        cause, why, step = "wrong-order", "The right items are there, but in another order.", "Check how you sort."
    ours_shown, right_shown = phrases.distinct_texts(ours, right)
    seen = f"{phrases.sentence(part.item(place))} is {ours_shown}."
    return Failure(cause, why, step, seen=seen, expected=f"It should be {right_shown}.", evidence=_evidence([part]))


def _wrong_members(part: Part, expected: list[Any]) -> Failure:
    missing, extra = without(expected, part.value), without(part.value, expected)
    subject, evidence = phrases.sentence(part.what), _evidence([part])
    if extra and not without(list({token(each): each for each in extra}.values()), expected):
        why, seen = "A set holds each member only once.", f"{subject} repeats {phrases.listed(extra)}."
        return Failure("repeated-members", why, "Pass the items to `set`.", seen=seen, evidence=evidence)
    faults = [f"lacks {phrases.listed(missing)}"] * bool(missing)
    faults += [f"should not hold {phrases.listed(extra)}"] * bool(extra)
    return Failure("wrong-members", seen=f"{subject} {', and '.join(faults)}.", evidence=evidence)


def _not_the_sealed_value(parts: list[Part], what: str) -> Failure:
    """Worded from the learner's value alone, so that it implies nothing about the right one."""
    seen, step = f"{phrases.sentence(what)} has the right form, but not the right values.", ""
    if len(parts) == 1:
        part, is_numeric = parts[0], isinstance(parts[0].outline, Numbers)
        values = part.value.ravel() if is_numeric else part.value
        if len(values) == 1 and not isinstance(part.outline, Members):
            seen = f"{phrases.sentence(part.what)} is {phrases.value(values[0])}, which is not right."
        else:
            seen = f"{phrases.sentence(part.what)} has the right form, but not the right values."
        if is_numeric and len(values) <= _FEW_NUMBERS and _look_rounded(values.astype(float)):
            step = "If you have rounded a number on the way, or typed one in, compute it with all of its digits."
    return Failure("wrong-values", step=step, seen=seen, evidence=_evidence(parts))


def _look_rounded(numbers: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.any(numbers % 1 > 0) and np.array_equal(numbers, numbers.round(_FEW_DECIMALS)))


def _evidence(parts: Iterable[Part]) -> np.ndarray:
    return np.concatenate(
        [
            part.value.ravel() if isinstance(part.outline, Numbers) else text_evidence(map(token, part.value))
            for part in parts
        ]
    )


def _squeezed(text: str) -> str:
    return re.sub(r"\s", "", text.casefold())
