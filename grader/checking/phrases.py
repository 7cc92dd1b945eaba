"""Short descriptions of values, for findings."""

from itertools import takewhile
from typing import Any

import numpy as np

RESULT = "the result"
_MAX_CHARACTERS = 60
_MAX_LISTED = 6


def number(value: Any, digits: int = 4) -> str:
    value = float(value)
    return "NaN" if np.isnan(value) else f"{value + 0:.{digits}g}"


def distinct_numbers(first: Any, second: Any) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    digits = next((digits for digits in range(4, 17) if number(first, digits) != number(second, digits)), 4)
    return number(first, digits), number(second, digits)


def shape(lengths: tuple[int, ...]) -> str:
    return f"an array of shape {lengths}" if lengths else "a single number"


def quoted(text: str) -> str:
    return repr(text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "...")


def distinct_texts(first: str | None, second: str | None) -> tuple[str, str]:
    """Both texts, from shortly before the place where they part."""
    pairs = zip(first or "", second or "", strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if first is None or second is None or shared < _MAX_CHARACTERS:
        return value(first), value(second)
    start = shared - _MAX_CHARACTERS // 3
    return quoted(f"...{first[start:]}"), quoted(f"...{second[start:]}")


def sentence(start: str) -> str:
    return start[:1].upper() + start[1:]


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'s' * (amount != 1)}"


def listed(things: list[Any]) -> str:
    return ", ".join(map(value, things[:_MAX_LISTED])) + ", ..." * (len(things) > _MAX_LISTED)


def item(place: int, whole: str) -> str:
    return f"item {place} of {whole}"


def entry(key: Any, whole: str) -> str:
    is_name = isinstance(key, str) and key.isidentifier() and len(key) <= _MAX_CHARACTERS
    return f"`{key}` in {whole}" if is_name else f"the entry for {value(key)} in {whole}"


def value(thing: Any) -> str:
    if isinstance(thing, str):
        return quoted(str(thing))
    if isinstance(thing, np.bool_):
        return str(thing)
    if thing is None or isinstance(thing, bool | int):
        return repr(thing)
    if isinstance(thing, float | np.number):
        return number(thing)
    if isinstance(thing, np.ndarray):
        small = thing.ndim == 1 and len(thing) <= _MAX_LISTED and thing.dtype.kind in "biuf"
        return f"[{', '.join(map(number, thing))}]" if small else shape(thing.shape)
    if isinstance(thing, list | tuple):
        if len(thing) <= _MAX_LISTED and all(isinstance(item, int | float | str | np.number) for item in thing):
            items = ", ".join(map(value, thing))
            return f"[{items}]" if isinstance(thing, list) else f"({items})"
        return f"a {type(thing).__name__} of {len(thing)} items"
    return f"a {getattr(thing, '_kind', type(thing).__name__)}"


def call(name: str, arguments: tuple[Any, ...]) -> str:
    return f"`{name}({', '.join(map(value, arguments))})`"
