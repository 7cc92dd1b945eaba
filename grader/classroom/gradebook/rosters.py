"""Takes in the files given with `--roster`, and what they reveal about attempts that are already there."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from grader.classroom.gradebook.attempts import latest
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.events import Event, Regrouped, Retimed, WorksheetGiven
from grader.classroom.intake.class_list import ClassList, read_roster_file
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.intake.students import by_student
from grader.classroom.intake.worksheet import Worksheet
from grader.errors import UsageError


def with_rosters(book: Book, paths: list[Path]) -> tuple[Book, list[Event]]:
    """The book with the new class list, and the events to record. Files replace those of their kind given before."""
    read = [read_roster_file(path) for path in paths]
    if lists := [each for each in read if isinstance(each, ClassList)]:
        book = replace(book, class_list=_merged(book.class_list, lists))
    events: list[Event] = []
    if sheets := [each for each in read if isinstance(each, Worksheet)]:
        if any(each.header != sheets[0].header for each in sheets):
            raise UsageError("These worksheets have different columns, so they are not of one assignment.")
        participants = {one.number: one for each in sheets for one in each.participants}
        sheet = msgspec.structs.replace(sheets[0], participants=list(participants.values()))
        events.append(WorksheetGiven(book.archive.promise(lambda: sheet)))
    if paths:
        events += _regrouped(book.after("", events), has_groups=bool(sheets) or any(each.groups for each in lists))
    return book, events


def _merged(earlier: ClassList, lists: list[ClassList]) -> ClassList:
    """Canvas' export of groups adds them to the class list, and does not take its place."""
    whole = [each for each in lists if not each.is_group_export] or [earlier if earlier.people else lists[0]]
    people = {person.id.casefold(): person for each in whole for person in each.people}
    columns = {name: points for each in whole for name, points in each.canvas_columns.items()}
    groups = {name: members for each in lists for name, members in each.groups.items()}
    return ClassList(list(people.values()), columns, groups or earlier.groups)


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
