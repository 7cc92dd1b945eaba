"""Reads what `--roster` is given: a list of the instructor's own, or an export from Canvas, Brightspace or Moodle."""

import re
from pathlib import Path

import msgspec

from grader.classroom.intake.tables import Table, amount, column_key, plain, read_table
from grader.classroom.intake.worksheet import Worksheet, looks_like_worksheet, read_worksheet, refuse_changed_worksheet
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
    "section": ("section", "sections"),
}
_KNOWN = {*_IDS, *(key for keys in _HEADINGS.values() for key in keys)}
_GROUPS = ("groupname", "teamname", "group", "team")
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
    # Canvas' export of a group set adds to its gradebook export, and does not replace it.
    is_group_export: bool = False


def read_roster_file(path: Path) -> ClassList | Worksheet:
    table = read_table(path, _header_score)
    if table is None:
        raise UsageError(f"{path} has no header row that names a column such as id, email or name.")
    if looks_like_worksheet(table.header, next(iter(table.rows.values()), [])):
        return read_worksheet(table)
    if {*_HEADINGS["name"], *_HEADINGS["last"]}.isdisjoint(map(column_key, table.header)):
        refuse_changed_worksheet(table)
    return _read_list(table)


def _header_score(cells: list[str], below: list[str]) -> int:
    known = len(_KNOWN.intersection(map(column_key, cells)))
    return known + (sum(map(bool, cells)) if looks_like_worksheet(cells, below) else 0)


def _read_list(table: Table) -> ClassList:
    keys = [column_key(heading) for heading in table.header]
    canvas_keys = _canvas_keys(table, keys)
    keys = canvas_keys or keys
    is_group_export = {"canvasuserid", "groupname"} <= set(keys) and not {"loginid", "canvasgroupid"}.isdisjoint(keys)
    is_brightspace = "orgdefinedid" in keys or all(cells[-1] == "#" for cells in table.rows.values())
    headings, ids = {**_HEADINGS, "group": _GROUPS}, _IDS
    if canvas_keys:
        headings["lms_id"], ids = ("id",), ["sisloginid", "sisuserid"]
    elif is_brightspace:
        ids = list(dict.fromkeys(["username", "orgdefinedid", *_IDS]))
    people: dict[str, Person] = {}
    columns: dict[str, float] = {}
    spellings: dict[str, str] = {}
    groups: dict[str, dict[str, Person]] = {}
    for line, cells in table.rows.items():
        # Brightspace keeps a spreadsheet from taking an id for a number with a #, and ends each row with one.
        cells = [cell.removeprefix("#") for cell in cells] if is_brightspace else cells
        row = {key: cell for key, cell in reversed(list(zip(keys, cells, strict=True))) if cell}
        value = {field: next((row[key] for key in names if key in row), "") for field, names in headings.items()}
        if canvas_keys and not value["lms_id"]:
            # The rows above the students give the points and the posting policy, in any language.
            if not people or "pointspossible" in map(column_key, cells):
                columns |= _points_possible(table, line)
            continue
        # A total or a note below the list.
        if len(row) == 1 and sum(map(bool, keys)) > 2 and " " in min(row.values()) and not value["name"]:
            continue
        person = _person(table, line, value, [row[key] for key in ids if key in row])
        first = people.setdefault(person.id.casefold(), person)
        if msgspec.structs.replace(first, section=person.section) != person:
            raise table.error(line, f"{person.id} is listed twice, with different details.")
        if (group := value["group"]).strip("-"):
            # Somebody who types "Team A" and "team a" means one team.
            spelling = group if is_group_export else " ".join(plain(group).casefold().rstrip(".").split())
            group = spellings.setdefault(spelling, group)
            groups.setdefault(group, {})[first.id] = first
    if not people:
        raise UsageError(f"{table.path} lists no student.")
    members = {group: list(each.values()) for group, each in groups.items()}
    return ClassList(list(people.values()), columns, members, is_group_export)


def _person(table: Table, line: int, value: dict[str, str], ids: list[str]) -> Person:
    name = value["name"] or f"{value['first']} {value['last']}".strip()
    own_ids = [_whole(table, line, each) for each in ids]
    lms_id = _whole(table, line, value["lms_id"])
    if not (chosen := next(filter(None, (*own_ids, value["email"].lower(), lms_id, name)), "")):
        raise table.error(line, "this row has no id, email or name.")
    return Person(chosen, name, value["email"], lms_id, value["section"], tuple(own_ids))


def _canvas_keys(table: Table, keys: list[str]) -> list[str] | None:
    """The keys of Canvas' gradebook export as they are in English. None for any other list."""
    if "id" not in keys:
        return None
    if "sisloginid" in keys or {"student", "section"} <= set(keys):
        return keys
    # Under other headings, it still has a row of points with no id, and the order name, id, SIS ids, section.
    id_column, first_row = keys.index("id"), next(iter(table.rows.values()), None)
    if not id_column or not first_row or first_row[id_column] or not any(map(_is_assignment, table.header)):
        return None
    english = [*keys]
    if not {"lastname", "firstname"} <= set(keys):
        english[id_column - 1] = "student"
    sis = [n for n in range(id_column + 1, min(id_column + 3, len(keys))) if "sis" in keys[n]]
    for n, key in zip(reversed(sis), ("sisloginid", "sisuserid"), strict=False):
        english[n] = key
    section = max(sis, default=id_column) + 1
    if "section" not in keys and section < len(keys) and not _is_assignment(table.header[section]):
        english[section] = "section"
    return english


def _is_assignment(heading: str) -> bool:
    return bool(_CANVAS_COLUMN.fullmatch(plain(heading)))


def _points_possible(table: Table, line: int) -> dict[str, float]:
    """A total, whose heading may end in a number too, has words such as "(read only)" in place of points."""
    columns = {}
    for heading, cell in zip(table.header, table.rows[line], strict=True):
        if _is_assignment(heading) and re.search(r"\d", cell):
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
