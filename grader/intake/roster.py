"""Who is in the class: a list of the instructor's own, Canvas' gradebook export, or Moodle's worksheet."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.intake.tables import Table, amount, column_key, read_table
from grader.intake.worksheet import Participant, Worksheet, looks_like_worksheet, read_worksheet
from grader.reading.submission import HandIn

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


_Index = dict[str, Person | None]  # None where several share the key


class ClassList(msgspec.Struct):
    people: list[Person] = []
    # From Canvas' gradebook: each assignment's heading there, and its points.
    canvas_columns: dict[str, float] = {}


@dataclass(frozen=True)
class Roster:
    listed: ClassList
    worksheet: Worksheet | None

    @cached_property
    def people(self) -> list[Person]:
        return self.listed.people or list(self._by_participant.values())

    def participant(self, student: str, hand_in: HandIn) -> Participant | None:
        if hand_in.system == "moodle":
            return self._participants.get(hand_in.key)
        person = self.find(student, hand_in)
        return self._participant_of.get(person.id) if person else None

    def find(self, student: str, hand_in: HandIn) -> Person | None:
        """Only a match that nobody else shares counts."""
        if hand_in.system == "moodle":
            return self._by_participant.get(hand_in.key) or self._index.get(_name_key(hand_in.name))
        if hand_in.system in ("canvas", "brightspace"):
            # Its number could by chance be somebody else's student number, so a name comes before that.
            keys = [f"lms {hand_in.key}"] if self._has_lms_ids else [_name_key(hand_in.name), _id_key(hand_in.key)]
        else:
            keys = [_id_key(student), _id_key(hand_in.key), _id_key(hand_in.email), _name_key(hand_in.name or student)]
        return next(filter(None, (self._index.get(key) for key in keys)), None)

    @cached_property
    def _has_lms_ids(self) -> bool:
        return any(person.lms_id for person in self.people)

    @cached_property
    def _index(self) -> _Index:
        return _index(self.people)

    @cached_property
    def _participants(self) -> dict[str, Participant]:
        return {each.number: each for each in self.worksheet.participants} if self.worksheet else {}

    @cached_property
    def _participant_of(self) -> dict[str, Participant]:
        return {person.id: self._participants[number] for number, person in self._by_participant.items()}

    @cached_property
    def _by_participant(self) -> dict[str, Person]:
        listed, people = _index(self.listed.people), {}
        namesakes = Counter(each.name for each in self._participants.values())
        for number, each in self._participants.items():
            name = each.name if namesakes[each.name] == 1 else ""
            keys = (_id_key(each.email), _id_key(each.id_number), _name_key(name))
            own = Person(
                each.email.lower() or name or f"{each.name or 'Participant'} ({number})", each.name, each.email
            )
            people[number] = next(filter(None, (listed.get(key) for key in keys)), own)
        return people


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


def _index(people: list[Person]) -> _Index:
    index: _Index = {}
    for person in people:
        keys = [_id_key(each) for each in (person.id, person.email, *person.aliases)] + [_name_key(person.name)]
        # Canvas writes the last name first, and leaves out everything but letters and digits.
        words = re.split(r"[\s,]+", person.name)
        keys += [_name_key("".join(words[cut:] + words[:cut])) for cut in range(1, min(len(words), 8))]
        for key in filter(None, [*keys, person.lms_id and f"lms {person.lms_id}"]):
            index[key] = person if index.get(key, person) is person else None
    return index


def _id_key(text: str) -> str:
    return text and f"id {text.casefold()}"


def _name_key(name: str) -> str:
    return (key := column_key(name)) and f"name {key}"
