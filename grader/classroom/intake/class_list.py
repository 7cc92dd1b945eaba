"""Reads what `--roster` is given: a list of the instructor's own, or an export from Canvas, Brightspace or Moodle."""

import re
import unicodedata
from pathlib import Path

import msgspec

from grader.classroom.intake.tables import Table, amount, column_key, read_table
from grader.classroom.intake.worksheet import Worksheet, looks_like_worksheet, read_worksheet
from grader.errors import UsageError

# In order of preference for the student's id. Every one of them also serves to recognise the student.
_IDS = ["studentid", "id", "sid", "username", "login", "loginid", "sisloginid", "netid", "githubusername", "github"]
_IDS += ["studentnumber", "idnumber", "sisuserid", "orgdefinedid", "userid", "identifier"]
_HEADINGS = {
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname", "first", "forename"),
    "last": ("lastname", "surname", "familyname", "last"),
    "email": ("email", "emailaddress", "mail"),
    "lms_id": ("lmsuserid", "lmsid", "canvasid", "canvasuserid", "brightspaceid"),
    "section": ("section",),
}
_KNOWN = {*_IDS, *(key for keys in _HEADINGS.values() for key in keys)}
_CANVAS_COLUMN = re.compile(r".+\(\d+\)")


class Person(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    name: str = ""
    email: str = ""
    lms_id: str = ""
    section: str = ""
    aliases: tuple[str, ...] = ()


class ClassList(msgspec.Struct):
    people: list[Person] = []
    # From Canvas' gradebook: each assignment's heading there, and its points.
    canvas_columns: dict[str, float] = {}
    # The members of each group, by its name.
    groups: dict[str, list[Person]] = {}


def read_roster_file(path: Path) -> ClassList | Worksheet:
    table = read_table(path, _header_score)
    if table is None:
        raise UsageError(f"{path} has no header row that names a column such as id, email or name.")
    if looks_like_worksheet(table.header, next(iter(table.rows.values()), [])):
        return read_worksheet(table)
    return _read_list(table)


def _header_score(cells: list[str], below: list[str]) -> int:
    known = len(_KNOWN.intersection(map(column_key, cells)))
    return known + (sum(map(bool, cells)) if looks_like_worksheet(cells, below) else 0)


def _read_list(table: Table) -> ClassList:
    keys = [column_key(heading) for heading in table.header]
    headings, ids = dict(_HEADINGS), _IDS
    if is_canvas := {"id", "section"} <= set(keys) and not {"student", "sisloginid"}.isdisjoint(keys):
        headings["lms_id"], ids = ("id",), ["sisloginid", "sisuserid"]
    people: dict[str, Person] = {}
    columns: dict[str, float] = {}
    for line, cells in table.rows.items():
        row = {key: cell for key, cell in reversed(list(zip(keys, cells, strict=True))) if cell}
        value = {field: next((row[key] for key in names if key in row), "") for field, names in headings.items()}
        if is_canvas and not value["lms_id"]:
            if "pointspossible" in map(column_key, cells):
                columns = _points_possible(table, line)
            continue
        # A total or a note below the list.
        if len(row) == 1 and sum(map(bool, keys)) > 2 and " " in min(row.values()) and not value["name"]:
            continue
        name = value["name"] or f"{value['first']} {value['last']}".strip()
        own_ids = [_whole(table, line, row[key]) for key in ids if key in row]
        lms_id = _whole(table, line, value["lms_id"])
        if not (chosen := next(filter(None, (*own_ids, value["email"].lower(), lms_id, name)), "")):
            raise table.error(line, "this row has no id, email or name.")
        person = Person(chosen, name, value["email"], lms_id, value["section"], tuple(own_ids))
        other = people.setdefault(chosen.casefold(), person)
        if msgspec.structs.replace(other, section=person.section) != person:
            raise table.error(line, f"{chosen} is listed twice, with different details.")
    if not people:
        raise UsageError(f"{table.path} lists no student.")
    return ClassList(list(people.values()), columns)


def _points_possible(table: Table, line: int) -> dict[str, float]:
    columns = {}
    for heading, cell in zip(table.header, table.rows[line], strict=True):
        if cell and _CANVAS_COLUMN.fullmatch(unicodedata.normalize("NFKC", heading)):
            if (points := amount(cell)) is None:
                raise table.error(line, f"the points of {heading}, {cell!r}, are not a number.")
            columns[heading] = points
    return columns


def _whole(table: Table, line: int, text: str) -> str:
    """Undoes what a spreadsheet does to an id that looks like a number, where that can be undone."""
    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", text):
        raise table.error(
            line, f"a spreadsheet has rounded the id to {text}. Format the column as text, and fill it again."
        )
    if re.fullmatch(r"\d{1,3}([,.' \xa0\u202f]\d{3})+", text):
        return re.sub(r"\D", "", text)
    return re.sub(r'^(\d+)[.,]00?$|^="(.*)"$|^\'(\d+)$', lambda found: "".join(found.groups("")), text)
