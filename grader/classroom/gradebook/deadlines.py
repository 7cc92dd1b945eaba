"""The due date, time zones, extensions and the late policy."""

import math
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from grader.classroom.gradebook.events import Extended
from grader.classroom.intake.times import parse_time
from grader.errors import UsageError
from grader.reading.submission import HandIn
from grader.results.result import Lateness

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d):?([0-5]\d)?", re.I)


class Policy(msgspec.Struct, kw_only=True):
    """Without `percent_per_day`, penalties are left to whatever nbgrader is set up with."""

    due: datetime | None = None
    zone: str = ""
    percent_per_day: float | None = None
    grace_minutes: float = 0
    max_percent: float = 100
    counts: Literal["latest", "best"] = "latest"

    @property
    def clock(self) -> tzinfo:
        return find_zone(self.zone or "UTC")

    def aware(self, time: datetime) -> datetime:
        """In UTC, where subtracting two times takes account of a change of the clocks between them."""
        return time.replace(tzinfo=time.tzinfo or self.clock).astimezone(UTC)

    def read_time(self, text: str) -> datetime:
        try:
            time = parse_time(text)
        except ValueError as error:
            raise UsageError(f"The time {error}") from error
        if time.tzinfo is None and not self.zone:
            raise UsageError(f"Which time zone is {text!r} in? Name it with `grader due`, as in --zone Europe/Paris.")
        # Work that arrives during the last minute of the day is in time.
        return self.aware(time.replace(second=59) if (time.minute, time.second) == (59, 0) else time)

    def show(self, time: datetime) -> str:
        return f"{time.astimezone(self.clock):%Y-%m-%d %H:%M %Z}"

    def extended(self, due: datetime, extension: Extended) -> datetime:
        """Days are added on the local clock, so that 23:59 stays 23:59."""
        if extension.until:
            return max(due, extension.until)
        return (due.astimezone(self.clock) + timedelta(days=extension.days)).astimezone(UTC) + timedelta(
            seconds=extension.seconds
        )

    def lateness(self, hand_in: HandIn, due: datetime, is_extended: bool) -> Lateness:
        if hand_in.at is None:
            # Canvas says only that it is late. One day is certain, unless an extension may cover it.
            return Lateness(self.show(due), is_extended, "", int(hand_in.marked_late and not is_extended))
        late = self.aware(hand_in.at) - due
        days = math.ceil(late / timedelta(days=1)) if late > timedelta(minutes=self.grace_minutes) else 0
        return Lateness(self.show(due), is_extended, self.show(self.aware(hand_in.at)), days)

    def penalty(self, days: int, max_score: float) -> float:
        return round(min(days * (self.percent_per_day or 0), self.max_percent) * max_score / 100, 6)


@cache
def find_zone(name: str) -> tzinfo:
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    return ZoneInfo(name)


def zone_named(name: str) -> str:
    """Only a place has the right summer time: EST, for one, has none."""
    zones = {zone.casefold(): zone for zone in available_timezones() if "/" in zone or zone == "UTC"}
    if zone := zones.get(name.strip().casefold().replace(" ", "_")):
        return zone
    if _OFFSET.fullmatch(name):
        return name
    raise UsageError(
        f"{name!r} is not a time zone. Name a place, such as America/New_York, or an offset, such as +02:00."
    )
