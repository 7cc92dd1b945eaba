"""Settles whose each attempt is, so that one person is always one student and two are never one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.classroom.intake.roster import Roster
from grader.reading.submission import HandIn
from grader.results.names import can_be_stored

_Identity = tuple[str, str, str]


def by_student(
    deliveries: list[Delivery], roster: Roster, earlier: list[tuple[str, HandIn]]
) -> Iterator[list[Delivery] | Skipped]:
    """The attempts of each student or group. Whoever has handed in `earlier` keeps that name, and their marks."""
    teams = _teams(deliveries, roster)
    _name_all([member for _, members in teams for member in members], roster, earlier)
    attempts: dict[tuple[str, ...], list[Delivery]] = defaultdict(list)
    for delivery, members in teams:
        if not all(can_be_stored(member.student) for member in members):
            yield Skipped(delivery.where, "its name is too short or too long to be a student's", is_work=True)
            continue
        if members[0] is not delivery:
            delivery.student, delivery.group = members[0].student, {each.student: each.hand_in for each in members}
            if delivery.hand_in.system == "moodle":
                times = [each.hand_in.at for each in members if each.hand_in.at]
                delivery.hand_in = msgspec.structs.replace(delivery.hand_in, at=min(times, default=None))
        attempts[tuple(sorted(each.student.casefold() for each in members))].append(delivery)
    yield from (attempts[key] for key in sorted(attempts))


def _teams(deliveries: list[Delivery], roster: Roster) -> list[tuple[Delivery, list[Delivery]]]:
    """Each attempt, with a copy for each member if it is a group's, and else with itself."""
    together: dict[object, list[Delivery]] = defaultdict(list)
    for each in deliveries:
        together[each.where if each.hand_in.system == "gradescope" else id(each)].append(each)
    teams = []
    for first, *others in together.values():
        listed = [(each.student, each.hand_in) for each in (first, *others) if others]
        listed = listed or ([] if first.is_kept else roster.members(first.hand_in))
        teams.append((first, [replace(first, student=name, hand_in=own) for name, own in listed] or [first]))
    return teams


def _name_all(deliveries: list[Delivery], roster: Roster, earlier: list[tuple[str, HandIn]]) -> None:
    known = {
        identity: student
        for student, hand_in in earlier
        # Graded without its worksheet, a Moodle group was taken for a student.
        if hand_in.key and not roster.is_moodle_group(hand_in)
        for identity in (_identity(hand_in), *_anonymous_identity(hand_in, is_earlier=True))
    }
    spelling = {student.casefold(): student for student, _ in earlier}
    holders: dict[str, set[_Identity]] = defaultdict(set)
    for identity, student in known.items():
        holders[student.casefold()].add(identity)
    is_certain = []
    for delivery in deliveries:
        is_certain.append(_name(delivery, roster, known, spelling))
        if delivery.hand_in.key:
            holders[delivery.student.casefold()].add(_identity(delivery.hand_in))
    for delivery, certain in zip(deliveries, is_certain, strict=True):
        hand_in = delivery.hand_in
        namesakes = {each for each in holders[delivery.student.casefold()] if each[0] == hand_in.system}
        if len(namesakes) > 1 and not certain:
            delivery.student += f" ({_identity(hand_in)[2] or hand_in.key})"
        # Many file systems cannot keep `Ada` and `ada` apart.
        name = re.sub(r"[/\0]", "-", delivery.student).strip()
        delivery.student = spelling.setdefault(name.casefold(), name)


def _name(delivery: Delivery, roster: Roster, known: dict[_Identity, str], spelling: dict[str, str]) -> bool:
    """Gives the delivery its student and what the roster knows. False where a namesake could be meant as well."""
    if delivery.is_kept:
        return True
    hand_in = delivery.hand_in
    person = roster.find(delivery.student, hand_in)
    participant = roster.participant(delivery.student, hand_in) if hand_in.system == "moodle" else None
    if participant:
        delivery.hand_in = msgspec.structs.replace(hand_in, at=participant.handed_in, email=participant.email)
    identities = _identity(hand_in), *_anonymous_identity(hand_in, is_earlier=False)
    if earlier := next(filter(None, map(known.get, identities)), None):
        delivery.student = earlier
    elif person and (hand_in.key or delivery.student.casefold() not in spelling):
        delivery.student = person.id
    return bool(earlier or (participant and participant.email))


def _identity(hand_in: HandIn) -> _Identity:
    """On Gradescope a student types their own id, and may type somebody else's."""
    detail = {"gradescope": hand_in.email.casefold(), "brightspace": hand_in.name}.get(hand_in.system, "")
    return hand_in.system, hand_in.key, detail


def _anonymous_identity(hand_in: HandIn, *, is_earlier: bool) -> list[_Identity]:
    """Once Canvas shows the names, the number of the file tells who an anonymous student was."""
    is_linking = hand_in.system == "canvas" and hand_in.attempt and hand_in.is_anonymous == is_earlier
    return [("attachment", str(hand_in.attempt), "")] if is_linking else []
