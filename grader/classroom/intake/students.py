"""Settles whose each attempt is, so that one person is always one student and two are never one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import msgspec

from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.classroom.intake.roster import Roster
from grader.reading.submission import HandIn
from grader.results.names import can_be_stored

_Identity = tuple[str, str, str]


def by_student(
    deliveries: list[Delivery], roster: Roster, graded: Mapping[str, HandIn]
) -> Iterator[list[Delivery] | Skipped]:
    """Each student's attempts. Whoever is among those `graded` already keeps that name, and with it their marks."""
    known = {_identity(hand_in): student for student, hand_in in graded.items() if hand_in.key}
    spelling = {student.casefold(): student for student in graded}
    holders: dict[str, set[_Identity]] = defaultdict(set)
    for identity, student in known.items():
        holders[student.casefold()].add(identity)
    is_certain = []
    for delivery in deliveries:
        is_certain.append(_name(delivery, roster, known, spelling))
        if delivery.hand_in.key:
            holders[delivery.student.casefold()].add(_identity(delivery.hand_in))
    students: dict[str, list[Delivery]] = defaultdict(list)
    for delivery, certain in zip(deliveries, is_certain, strict=True):
        hand_in = delivery.hand_in
        namesakes = {each for each in holders[delivery.student.casefold()] if each[0] == hand_in.system}
        if len(namesakes) > 1 and not certain:
            delivery.student += f" ({_identity(hand_in)[2] or hand_in.key})"
        # Many file systems cannot keep `Ada` and `ada` apart.
        name = re.sub(r"[/\0]", "-", delivery.student).strip()
        delivery.student = spelling.setdefault(name.casefold(), name)
        if can_be_stored(delivery.student):
            students[name.casefold()].append(delivery)
        else:
            yield Skipped(delivery.where, "its name is too short or too long to be a student's", is_work=True)
    yield from (students[key] for key in sorted(students))


def _name(delivery: Delivery, roster: Roster, known: dict[_Identity, str], spelling: dict[str, str]) -> bool:
    """Gives the delivery its student and what the roster knows. False where a namesake could be meant as well."""
    if delivery.is_kept:
        return True
    hand_in = delivery.hand_in
    person = roster.find(delivery.student, hand_in)
    participant = roster.participant(delivery.student, hand_in) if hand_in.system == "moodle" else None
    if participant:
        delivery.hand_in = msgspec.structs.replace(hand_in, at=participant.handed_in, email=participant.email)
    if earlier := known.get(_identity(hand_in)):
        delivery.student = earlier
    elif person and (hand_in.key or delivery.student.casefold() not in spelling):
        delivery.student = person.id
    return bool(earlier or (participant and participant.email))


def _identity(hand_in: HandIn) -> _Identity:
    """On Gradescope a student types their own id, and may type somebody else's."""
    detail = {"gradescope": hand_in.email.casefold(), "brightspace": hand_in.name}.get(hand_in.system, "")
    return hand_in.system, hand_in.key, detail
