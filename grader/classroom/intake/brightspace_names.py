"""Takes apart Brightspace's name for an attempt: `user-folder - Name - Mar 1, 2027 926 AM`, and perhaps a file."""

import re
from contextlib import suppress
from datetime import datetime

from grader.classroom.intake.translated_times import parse_translated_time
from grader.reading.submission import HandIn

_SEPARATOR = re.compile(r"[ _]-[ _]|_")
_IDS = re.compile(rf"([0-9]+)-[0-9]+(?:{_SEPARATOR.pattern})")
# A file's name cannot hold the colon. Words such as PM run on to the next separator.
_CLOCK = re.compile(
    r"(?<![\d./-])([01]?\d|2[0-3])[:_.h]?([0-5]\d)(?!\d)"
    rf"(_[AP]\.?[ _]?M\.?|[^\d_-]{{0,12}}?)(?:$|(?:{_SEPARATOR.pattern})(?=.))",
    re.I | re.S,
)
_YEAR = re.compile(r"(?<!\d)(?:14|2[05])\d\d(?!\d)")
_LONGEST_START = 300
_LONGEST_DATE = 40


def read_brightspace_name(text: str) -> tuple[HandIn, str] | None:
    """The attempt, and the rest of the name. A time that cannot be read is left out, and the student is still known."""
    if not (ids := _IDS.match(text)):
        return None
    timeless = None
    for year in _YEAR.finditer(text, ids.end(), _LONGEST_START):
        if not (clock := _CLOCK.search(text, year.end())) or clock.start() > year.end() + _LONGEST_DATE:
            continue
        # The name may hold separators, and so may the date. The shortest date that can be read is the one.
        for separator in reversed(list(_SEPARATOR.finditer(text, ids.end(), year.start()))):
            day = text[separator.end() : clock.start()]
            if len(day) > _LONGEST_DATE:
                break
            if len(re.findall(r"\d+", day)) < 2:
                continue
            name = text[ids.end() : separator.start()].replace("_", " ").strip()
            at = _time(f"{day} {clock[1]}:{clock[2]}{clock[3]}".replace("_", " "))
            found = HandIn("brightspace", ids[1], name, at=at), text[clock.end() :]
            if at:
                return found
            timeless = timeless or found
            if "-" in separator[0]:
                break
    return timeless


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return parse_translated_time(text)
    return None
