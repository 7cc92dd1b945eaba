"""Short descriptions of values, for findings."""

from typing import Any

import numpy as np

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


def value(thing: Any) -> str:
    if isinstance(thing, str):
        return quoted(thing)
    if thing is None or isinstance(thing, bool | int):
        return repr(thing)
    if isinstance(thing, float | np.number):
        return number(thing)
    if isinstance(thing, np.ndarray):
        small = thing.ndim == 1 and len(thing) <= _MAX_LISTED and thing.dtype != object
        return f"[{', '.join(map(number, thing))}]" if small else shape(thing.shape)
    if isinstance(thing, list | tuple):
        if len(thing) <= _MAX_LISTED and all(isinstance(item, int | float | str | np.number) for item in thing):
            items = ", ".join(map(value, thing))
            return f"[{items}]" if isinstance(thing, list) else f"({items})"
        return f"a {type(thing).__name__} of {len(thing)} items"
    return f"a {getattr(thing, '_kind', type(thing).__name__)}"


def call(name: str, arguments: tuple[Any, ...]) -> str:
    return f"`{name}({', '.join(map(value, arguments))})`"
