"""Everybody that an assignment knows of, and who a name on the command line means."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from grader.classroom.gradebook.attempts import latest
from grader.classroom.gradebook.facts import Facts
from grader.classroom.intake.class_list import Person
from grader.classroom.intake.identity import Index, id_key
from grader.classroom.intake.roster import Roster
from grader.errors import UsageError
from grader.reading.submission import HandIn

_EXACTLY = "id:"


@dataclass(frozen=True, slots=True)
class Student:
    """`hand_in` is the latest that a download has said of them."""

    id: str
    person: Person | None
    hand_in: HandIn

    @property
    def name(self) -> str:
        return (self.person and self.person.name) or self.hand_in.name

    @property
    def email(self) -> str:
        return (self.person and self.person.email) or self.hand_in.email

    @property
    def ids(self) -> list[str]:
        person = self.person or Person(self.id)
        return [self.id, person.id, person.email, self.hand_in.email, *person.aliases, person.lms_id, self.hand_in.key]


class People:
    """Those in the history, and then those who are only on the roster."""

    def __init__(self, facts: Facts, roster: Roster) -> None:
        self.students: dict[str, Student] = {}
        for name in sorted(facts.dossiers, key=str.casefold):
            dossier = facts.dossiers[name]
            decided = dossier.decided if dossier.decided and not dossier.decided.is_taken_back else None
            named = [each for each in dossier.attempts if each.members[name].system]
            hand_in = latest(named).members[name] if named else (decided.known_as if decided else HandIn())
            person = roster.find(name, hand_in)
            # Marks alone make nobody a student: their work may have been undone, or have turned out to be a group's.
            if dossier.attempts or person or (decided and decided.known_as != HandIn()):
                self.students[name] = Student(name, person, hand_in)
        present = {each.person.id for each in self.students.values() if each.person}
        for person in roster.people.values():
            if person.id not in present:
                self.students.setdefault(person.id, Student(person.id, person, HandIn()))

    def matching(self, text: str) -> list[str]:
        """Everybody that `text` could mean. A student's own id beats another's other numbers, but not their name."""
        if text.startswith(_EXACTLY) and text.removeprefix(_EXACTLY) in self.students:
            return [text.removeprefix(_EXACTLY)]
        with_id = self._index.with_id(text)
        own = {each for each in with_id if id_key(each) == id_key(text)}
        return sorted((own or with_id) | self._index.with_name(text))

    def find(self, text: str) -> str | None:
        """Asks which is meant, if there are several."""
        found = self.matching(text)
        if len(found) > 1:
            names = {each: self.students[each].name for each in found}
            options = (
                self._handle(each) + f" ({name})" * (len(set(names.values())) > 1) for each, name in names.items()
            )
            raise UsageError(f"{text!r} could be {' or '.join(options)}. Which one do you mean?")
        return found[0] if found else None

    def require(self, text: str) -> str:
        if not (student := self.find(text)):
            raise UsageError(self.unknown(text))
        return student

    def unknown(self, text: str) -> str:
        close = get_close_matches(id_key(text), self._index.spellings(), n=1)
        return f"Nobody named {text!r} has handed in or is on the roster." + "".join(
            f" Did you mean {each}?" for each in close
        )

    def _handle(self, student: str) -> str:
        """Something to type that means this student alone."""
        unique = (each for each in self.students[student].ids if each and self.matching(each) == [student])
        return next(unique, f"{_EXACTLY}{student}")

    @cached_property
    def _index(self) -> Index:
        return Index((each.id, each.ids, {each.name, each.hand_in.name}) for each in self.students.values())
