"""Makes one class list of several, and one worksheet of several, together with what was given before."""

from msgspec.structs import replace

from grader.classroom.intake.class_list import ClassList, Person
from grader.classroom.intake.identity import Index, name_keys, only
from grader.classroom.intake.worksheet import Worksheet
from grader.errors import UsageError
from grader.reading.submission import HandIn


def joined_list(earlier: ClassList, lists: list[ClassList]) -> ClassList:
    """New lists replace the earlier one, but a list of groups is added to Canvas' gradebook."""
    adds_groups = all(
        each.is_group_export or (each.groups and earlier.canvas_columns and not each.canvas_columns) for each in lists
    )
    parts = sorted(
        [earlier, *lists] if adds_groups else lists, key=lambda each: each is not earlier and bool(each.groups)
    )
    people: dict[str, Person] = {}
    for part in parts:
        index = Index((each.id, _ids(each), [each.name]) for each in people.values())
        for person in part.people:
            named = index.with_name(person.name) if person.id == person.name else set()
            known = only(*map(index.with_id, _ids(person)), named)
            people[known or person.id] = _completed(people[known], person) if known else person
    columns = {name: points for each in parts for name, points in each.canvas_columns.items()}
    groups = {name: members for each in lists for name, members in each.groups.items()}
    return ClassList(list(people.values()), columns, groups or earlier.groups)


def _ids(person: Person) -> list[str]:
    """A number in Canvas could by chance be somebody else's student number."""
    return [person.lms_id and f"lms {person.lms_id}", person.id, person.email, *person.aliases]


def _completed(person: Person, more: Person) -> Person:
    details = {
        field: getattr(person, field) or getattr(more, field) for field in ("name", "email", "lms_id", "section")
    }
    return replace(person, **details, aliases=tuple(dict.fromkeys((*person.aliases, *more.aliases))))


def joined_worksheet(earlier: Worksheet | None, sheets: list[Worksheet], hand_ins: list[HandIn]) -> Worksheet:
    """Whoever has handed in and is not in the new ones, as in another section, keeps their row and their due date."""
    if any(each.header != sheets[0].header for each in sheets):
        raise UsageError("These worksheets have different columns, so they are not of one assignment.")
    participants = {one.number: one for each in sheets for one in each.participants}
    names = {each.key: name_keys(each.name) for each in hand_ins if each.system == "moodle"}
    listed = {key for each in participants.values() for key in name_keys(each.name)}
    # One namesake in another section is chance. Moodle numbers the participants anew for each assignment.
    if names.keys().isdisjoint(participants) and 2 * sum(not listed.isdisjoint(own) for own in names.values()) > len(
        names
    ):
        raise UsageError(
            "This worksheet has the students under other numbers than their work, so it is another assignment's."
        )
    for each in earlier.participants if earlier else ():
        if each.number in names and each.number not in participants:
            participants[each.number] = (
                each if earlier and earlier.header == sheets[0].header else replace(each, cells=[])
            )
    return replace(sheets[0], participants=list(participants.values()))
