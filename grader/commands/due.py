from argparse import Namespace
from typing import Any

from msgspec.structs import replace

from grader.classroom.gradebook.book import Book, open_book
from grader.classroom.gradebook.deadlines import zone_named
from grader.classroom.gradebook.events import Ruled
from grader.classroom.intake.times import parse_time
from grader.commands.access import editing, look_at, record
from grader.commands.printing import print_notes

_AMOUNTS = ("percent_per_day", "grace_minutes", "max_percent")


def run(options: Namespace) -> int:
    values = {name: getattr(options, name) for name in _AMOUNTS if getattr(options, name) is not None}
    if values or options.when or options.zone or options.clear:
        with editing(options, may_start=True) as editor:
            book = record(editor, options, [Ruled(values | _time_and_zone(options, editor.book))])
    else:
        book = look_at(options, may_start=True)
    print(_terms(book))
    if book.graded:
        print(f"{sum(bool(grade.standing.late_penalty) for grade in book.graded)} have a late penalty.")
    print_notes(book)
    return 0


def _time_and_zone(options: Namespace, book: Book) -> dict[str, Any]:
    policy = book.facts.policy
    zone = zone_named(options.zone) if options.zone else policy.zone or _zone_of_others(book)
    if not options.when:
        return {"zone": zone} | ({"due": None} if options.clear else {})
    due = replace(policy, zone=zone).read_time(options.when)
    # Downloads give times without a zone, which are then taken to be in that of the due date.
    return {"due": due.isoformat(), "zone": zone or f"{parse_time(options.when):%z}"}


def _zone_of_others(book: Book) -> str:
    """The time zone that the folder's other assignments agree on, if they do."""
    others = (open_book(book.folder, name) for name in book.folder.assignments() if name != book.assignment)
    zones = {each.facts.policy.zone for each in others if "/" in each.facts.policy.zone}
    return zones.pop() if len(zones) == 1 else ""


def _terms(book: Book) -> str:
    policy = book.facts.policy
    if policy.due is None:
        return f"{book.assignment} has no due date."
    terms = f"{book.assignment} is due at {policy.show(policy.due)}."
    if not policy.percent_per_day:
        return f"{terms} There is no late penalty; --percent-per-day sets one."
    grace = f", after {policy.grace_minutes:g} minutes of grace" if policy.grace_minutes else ""
    return (
        f"{terms} Each day begun costs {policy.percent_per_day:g}% of the points, up to {policy.max_percent:g}%{grace}."
    )
