"""Dates and times as people and systems write them."""

import re
import warnings
from datetime import datetime, timedelta, timezone

from dateutil import parser

# What a text leaves out is taken from these. They are over a week apart, so that a weekday cannot stand for the day.
_DEFAULTS = (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 20, 23, 59))
_FROM_UTC = re.compile(r"(?<![A-Z/])(?:UTC|GMT) *([+\u2212\u2013-]) *([01]?\d)(?::?([0-5]\d))?(?![.,:]?\d)", re.I)
# People and POSIX disagree on the sign in CET+1, and dateutil sides with POSIX.
_FROM_OTHER_ZONE = re.compile(r"(?<![A-Za-z-])(?:(?![AP]M)[A-Z]{1,5}|(?i:UTC|GMT) *)[+-] *\d(?!\d?-\d)")


class AmbiguousTime(ValueError):
    pass


def parse_time(text: str) -> datetime:
    """A date alone means 23:59 on that day. Raises ValueError, whose message ends the sentence "The time ..."."""
    offset = _FROM_UTC.search(text)
    rest = text.replace(offset[0], " ") if offset else text
    if _FROM_OTHER_ZONE.search(rest):
        raise ValueError(f"{text!r} has an unclear time zone. Write it like 2027-03-01 23:59 UTC+02:00.")
    time = _parse(rest, text)
    if not offset:
        return time
    ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * (1 if offset[1] == "+" else -1)
    if time.utcoffset() not in (None, ahead):
        raise ValueError(f"{text!r} has two time zones. Write it like 2027-03-01 23:59 UTC+02:00.")
    return time.replace(tzinfo=timezone(ahead))


def _parse(text: str, shown: str) -> datetime:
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
        raise ValueError(f"{shown!r} cannot be read. Write it like 2027-03-01 23:59.") from error
    if time != other or not 1970 < time.year < 3000:
        raise ValueError(f"{shown!r} needs a day, a month and a year. Write it like 2027-03-01 23:59.")
    # With dots, the day always comes first.
    if re.search(r"\b\d\d?\.\d\d?\.\d\d", text):
        return swapped
    if time != swapped:
        days = f"{time:%d %B} or {swapped:%d %B}"
        raise AmbiguousTime(f"{shown!r} could be {days}. Write it like {time:%Y-%m-%d %H:%M}.")
    return time


def _known_zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as IST or CST stands for several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset
