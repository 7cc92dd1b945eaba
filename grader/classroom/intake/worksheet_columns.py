"""Which column of Moodle's worksheet holds what. The headings are translated, but their order is fixed.

identifier, [name, fields such as the email], status, [opening, due date, cut-off], [group], [marker],
grade, maximum or scale, [workflow], can be changed, [hand-in time, online text], grading time, [feedback]
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from grader.classroom.intake.tables import amount, column_key
from grader.classroom.intake.translated_times import looks_like_time

Column = Sequence[str]

# A few rows may fit more than one order. These headings then settle it.
_STATUS = (
    "status statut estado estat stato stare stav stanje staatus statuss būsena tila állapot durum egoera statws "
    "trạngthái статус состояние стан състояние κατάσταση स्थिति สถานะ ステータス 状態 状态 狀態 상태 "
    "الحالة وضعیت מצב סטטוס"  # noqa: RUF001
)
_GROUP = (
    "group gruppe groupe grupo gruppo grup grupa grupė grupp groep skupina ryhmä rühm csoport taldea grŵp kelompok "
    "группа группы група ομάδα مجموعة المجموعة گروه קבוצה समूह กลุ่ม nhóm グループ 小组 群組 分組 그룹 모둠"
)
_STATUS_KEYS, _GROUP_KEYS = (set(map(column_key, words.split())) for words in (_STATUS, _GROUP))
# Not handed in, a draft, handed in, and reopened.
_STATES = 4


@dataclass(frozen=True)
class Layout:
    """Each column's position, or None where the worksheet has no such column."""

    grade: int
    kept: list[int]  # those of an upload. Moodle would take the feedback as new, and online text can be huge
    name: int | None
    email: int | None
    id_number: int | None
    status: int | None
    due: int | None
    group: int | None
    maximum: int | None
    scale: int | None
    can_be_changed: int | None
    handed_in: int | None


def is_english(header: list[str]) -> bool:
    return {"identifier", "grade"} <= set(map(column_key, header))


def is_never(cell: str) -> bool:
    """Moodle writes a dash where there is no time, and may guard it against being taken for a formula."""
    return not cell.strip("'-\u2013\u2014")


def serial_day(cell: str) -> float | None:
    """A spreadsheet saves a time as a count of days if the column has lost its format."""
    days = amount(cell)
    return days if days and 40_000 < days < 80_000 else None


def parts_of(status: str) -> list[str]:
    """A status starts with the state, and goes on with lateness, an extension and the like."""
    return re.split(r"\s[-\u2013\u2014]\s", status)


def state_of(status: str) -> str:
    return parts_of(status)[0]


def layout_by_headings(header: list[str], columns: Sequence[Column]) -> Layout:
    """For English, where the instructor may have moved or deleted columns."""
    keys = [column_key(heading) for heading in header]

    def named(*names: str) -> int | None:
        return next((keys.index(name) for name in names if name in keys), None)

    grade = keys.index("grade")
    found = {
        "name": named("fullname", "name"),
        "email": named("emailaddress", "email"),
        "id_number": named("idnumber"),
        "status": named("status"),
        "due": named("duedate"),
        "group": named("group"),
        "maximum": named("maximumgrade"),
        "scale": named("scale"),
        "can_be_changed": named("gradecanbechanged"),
        "handed_in": named("lastmodifiedsubmission"),
    }
    if found["email"] is None:
        found["email"] = _email(columns, range(grade))
    graded = named("lastmodifiedgrade")
    unread = ("identifier", "allowsubmissionsfrom", "cutoffdate", "marker", "markingworkflowstate")
    known = {*found.values(), grade, graded, *map(named, unread)}
    first_text = min(n for n in (found["handed_in"], graded, len(keys)) if n is not None)
    kept = [
        n
        for n, key in enumerate(keys)
        if n in known or (key and n < first_text and key not in ("onlinetext", "feedbackcomments"))
    ]
    return Layout(grade, kept, **found)


def layout_by_order(header: list[str], columns: Sequence[Column], identifier: int) -> Layout | None:
    """For any language. None where the columns are not in the order of a worksheet."""
    if not (anchor := _maximum_and_can_be_changed(columns, identifier)):
        return None
    maximum, can_be_changed = anchor
    grade, first_time = maximum - 1, can_be_changed + 1
    later = [n for n in range(first_time + 1, len(columns)) if holds_times(columns[n])]
    # A text of a mere dash looks like a time too, but the headings of the two times are alike.
    graded = max(later, key=lambda n: SequenceMatcher(None, header[first_time], header[n]).ratio(), default=None)
    handed_in = None if graded is None else first_time
    times = ["-"] * len(columns[grade]) if handed_in is None else columns[handed_in]
    has_workflow = can_be_changed > maximum + 1
    email = _email(columns, range(identifier + 1, grade - 1))
    dates = next((n for n in range(identifier + 2, grade - 2) if all(map(holds_times, columns[n : n + 3]))), None)
    if dates is None:
        earliest = max(identifier + 1, (email or 0) + 1, grade - 2 - has_workflow)
        status = _status(header, columns, range(earliest, grade), times)
    else:
        status = dates - 1
    between = range(status + (1 if dates is None else 4), grade)
    # Only a workflow has markers.
    has_group = bool(between) and (
        len(between) > has_workflow
        or column_key(header[between[0]]) in _GROUP_KEYS
        or (_could_be_groups(columns[between[0]], columns[status], times) and _is_shared(columns[between[0]], times))
    )
    is_scale = amount(columns[maximum][0]) is None
    return Layout(
        grade=grade,
        kept=[*range(identifier, first_time + 1), *([] if graded is None else [graded])],
        name=identifier + 1 if identifier + 1 not in (status, email) else None,
        email=email,
        id_number=next((n for n in reversed(range(identifier + 2, email or status)) if _holds_ids(columns[n])), None),
        status=status,
        due=None if dates is None else dates + 1,
        group=between[0] if has_group else None,
        maximum=None if is_scale else maximum,
        scale=maximum if is_scale else None,
        can_be_changed=can_be_changed,
        handed_in=handed_in,
    )


def _maximum_and_can_be_changed(columns: Sequence[Column], identifier: int) -> tuple[int, int] | None:
    """The maximum is the same for all. It follows the grades, and one or two columns of words lead on to a time."""
    for maximum in reversed(range(identifier + 3, len(columns) - 2)):
        cells, grades = set(columns[maximum]), filter(None, columns[maximum - 1])
        points = set(map(amount, cells))
        if None in points:
            if len(cells) > 1 or len(columns[maximum][0].splitlines()) < 2:
                continue
        elif len(points) > 1 or not all(is_never(grade) or re.search(r"\d", grade) for grade in grades):
            continue
        for last in range(maximum + 1, min(maximum + 3, len(columns) - 1)):
            if not all(column_key(cell) and not re.search(r"\d", cell) for cell in columns[last]):
                break
            if holds_times(columns[last + 1]):
                return maximum, last
    return None


def _status(header: list[str], columns: Sequence[Column], candidates: range, times: Column) -> int:
    """The last of the candidates, unless a group or a marker follows it."""
    for n in reversed(candidates):
        if column_key(header[n]) in _STATUS_KEYS or column_key(header[n + 1]) in _GROUP_KEYS:
            return n
    possible = [n for n in candidates if _could_be_statuses(columns[n], times)]
    for n in possible:
        groups = columns[n + 1]
        if n + 1 in candidates and _could_be_groups(groups, columns[n], times) and _is_shared(groups, times):
            return n
    return (possible or candidates)[-1]


def _could_be_statuses(cells: Column, times: Column) -> bool:
    """There are few states, none with a number, and each tells whether something was handed in."""
    states = set(map(state_of, cells))
    with_times = {(state_of(cell), is_never(time)) for cell, time in zip(cells, times, strict=True)}
    return len(with_times) == len(states) <= _STATES and all(re.fullmatch(r"\D+", state) for state in states)


def _could_be_groups(cells: Column, statuses: Column, times: Column) -> bool:
    """A group's members have one hand-in, and so one state and one time."""
    hand_ins = defaultdict(set)
    for group, status, time in zip(cells, statuses, times, strict=True):
        hand_ins[group].add((state_of(status), time))
    return all(cells) and all(len(each) == 1 for each in hand_ins.values())


def _is_shared(cells: Column, times: Column) -> bool:
    handed_in = [cell for cell, time in zip(cells, times, strict=True) if not is_never(time)]
    return len(set(handed_in)) < len(handed_in)


def holds_times(cells: Column) -> bool:
    return any(cells) and all(is_never(cell) or serial_day(cell) or looks_like_time(cell) for cell in set(cells))


def _holds_ids(cells: Column) -> bool:
    filled = [cell for cell in cells if cell]
    return 0 < len(filled) == len(set(filled)) and all(re.fullmatch(r"[^\s@\d]*\d[^\s@]*", cell) for cell in filled)


def _email(columns: Sequence[Column], candidates: range) -> int | None:
    """The last that fits, since a username, which comes earlier, may be an address too."""
    for n in reversed(candidates):
        filled = [cell for cell in columns[n] if cell]
        if 2 * sum("@" in cell and " " not in cell for cell in filled) > len(filled):
            return n
    return None
