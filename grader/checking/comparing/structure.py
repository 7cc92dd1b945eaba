"""Findings about a value's structure: its kind, its length, its shape and its keys."""

import re
from collections import Counter
from typing import Any

from grader.checking import phrases
from grader.checking.comparing.data import items_of, numbers_of, token
from grader.checking.comparing.outlines import Keys
from grader.checking.failures import Failure, text_evidence


def wrong_type(value: Any, what: str, wanted: str) -> Failure:
    return Failure(
        "wrong-type",
        f"The answer, or a part of it, is not {wanted}.",
        "Look at what it holds, with `print` and `type`.",
        seen=f"{phrases.sentence(what)} is {phrases.value(value)}.",
        expected=f"It should be {wanted}.",
    )


def not_numbers(value: Any, what: str, shape: tuple[int, ...] = ()) -> Failure:
    """Given the right `shape`, it names the item that keeps a sequence from being such an array."""
    if shape and isinstance(value, list | tuple):
        if len(value) != shape[0]:
            return wrong_length(len(value), shape[0], what)
        for place, item in enumerate(items_of(value) or ()):
            if (numbers := numbers_of(item)) is None:
                return not_numbers(item, phrases.item(place, what), shape[1:])
            if numbers.shape != shape[1:]:
                return wrong_shape(numbers, shape[1:], phrases.item(place, what))
    return Failure(
        "wrong-type",
        "A number or an array of numbers is wanted here.",
        "Give the computed values themselves, not text, a layer, a function or several different things.",
        seen=f"{phrases.sentence(what)} is {phrases.value(value)}.",
    )


def wrong_shape(numbers: Any, shape: tuple[int, ...], what: str, remark: str = "") -> Failure:
    seen = f"{phrases.sentence(what)} is {phrases.shape(numbers.shape)}. {remark}".rstrip()
    return Failure("wrong-shape", seen=seen, expected=f"It should be {phrases.shape(shape)}.", evidence=numbers)


def wrong_length(length: int, right: int, what: str, noun: str = "item") -> Failure:
    return Failure(
        "wrong-length",
        f"There are too {'many' if length > right else 'few'} {noun}s.",
        "Check where each loop, slice or filter starts and ends.",
        seen=f"{phrases.sentence(what)} has {phrases.count(length, noun)}.",
        expected=f"It should have {right}.",
        evidence=length,
        depth="pattern",
    )


def wrong_keys(keys: list[Any], right: Keys, what: str, noun: str) -> Failure:
    """`noun` is "key", "label" or "column"."""
    subject, evidence = phrases.sentence(what), text_evidence(sorted(map(token, keys)))
    step = f"Compare the {noun}s with those that the task names, letter for letter."
    if right.names is None:
        seen = f"{subject} has {phrases.count(len(keys), noun)}" + (f": {phrases.listed(keys)}." if keys else ".")
        expected = "" if len(keys) == len(right.ranks) else f"It should have {len(right.ranks)}."
        why = f"The {noun}s are not the right ones."
        return Failure("wrong-keys", why, step, seen=seen, expected=expected, evidence=evidence)
    missing, extra = without(right.names, keys), without(keys, right.names)
    if not missing:
        seen = f"{subject} should not have the {noun} {phrases.value(extra[0])}"
        seen += "." if without(extra[:1], right.names) else " more than once."
        why = f"There is a {noun} that was not asked for."
        return Failure("extra-key", why, "Leave it out.", seen=seen, evidence=evidence)
    seen = f"{subject} has no {noun} {phrases.value(missing[0])}."
    seen += f" It has {phrases.listed(extra)} instead." if extra else ""
    is_misspelt = _squeezed(missing[0]) in map(_squeezed, extra)
    why = f"A {noun} differs in its case, its spacing or its type." if is_misspelt else f"A {noun} is missing."
    return Failure("missing-key", why, step, seen=seen, evidence=evidence)


def without(things: list[Any], others: list[Any]) -> list[Any]:
    """What is left of `things` once each of `others` has taken away one that equals it."""
    spare = Counter(map(token, others))
    left = []
    for thing in things:
        spare[token(thing)] -= 1
        if spare[token(thing)] < 0:
            left.append(thing)
    return left


def _squeezed(key: Any) -> str:
    return re.sub(r"[\s_'\"]", "", token(key).casefold())
