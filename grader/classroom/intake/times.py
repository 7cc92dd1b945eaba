"""Dates and times as people and systems write them."""

import re
import warnings
from datetime import datetime

from dateutil import parser

_DEFAULTS = (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 3, 23, 59))


class AmbiguousTime(ValueError):
    pass


def parse_time(text: str) -> datetime:
    """A date alone means 23:59 on that day. Raises ValueError, whose message ends the sentence "The time ..."."""
    starts_with_year = bool(re.match(r"\s*\d{4}", text))
    # A time of 5 pm has no minutes of its own, and must not take those of the default.
    has_time = bool(re.search(r"\d:\d|\d\s*[ap]\.?m\b|\dT\d", text, re.I))
    first, second = (default.replace(hour=0, minute=0) if has_time else default for default in _DEFAULTS)
    try:
        with warnings.catch_warnings(action="error"):
            time, other = (parser.parse(text, default=default, tzinfos=_known_zone) for default in (first, second))
            swapped = parser.parse(text, default=first, dayfirst=not starts_with_year, tzinfos=_known_zone)
            time.utcoffset()
    except (ValueError, OverflowError, ArithmeticError, Warning) as error:
        raise ValueError(f"{text!r} cannot be read. Write it like 2027-03-01 23:59.") from error
    if time != other or not 1970 < time.year < 3000:
        raise ValueError(f"{text!r} needs a day, a month and a year. Write it like 2027-03-01 23:59.")
    # With dots, the day always comes first.
    if re.search(r"\b\d\d?\.\d\d?\.\d\d", text):
        return swapped
    if time != swapped:
        raise AmbiguousTime(f"{text!r} could be {time:%d %B} or {swapped:%d %B}. Write it like {time:%Y-%m-%d %H:%M}.")
    return time


def _known_zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as IST or CST stands for several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset
