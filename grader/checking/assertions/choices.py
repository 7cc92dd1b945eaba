"""Multiple-choice questions, answered as people type: "B", " b) ", "(b)", ["c", "a"] or "a, c"."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from grader.checking import phrases
from grader.checking.assertions.arrays import require_result
from grader.checking.comparing.data import items_of, token
from grader.checking.concealed import Concealed, summary_of
from grader.checking.failures import Failure
from grader.checking.seals import fits, seal
from grader.errors import GraderFault

_WRAPPING = " ()[]{}'\""
# From the surest to the loosest, since an option may itself hold a space.
_SEPARATORS = (r"[,;]", r"[,;&+/]|\band\b", r"(?:[,;&+/\s]|\band\b)+")


def assert_choice(
    seen: Any,
    options: Iterable[Any],
    expected: Any = None,
    *,
    feedback: Mapping[Any, str] | None = None,
    several: bool = False,
) -> None:
    """The answer must be one of the `options`, or with `several` any number of them; and `expected`, if that is given.

    `feedback` says for some of the wrong options why they are wrong. No finding names the right one.
    """
    options = list(options)
    names = [_name(option) for option in options]
    reasons = {_name(option): why for option, why in (feedback or {}).items()}
    if len(set(names)) < len(names) or not all(names) or not reasons.keys() <= set(names):
        raise GraderFault(
            "`assert_choice` needs options that differ in more than case and brackets, and feedback only for those."
        )
    chosen = _well_formed(seen, options, names, several)
    if expected is None:
        return

    def right_choice(value: Any) -> set[str]:
        if (right := _read(value, names)) is None or not (several or len(right) == 1):
            raise GraderFault(
                "The expected answer of `assert_choice` must be one of its options, or `several` of them."
            )
        return right

    if isinstance(expected, Concealed):
        is_right = fits(chosen, summary_of(expected, "choice", lambda value: seal(right_choice(value), 0, 0)))
        suspects = chosen
    else:
        is_right, suspects = chosen == right_choice(expected), chosen - right_choice(expected)
    if not is_right:
        shown = [option for option, name in zip(options, names, strict=True) if name in chosen]
        general = "That is not the right set of options." if several else "That is not the right option."
        raise Failure(
            "wrong-choice",
            next((reasons[name] for name in names if name in suspects and name in reasons), general),
            "Read the question again, and think each option through.",
            seen=f"You chose {phrases.listed(shown) or 'none'}.",
            evidence=[name in chosen for name in names],
        )


def _well_formed(seen: Any, options: list[Any], names: list[str], several: bool) -> set[str]:
    require_result(seen)
    chosen, given = _read(seen, names), f"Your answer is {phrases.value(seen)}."
    offered = f"The options are {', '.join(map(phrases.value, options))}."
    if chosen is None or not (chosen or several):
        step = "Give a list of all the options that apply." if several else "Give just the option, and no explanation."
        raise Failure("not-an-option", "The answer is not one of the options.", step, seen=given, expected=offered)
    if len(chosen) > 1 and not several:
        why = "This question has one right answer, but you have given several."
        raise Failure("several-options", why, "Choose one.", seen=given)
    return chosen


def _read(answer: Any, names: list[str]) -> set[str] | None:
    """The options that the answer names. None if it holds anything else."""
    items = list(answer) if isinstance(answer, set | frozenset) else items_of(answer)
    choices = [_read_one(item, names) for item in ([answer] if items is None else items)]
    return None if None in choices else {name for choice in choices for name in choice or ()}


def _read_one(answer: Any, names: list[str]) -> set[str] | None:
    readings = [[_name(answer)]]
    if isinstance(answer, str):
        readings += [[_name(piece) for piece in re.split(each, answer.casefold())] for each in _SEPARATORS]
        readings += _explained(answer, names)
        readings += [list(_name(answer))] * _name(answer).isalpha()
    return next((chosen for each in readings if (chosen := set(each) - {""}) and chosen <= set(names)), None)


def _explained(answer: str, names: list[str]) -> list[list[str]]:
    """An option with its text, as in "b) overfitting", unless that text names another option."""
    if not (found := re.match(r"\W*(\w+) ?[).:-] +(\w.*)", answer.casefold(), re.S)):
        return []
    return [[_name(found[1])]] * (set(re.findall(r"\w+", found[2])).isdisjoint(set(names) - {found[1]}))


def _name(option: Any) -> str:
    """The same text for every way of typing an option, and none for what cannot be one."""
    if isinstance(option, int | float | np.number) and not isinstance(option, bool):
        return token(option)
    if not isinstance(option, str | bool | np.bool_):
        return ""
    text = " ".join(str(option).casefold().split()).lstrip(_WRAPPING).rstrip(f"{_WRAPPING}.:")
    with suppress(ValueError):
        return token(float(text))
    return text
