"""Moodle's offline grading worksheet, in any of its languages."""

import re
from datetime import datetime, timedelta

import msgspec

from grader.classroom.intake.tables import Table, amount, column_key
from grader.classroom.intake.times import AmbiguousTime, parse_time
from grader.errors import UsageError

_PARTICIPANT = re.compile(r"\D*[^\W\d]\D*(\d+)")
_TIME_OR_NEVER = re.compile(r"^-$|\d:\d\d")
# A spreadsheet counts days from here, and saves that number if the column has lost its format.
_DAY_ZERO = datetime(1899, 12, 30)


class Participant(msgspec.Struct):
    number: str
    name: str
    email: str
    id_number: str
    handed_in: datetime | None
    maximum: float
    cells: list[str]
    group: str = ""  # only where the work is handed in by groups
    due: datetime | None = None  # the later of their own due date and their extension
    is_draft: bool = False
    is_locked: bool = False  # the grade cannot be changed


class Worksheet(msgspec.Struct):
    header: list[str]
    grade_column: int
    participants: list[Participant]
    scale: list[str] = []  # its items, where Moodle takes no points


def looks_like_worksheet(header: list[str], first_row: list[str]) -> bool:
    """The headings are translated, so in another language only the rows can tell."""
    keys = set(map(column_key, header))
    if {"identifier", "grade"} <= keys:
        return True
    header, first_row = _from_first_filled(header), _from_first_filled(first_row)
    if len(header) < 6 or len(first_row) < 6 or not all(header[:6]) or any(map(str.isdecimal, "".join(header))):
        return False
    maximum = max((n for n, cell in enumerate(first_row) if re.fullmatch(r"\d+[.,]\d\d", cell)), default=0)
    times = sum(bool(_TIME_OR_NEVER.search(cell)) for cell in first_row[maximum + 1 :])
    return maximum > 2 and times >= 2 and bool(_PARTICIPANT.fullmatch(first_row[0]))


def read_worksheet(table: Table) -> Worksheet:
    keys = [column_key(heading) for heading in table.header]

    def named(*names: str) -> int | None:
        return next((keys.index(name) for name in names if name in keys), None)

    is_english = "identifier" in keys and "grade" in keys
    identifier = keys.index("identifier") if is_english else next(n for n, key in enumerate(keys) if key)
    rows = {
        line: cells
        for line, cells in table.rows.items()
        if any(cells[identifier + 1 : identifier + 2]) or re.search(r"\d", cells[identifier])
    }
    if not rows:
        raise UsageError(f"{table.path} lists no participant.")
    columns = list(zip(*rows.values(), strict=True))
    email = next((n for n, cells in enumerate(columns) if 2 * sum("@" in cell for cell in cells) > len(cells)), None)
    if is_english:
        name, grade, maximum = named("fullname"), keys.index("grade"), named("maximumgrade")
        handed_in = named("lastmodifiedsubmission")
    else:
        # Moodle's order is: the grade, its maximum, perhaps a workflow, whether it can be changed, the hand-in time.
        maximum = _maximum_column(table, columns)
        name, grade = identifier + 1, maximum - 1
        later = range(maximum + 1, len(columns))
        handed_in = next((n for n in later if all(_TIME_OR_NEVER.search(cell) for cell in columns[n])), None)
    participants: dict[str, Participant] = {}
    for line, cells in rows.items():
        full_name, address, id_number, time, most = (
            "" if column is None else cells[column] for column in (name, email, named("idnumber"), handed_in, maximum)
        )
        if not (found := _PARTICIPANT.fullmatch(cells[identifier])):
            raise table.error(line, f"{cells[identifier]!r} is not an identifier such as 'Participant 123'.")
        if (out_of := 0 if maximum is None else amount(most)) is None:
            raise table.error(line, f"the maximum grade {most!r} is not a number such as 100.00.")
        participant = Participant(
            found[1], full_name, address, id_number, _time(table, line, time, is_english), out_of, cells
        )
        if participants.setdefault(found[1], participant) != participant:
            raise table.error(line, f"{cells[identifier]} is listed twice, with different values.")
    return Worksheet(table.header, grade, list(participants.values()))


def _maximum_column(table: Table, columns: list[tuple[str, ...]]) -> int:
    constant = [n for n, cells in enumerate(columns) if len(set(cells)) == 1 and amount(cells[0])]
    if not constant or constant[-1] < 3:
        raise UsageError(f"{table.path} looks like Moodle's worksheet, but has no column with the maximum grade.")
    return constant[-1]


def _time(table: Table, line: int, text: str, is_english: bool) -> datetime | None:
    """A time in words of another language counts as missing, and is listed where a late policy needs it."""
    if 40_000 < (days := amount(text) or 0) < 80_000:
        return _DAY_ZERO + timedelta(seconds=round(days * 86_400))
    try:
        return parse_time(text) if text.strip("-") else None
    except ValueError as error:
        if is_english or isinstance(error, AmbiguousTime):
            raise table.error(line, f"the time {error}") from error
        return None


def _from_first_filled(cells: list[str]) -> list[str]:
    return cells[next((n for n, cell in enumerate(cells) if cell), 0) :]
