"""A whole class at a glance, in little memory: one short entry for each student."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.classroom.gradebook.ledger import Ledger
from grader.classroom.intake.class_list import Person
from grader.classroom.intake.deliveries import Skipped
from grader.classroom.intake.roster import Roster
from grader.reading.submission import HandIn
from grader.results.folder import Damaged
from grader.results.result import Result


@dataclass(frozen=True, slots=True)
class Entry:
    student: str
    person: Person | None
    hand_in: HandIn
    handed_in: str
    score: float | None
    late_penalty: float
    earned: tuple[float | None, ...]
    pending: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return (self.person and self.person.name) or self.hand_in.name

    @property
    def email(self) -> str:
        return (self.person and self.person.email) or self.hand_in.email


class Standings:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._setting = ledger, ledger.records.setting()
        self.assignment, self.title = ledger.assignment, ledger.assignment
        self.roster: Roster = ledger.roster
        self.not_graded: list[Skipped] = self._setting.not_graded
        self.entries: list[Entry] = []

    @property
    def maxima(self) -> dict[str, float]:
        """In the assignment's order."""
        maxima = self._ledger.database.maxima
        return {name: maxima[name] for name in self._setting.stubs if name in maxima} | maxima

    @property
    def max_score(self) -> float:
        return round(sum(self.maxima.values()), 6)

    def gather(self) -> Iterator[Result]:
        """Brings every student's grade and report up to date, and passes each result on."""
        for student in self._ledger.folder.students(self.assignment):
            try:
                result = self._ledger.settled(student)
            except Damaged as damage:
                self.not_graded.append(Skipped(student, str(damage), is_work=True, student=student))
                continue
            if result:
                self._add(result)
                yield result

    def _add(self, result: Result) -> None:
        assert result.standing
        self.title, standing, person = result.title, result.standing, self._ledger.person(result)
        notes = list(standing.notes)
        if result.checks_digest != self._setting.checks_digest:
            notes.append("the checks or the grader have changed since it was graded; run `grader regrade`")
        if self.roster.people and person is None:
            notes.append("nobody on the roster matches")
        if any(finding.subject == "file" for finding in result.exercises[0].findings):
            notes.append(f"it scores 0, because {result.exercises[0].findings[0].why}")
        earned = {exercise.name: result.earned(exercise) for exercise in result.exercises}
        scores = standing.score, standing.late_penalty, tuple(earned.get(name) for name in self.maxima)
        at, own = self._ledger.handed_in(result), result.hand_in.at
        has_zone = self._ledger.policy.zone or (own and own.tzinfo)
        handed_in = f"{at:%Y-%m-%dT%H:%M:%S}{'Z' if has_zone else ''}" if at else ""
        self.entries.append(
            Entry(result.student, person, result.hand_in, handed_in, *scores, tuple(standing.pending), tuple(notes))
        )

    def students_by_note(self) -> dict[str, list[str]]:
        students: dict[str, list[str]] = {}
        for entry in self.entries:
            for note in entry.notes:
                students.setdefault(note, []).append(entry.student)
        return students

    def absent(self) -> list[tuple[Person, str]]:
        """Those on the roster who have no result, and why."""
        present = {entry.person.id for entry in self.entries if entry.person}
        refused = {each.student.casefold(): f"not graded: {each.reason}" for each in self.not_graded}
        missing = (person for person in self.roster.people if person.id not in present)
        return [(person, refused.get(person.id.casefold(), "handed in nothing")) for person in missing]
