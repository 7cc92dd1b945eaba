"""Replays a history into what is known now, leaving out the changes that were undone."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.classroom.gradebook import events
from grader.classroom.gradebook.deadlines import Policy
from grader.classroom.gradebook.events import Attempt, Change, Commented, Decided, Extended, Marked, Scored
from grader.classroom.intake.deliveries import Skipped
from grader.reading.submission import HandIn


@dataclass(slots=True)
class Dossier:
    """One student's part of the history. Lists are in the order of arrival, and marks have their change's number."""

    attempts: list[Attempt] = field(default_factory=list)
    marks: list[tuple[int, Marked]] = field(default_factory=list)
    comments: list[tuple[int, Commented]] = field(default_factory=list)
    chosen: int | None = None  # 0 once a choice has been taken back
    decided: Decided | None = None
    penalised: events.Penalised | None = None
    is_removed: bool = False

    @property
    def works(self) -> list[str]:
        """All the work that the grade can depend on: that of each attempt, and whatever has been marked."""
        works = [each.work for each in self.attempts] + [each.work for _, each in self.marks]
        return [work for work in dict.fromkeys(works) if work]


@dataclass
class Facts:
    defined: events.Defined = field(default_factory=events.Defined)
    policy: Policy = field(default_factory=Policy)
    dossiers: dict[str, Dossier] = field(default_factory=dict)
    attempts: dict[int, Attempt] = field(default_factory=dict)
    every_attempt: dict[int, Attempt] = field(default_factory=dict)  # the undone ones too
    ever: dict[str, list[Attempt]] = field(default_factory=dict)  # those, by anybody that they were ever filed under
    scores: dict[str, Scored] = field(default_factory=dict)  # by work
    extensions: list[Extended] = field(default_factory=list)
    introduced: dict[str, int] = field(default_factory=dict)  # the change that brought each exercise
    worksheet: str = ""
    not_graded: list[Skipped] = field(default_factory=list)

    def identities(self) -> list[tuple[str, HandIn]]:
        return [each for attempt in self.attempts.values() for each in attempt.members.items()]

    def is_same_answer(self, exercise: str, one: str, other: str) -> bool:
        """Whether two pieces of work have the same answer to an exercise."""
        if one == other:
            return True
        scores = [self.scores[work].exercises.get(exercise) for work in (one, other) if work in self.scores]
        answers = [score.answer for score in scores if score and score.answer]
        return len(answers) == 2 and answers[0] == answers[1]

    def is_changed_by(self, event: events.Event) -> bool:
        """False for what only repeats something that is known."""
        match event:
            case events.SeenAgain():
                return any(each not in self.attempts for each in event.attempts)
            case events.Defined():
                return event != self.defined
            case events.WorksheetGiven():
                return event.key != self.worksheet
            case events.PassedOver():
                return event.files != self.not_graded
        return True

    def dossier(self, student: str) -> Dossier:
        return self.dossiers.get(student) or Dossier()


def undone_changes(history: list[Change]) -> set[int]:
    """An undo that has itself been undone has no effect."""
    undone: set[int] = set()
    for change in reversed(history):
        if change.number not in undone:
            undone.update(event.change for event in change.events if type(event) is events.Undone)
    return undone


def replay(history: list[Change]) -> Facts:
    facts, undone = Facts(), undone_changes(history)
    dossiers: dict[str, Dossier] = defaultdict(Dossier)
    rules: dict[str, Any] = {}
    scorings: list[tuple[bool, Scored]] = []
    for change in history:
        is_live = change.number not in undone
        for event in change.events:
            if isinstance(event, Attempt | events.Regrouped):
                attempt = event if isinstance(event, Attempt) else facts.every_attempt[event.attempt]
                for student in event.group or [attempt.student]:
                    facts.ever.setdefault(student, []).append(attempt)
            if type(event) is Scored:
                scorings.append((is_live, event))
            elif type(event) is Attempt:
                facts.every_attempt[event.id] = event
                if is_live:
                    facts.attempts[event.id] = event
            elif is_live and type(event) is events.Ruled:
                rules |= event.values
            elif is_live:
                _apply(event, change.number, facts, dossiers)
    for attempt in facts.attempts.values():
        for student in attempt.members:
            dossiers[student].attempts.append(attempt)
        if attempt.group and _passed_for_a_student(facts.every_attempt[attempt.id]):
            _hand_down(attempt, facts, dossiers)
    # A later run may have relied on the scores of an undone one, so they serve where nothing better does.
    scorings.sort(key=lambda each: (each[1].checks_digest == facts.defined.checks_digest, each[0]))
    facts.scores = {scored.work: scored for _, scored in scorings}
    facts.dossiers, facts.policy = dict(dossiers), msgspec.convert(rules, Policy)
    return facts


def _passed_for_a_student(attempt: Attempt) -> bool:
    """A Moodle group does, when it is graded without its worksheet."""
    return attempt.hand_in.system == "moodle" and not attempt.group and attempt.student.startswith(attempt.hand_in.name)


def _hand_down(attempt: Attempt, facts: Facts, dossiers: dict[str, Dossier]) -> None:
    """What was decided under the group's name holds for each member who has had no decision of their own."""
    if attempt.student in attempt.group:
        return
    former = dossiers[attempt.student]
    for member in (dossiers[student] for student in attempt.group):
        member.chosen = former.chosen if member.chosen is None else member.chosen
        member.decided = member.decided or former.decided
    first = next(iter(attempt.group))
    facts.extensions = [replace(each, who=first) if each.who == attempt.student else each for each in facts.extensions]


def _apply(event: events.Event, number: int, facts: Facts, dossiers: dict[str, Dossier]) -> None:
    match event:
        case Marked():
            for student in event.students:
                dossiers[student].marks.append((number, event))
        case Commented():
            for student in event.students:
                dossiers[student].comments.append((number, event))
        case events.Defined():
            facts.defined = event
            facts.introduced = {name: facts.introduced.get(name, number) for name in event.maxima}
        case events.SeenAgain():
            for each in event.attempts:
                facts.attempts.setdefault(each, facts.every_attempt[each])
        case events.Retimed() if attempt := facts.attempts.get(event.attempt):
            time = {"given_time": event.at} if event.is_given else {"hand_in": replace(attempt.hand_in, at=event.at)}
            facts.attempts[attempt.id] = replace(attempt, **time)
        case events.Regrouped() if attempt := facts.attempts.get(event.attempt):
            facts.attempts[attempt.id] = replace(attempt, group=event.group)
        case events.Chosen():
            for student in event.students:
                dossiers[student].chosen = event.attempt or 0
        case Decided():
            dossiers[event.student].decided = event
        case events.Penalised():
            dossiers[event.student].penalised = event
        case events.Removed():
            dossiers[event.student].is_removed = True
        case Extended():
            facts.extensions.append(event)
        case events.WorksheetGiven():
            facts.worksheet = event.key
        case events.PassedOver():
            facts.not_graded = event.files
