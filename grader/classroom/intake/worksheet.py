"""Moodle's offline grading worksheet, in any of its languages."""

import re
from datetime import datetime, timedelta

import msgspec

from grader.classroom.intake.tables import Table, amount, column_key, plain
from grader.classroom.intake.times import AmbiguousTime
from grader.classroom.intake.translated_times import looks_like_time, parse_translated_time
from grader.classroom.intake.worksheet_columns import (
    Layout,
    holds_times,
    is_english,
    is_never,
    layout_by_headings,
    layout_by_order,
    parts_of,
    serial_day,
    state_of,
)
from grader.errors import UsageError

# Only the word itself can tell which answer a column gives. In a language that is not here, Moodle skips the row.
_NO = (
    "no non não nein nee nej nei ne nie nu nem ei ez nē níl hayır tidak không hapana "  # noqa: RUF001
    "нет ні не жоқ όχι لا לא خیر نه نہیں नहीं না ไม่ ไม่ใช่ いいえ 否 不 아니오 아니요"
)
_NO_KEYS = set(map(column_key, _NO.split()))
# A spreadsheet counts days from here.
_DAY_ZERO = datetime(1899, 12, 30)


class Participant(msgspec.Struct):
    number: str
    name: str
    email: str
    id_number: str
    handed_in: datetime | None
    maximum: float
    cells: list[str]  # under the header, as they go back to Moodle; none under a different header
    group: str = ""  # only where the work is handed in by groups
    due: datetime | None = None  # the later of their own due date and their extension
    is_draft: bool = False
    is_locked: bool = False  # the grade cannot be changed


class Worksheet(msgspec.Struct):
    header: list[str]  # without online text and feedback
    grade_column: int
    participants: list[Participant]
    scale: list[str] = []  # its items, where Moodle takes no points


def looks_like_worksheet(header: list[str], first_row: list[str]) -> bool:
    """The headings are translated, so in another language only the rows can tell."""
    if is_english(header):
        return True
    start = _first_filled(header)
    row = (first_row + [""] * len(header))[: len(header)]
    if not any(header) or not _number(row[start]) or _number(header[start]) or any(map(looks_like_time, header)):
        return False
    return layout_by_order(header, [[cell] for cell in row], start) is not None


def refuse_changed_worksheet(table: Table) -> None:
    """With a column moved or a maximum overwritten, a translated worksheet would pass for a list of ids."""
    columns = list(zip(*table.rows.values(), strict=True))
    if len(columns) < 7 or sum(map(holds_times, columns)) < 2:
        return
    for cells in columns:
        words = {re.sub(r"\d", "", cell) for cell in cells}
        if len(words) == 1 and "@" not in cells[0] and len(column_key(min(words))) > 2 and all(map(_number, cells)):
            raise _changed(table)


def _changed(table: Table) -> UsageError:
    return UsageError(
        f"{table.path} looks like Moodle's worksheet, but its columns are not in Moodle's order, or its rows "
        "differ in the maximum grade. Download it again."
    )


def read_worksheet(table: Table) -> Worksheet:
    in_english = is_english(table.header)
    identifier = list(map(column_key, table.header)).index("identifier") if in_english else _first_filled(table.header)
    # Without a total or a note below the list.
    rows = {
        line: cells
        for line, cells in table.rows.items()
        if any(cells[identifier + 1 : identifier + 2]) or (_number(cells[identifier]) and not _is_note(cells))
    }
    if not rows:
        raise UsageError(f"{table.path} lists no participant.")
    columns = list(zip(*rows.values(), strict=True))
    layout = (
        layout_by_headings(table.header, columns) if in_english else layout_by_order(table.header, columns, identifier)
    )
    if layout is None:
        raise _changed(table)
    participants: dict[str, Participant] = {}
    for line, cells in rows.items():
        if not (number := _number(cells[identifier])):
            raise table.error(line, f"{cells[identifier]!r} is not an identifier such as 'Participant 123'.")
        participant = _participant(table, line, number, layout, in_english)
        if participants.setdefault(number, participant) != participant:
            raise table.error(line, f"{cells[identifier]} is listed twice, with different values.")
    scale = [] if layout.scale is None else [item.strip() for item in columns[layout.scale][0].splitlines()]
    header = [table.exact_header[n] for n in layout.kept]
    return Worksheet(header, layout.kept.index(layout.grade), list(participants.values()), list(filter(None, scale)))


def _participant(table: Table, line: int, number: str, layout: Layout, in_english: bool) -> Participant:
    def cell(column: int | None) -> str:
        return "" if column is None else table.rows[line][column]

    def time(text: str, is_needed: bool, in_sentence: bool = False) -> datetime | None:
        try:
            return _time(text, in_sentence)
        except ValueError as error:
            if is_needed or isinstance(error, AmbiguousTime):
                raise table.error(line, f"the time {error}") from error
            return None

    if (maximum := 0 if layout.maximum is None else amount(cell(layout.maximum))) is None:
        raise table.error(line, f"the maximum grade {cell(layout.maximum)!r} is not a number such as 100.00.")
    status = cell(layout.status)
    # A hand-in time that is missing is listed where a late policy needs it. A missing extension would cost points.
    handed_in = time(cell(layout.handed_in), is_needed=in_english)
    dues = time(cell(layout.due), bool(handed_in)), time(_extension(status), bool(handed_in), in_sentence=True)
    return Participant(
        number,
        cell(layout.name),
        cell(layout.email),
        cell(layout.id_number),
        handed_in,
        maximum,
        [table.exact_rows[line][n] for n in layout.kept],
        group=cell(layout.group),
        due=max((due.replace(tzinfo=None) for due in dues if due), default=None),
        is_draft=_is_draft(status),
        is_locked=column_key(cell(layout.can_be_changed)) in _NO_KEYS,
    )


def _number(identifier: str) -> str:
    """Of an identifier such as 'Participant 123', or else nothing."""
    numbers = re.findall(r"\d+", plain(identifier))
    return numbers[0] if len(numbers) == 1 and any(map(str.isalpha, identifier)) else ""


def _time(text: str, in_sentence: bool) -> datetime | None:
    if days := serial_day(text):
        return _DAY_ZERO + timedelta(seconds=round(days * 86_400))
    return None if is_never(text) else parse_translated_time(text, in_sentence=in_sentence)


def _extension(status: str) -> str:
    """It comes last, and is the only part with a date."""
    parts = parts_of(status)
    dated = (n for n, part in enumerate(parts) if re.search(r"\d{4}", part) or looks_like_time(part))
    return " ".join(parts[next(dated, len(parts)) :])


def _is_draft(status: str) -> bool:
    """Moodle's translations follow "Draft (not submitted)", the only state with brackets."""
    state = plain(state_of(status))
    return column_key(state) == "draft" or bool(re.search(r"\S\s*\(\D{3,}\)\W*$", state))


def _is_note(cells: list[str]) -> bool:
    return len(cells) > 4 and sum(map(bool, cells)) == 1


def _first_filled(cells: list[str]) -> int:
    return next((n for n, cell in enumerate(cells) if cell), 0)
