"""Takes in the files given with `--roster`, and what they reveal about attempts that are already there."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.classroom.gradebook.attempts import latest
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.events import Event, Regrouped, Retimed, WorksheetGiven
from grader.classroom.intake.class_list import ClassList, read_roster_file
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.intake.joining import joined_list, joined_worksheet
from grader.classroom.intake.students import by_student
from grader.classroom.intake.worksheet import Worksheet
from grader.results.names import can_be_stored


def with_rosters(book: Book, paths: list[Path]) -> tuple[Book, list[Event]]:
    """The book with the new class list, and the events to record. Files replace those of their kind given before."""
    read = [read_roster_file(path) for path in paths]
    if lists := [each for each in read if isinstance(each, ClassList)]:
        book = replace(book, class_list=joined_list(book.class_list, lists))
    events: list[Event] = []
    if sheets := [each for each in read if isinstance(each, Worksheet)]:
        sheet = joined_worksheet(book.roster.worksheet, sheets, [each for _, each in book.facts.identities()])
        events.append(WorksheetGiven(book.archive.promise(lambda: sheet)))
    if paths:
        events += _refiled(book.after("", events))
        events += _regrouped(book.after("", events), has_groups=bool(sheets) or any(each.groups for each in lists))
    return book, events


def _refiled(book: Book) -> Iterator[Event]:
    """Work is filed anew only where it stands under the id of somebody else on the roster."""
    for attempt in book.facts.attempts.values():
        (student, hand_in), *partners = attempt.members.items()
        person = book.roster.find(student, hand_in) if hand_in.key and not partners else None
        if (
            person
            and person.id != student
            and student in book.roster.people
            and can_be_stored(person.id)
            and "/" not in person.id
        ):
            yield Regrouped(attempt.id, {person.id: hand_in})


def _regrouped(book: Book, *, has_groups: bool) -> Iterator[Event]:
    """A group changes only by a file that has groups: those that are remembered may be for a later assignment."""
    facts, roster = book.facts, book.roster
    attempts = [
        each for each in facts.attempts.values() if (has_groups or not each.group) and roster.members(each.hand_in)
    ]
    deliveries = [Delivery(each.student, each.where, [], each.hand_in) for each in attempts]
    list(by_student(deliveries, roster, facts.identities()))
    for attempt, delivery in zip(attempts, deliveries, strict=True):
        if delivery.group.keys() != attempt.group.keys():
            yield Regrouped(attempt.id, delivery.group)


def times_from_worksheet(book: Book) -> Iterator[Event]:
    """For work that was graded before there was a worksheet. Its time is that of each student's last attempt."""
    if not book.roster.worksheet:
        return
    timed = set()
    for student, dossier in book.facts.dossiers.items():
        attempt = latest(dossier.attempts) if dossier.attempts else None
        if attempt and attempt.hand_in.system == "moodle" and not attempt.hand_in.at and attempt.id not in timed:
            participant = book.roster.participant(student, attempt.members[student])
            if participant and participant.handed_in:
                timed.add(attempt.id)
                yield Retimed(attempt.id, participant.handed_in)
