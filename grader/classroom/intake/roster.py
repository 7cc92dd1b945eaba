"""Who is in the class: a list of the instructor's own, Canvas' gradebook export, or Moodle's worksheet."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from grader.classroom.intake.class_list import ClassList, Person
from grader.classroom.intake.tables import column_key
from grader.classroom.intake.worksheet import Participant, Worksheet
from grader.reading.submission import HandIn

_Index = dict[str, Person | None]  # None where several share the key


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
