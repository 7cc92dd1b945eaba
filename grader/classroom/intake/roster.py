"""Matches what a download says of a student with the class list and Moodle's worksheet."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from grader.classroom.intake.class_list import ClassList, Person
from grader.classroom.intake.identity import Index, is_same_name, only
from grader.classroom.intake.worksheet import Participant, Worksheet
from grader.reading.submission import HandIn


@dataclass(frozen=True)
class Roster:
    listed: ClassList
    worksheet: Worksheet | None

    @cached_property
    def people(self) -> dict[str, Person]:
        return {person.id: person for person in self.listed.people or self._by_participant.values()}

    def find(self, student: str, hand_in: HandIn) -> Person | None:
        """Only a match that nobody else shares counts."""
        index = self._index
        if hand_in.system == "moodle":
            if participant := self.participant(student, hand_in):
                return self._by_participant[participant.number]
            found = None if self._in_group else only(index.with_very_name(hand_in.name))
        elif hand_in.system in ("canvas", "brightspace") and self._by_lms_id:
            found = only(self._by_lms_id.get(hand_in.key, set()))
        elif hand_in.system in ("canvas", "brightspace"):
            # Its number could by chance be somebody else's student number, so a name comes before that.
            named = index.with_name(hand_in.name) or self._with_id_and_name.with_name(hand_in.name)
            found = only(named, index.with_id(hand_in.key))
        else:
            # On Gradescope a student types their own id, and may type somebody else's.
            ids = [index.with_id(each) for each in (hand_in.email, student, hand_in.key)]
            found = only(*ids) or only(
                *ids, index.with_name(hand_in.name or student), self._by_lms_id.get(student, set())
            )
        return self.people[found] if found else None

    def participant(self, student: str, hand_in: HandIn) -> Participant | None:
        if hand_in.system != "moodle":
            person = self.find(student, hand_in)
            return self._participant_of.get(person.id) if person else None
        own = self._participants.get(hand_in.key)
        # A group's folder has the group's number, which may be some participant's too.
        return (
            own if own and (not self._in_group or hand_in.name == own.name or _is_members_copy(own, hand_in)) else None
        )

    def is_moodle_group(self, hand_in: HandIn) -> bool:
        return hand_in.system == "moodle" and bool(self._in_group) and not self.participant("", hand_in)

    def members(self, hand_in: HandIn) -> list[tuple[str, HandIn]]:
        """If this is a group's work: each member, as a download of their own would have named them."""
        if hand_in.system == "moodle":
            named, own = self._moodle_groups.with_name(hand_in.name), self.participant("", hand_in)
            group = hand_in.name if hand_in.name in named else only(named) if named else own and own.group
            return [
                (each.name or hand_in.name, HandIn("moodle", each.number, each.name, each.email, at=each.handed_in))
                for each in self._in_group.get(group or "", ())
            ]
        if hand_in.system == "canvas":
            # Canvas puts the group's name on the file, and the id of one member.
            for name, people in self._groups_of.get(hand_in.key, ()):
                if is_same_name(name, hand_in.name):
                    return [(each.lms_id, _as_member(each, hand_in)) for each in people if each.lms_id]
        return []

    @cached_property
    def _index(self) -> Index:
        return _index(list(self.people.values()))

    @cached_property
    def _with_id_and_name(self) -> Index:
        """Brightspace can put a username or a student number before the name."""
        people = self.people.values()
        return Index((each.id, (), [f"{own} {each.name}" for own in (each.id, *each.aliases)]) for each in people)

    @cached_property
    def _by_lms_id(self) -> dict[str, set[str]]:
        ids = defaultdict(set)
        for person in (each for each in self.people.values() if each.lms_id):
            ids[person.lms_id].add(person.id)
        return dict(ids)

    @cached_property
    def _groups_of(self) -> dict[str, list[tuple[str, list[Person]]]]:
        groups = defaultdict(list)
        for name, listed in self.listed.groups.items():
            # A list of groups that has no Canvas ids takes them from the class list.
            people = [each if each.lms_id else self.find(each.id, HandIn(name=each.name)) or each for each in listed]
            for person in people:
                groups[person.lms_id].append((name, people))
        return groups

    @cached_property
    def _participants(self) -> dict[str, Participant]:
        return {each.number: each for each in self.worksheet.participants} if self.worksheet else {}

    @cached_property
    def _in_group(self) -> dict[str, list[Participant]]:
        groups = defaultdict(list)
        for each in (each for each in self._participants.values() if each.group):
            groups[each.group].append(each)
        return dict(groups)

    @cached_property
    def _moodle_groups(self) -> Index:
        return Index((name, (), [name]) for name in self._in_group)

    @cached_property
    def _participant_of(self) -> dict[str, Participant]:
        return {person.id: self._participants[number] for number, person in self._by_participant.items()}

    @cached_property
    def _by_participant(self) -> dict[str, Person]:
        listed, index, people = {each.id: each for each in self.listed.people}, _index(self.listed.people), {}
        namesakes = Counter(each.name for each in self._participants.values())
        for number, each in self._participants.items():
            name = each.name if namesakes[each.name] == 1 else ""
            ids = index.with_id(each.email), index.with_id(each.id_number)
            found = only(*ids) or only(*ids, index.with_very_name(name))
            numbered = f"{each.name} ({number})" if each.name else f"Participant {number}"
            people[number] = (
                listed[found] if found else Person(each.email.lower() or name or numbered, each.name, each.email)
            )
        return people


def _index(people: list[Person]) -> Index:
    return Index((each.id, (each.id, each.email, *each.aliases), [each.name]) for each in people)


def _is_members_copy(own: Participant, hand_in: HandIn) -> bool:
    """Before Moodle 4.1, each member has a folder under their own number, named after the group and then them."""
    return bool(own.group) and (
        is_same_name(f"{own.group} {own.name}", hand_in.name) if own.name else hand_in.name.startswith(f"{own.group}-")
    )


def _as_member(person: Person, hand_in: HandIn) -> HandIn:
    prefix = hand_in.prefix if person.lms_id == hand_in.key else ""
    return replace(hand_in, key=person.lms_id, name=person.name, prefix=prefix)
