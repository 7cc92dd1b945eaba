"""Turns what a download holds into attempts, and tells new ones from those that the history has already."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from grader.classroom.belonging import Belonging
from grader.classroom.gradebook.attempts import latest
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.course_folder.submitted import SubmittedFolder
from grader.classroom.gradebook.events import Attempt, Event, Regrouped, Retimed, SeenAgain
from grader.classroom.intake.choosing import Chooser, in_order
from grader.classroom.intake.deliveries import Delivery, Skipped
from grader.course import Assignment
from grader.reading.submission import Submission

MAX_ATTEMPTS = 50


class Reception:
    def __init__(self, assignment: Assignment, book: Book) -> None:
        self._book, self._facts, self._chooser = book, book.facts, Chooser(assignment)
        self.belonging = Belonging(assignment)
        self.skipped: list[Skipped] = []
        self.delivered: dict[str, list[Attempt]] = defaultdict(list)  # by student
        self._events: list[Event] = []
        self._again: dict[int, None] = {}
        self._new: dict[str, list[Attempt]] = defaultdict(list)
        self._next_id = max(self._facts.every_attempt, default=0) + 1

    @property
    def events(self) -> list[Event]:
        return [*[SeenAgain(list(self._again))] * bool(self._again), *self._events]

    def without_our_copies(self, deliveries: list[Delivery]) -> Iterator[Delivery]:
        """What we put into submitted/ is no new attempt, unless a person has edited it or its time."""
        for delivery in deliveries:
            student = delivery.student
            folder = SubmittedFolder(self._book.directory.submitted(student), self._book.assignment)
            if not (delivery.is_kept and folder.is_ours):
                yield delivery
                continue
            grade = self._book.grades.by_student.get(student)
            counting = grade.attempt if grade else None
            if not self._book.is_copy(student, folder):
                if counting:
                    delivery.hand_in, delivery.group = replace(counting.hand_in, at=delivery.hand_in.at), counting.group
                yield delivery
            elif (
                grade
                and counting
                and isinstance(time := folder.own_time, datetime)
                and time != self._book.handed_in(grade)
            ):
                self._events.append(Retimed(counting.id, time, is_given=True))

    def receive(self, deliveries: list[Delivery]) -> Iterator[Submission]:
        """Takes all the attempts of one student or group, and yields the work in them."""
        rounds = in_order(deliveries)
        if too_many := rounds[:-MAX_ATTEMPTS]:
            reason = f"only a student's last {MAX_ATTEMPTS} attempts in a download are taken"
            self.skipped.append(Skipped(too_many[-1][0].where, reason, student=deliveries[0].student))
            rounds = rounds[-MAX_ATTEMPTS:]
        found = [self._chooser.choose_among(rivals) for rivals in rounds]
        has_work = [any(isinstance(each, Submission) for _, each in own) for own in found]
        for number, own in enumerate(found):
            for delivery, each in own:
                if isinstance(each, Submission):
                    self._take(delivery, each)
                    yield each
                elif not any(has_work[number + 1 :]):
                    self.skipped.append(each)
            if not has_work[number] and (
                lost := [each for _, each in own if isinstance(each, Skipped) and each.is_work]
            ):
                self._enter(rounds[number][0], self._attempt(rounds[number][0], problem=lost[0].reason), None)

    def _take(self, delivery: Delivery, submission: Submission) -> None:
        resembles = "" if delivery.is_kept else self.belonging.resembles(submission)
        new = self._attempt(delivery, file=submission.file, work=submission.digest, resembles=resembles)
        self._book.archive.put_work(submission)
        self._enter(delivery, new, submission)

    def _attempt(self, delivery: Delivery, **details: str) -> Attempt:
        attempt = Attempt(self._next_id, delivery.student, delivery.where, delivery.hand_in, group=delivery.group)
        return replace(attempt, was_in_folder=delivery.is_kept, **details)

    def _enter(self, delivery: Delivery, new: Attempt, submission: Submission | None) -> None:
        own = (each for name in new.members for each in (*self._facts.dossier(name).attempts, *self._new[name]))
        earlier = list({each.id: each for each in own}.values())
        # What lies in the output folder must not bring back an attempt that was undone.
        known = _known_as(new, earlier) or (delivery.is_kept and self._undone_as(new)) or None
        if known:
            self._again |= {} if known.id not in self._facts.attempts or delivery.is_kept else {known.id: None}
            self._events += _regrouped(
                new, [each for each in earlier if each.work == known.work and _stamp(each) == _stamp(known)]
            )
        else:
            if _has_anothers_time(new, earlier, submission):
                new = replace(new, hand_in=replace(new.hand_in, time_is_old=True))
            if undone := self._undone_twin(new):
                new, self._again[undone.id] = undone, None
            else:
                self._events.append(new)
                self._next_id += 1
        for student in (known or new).members:
            self._new[student] += [] if known else [new]
            self.delivered[student].append(known or new)

    def _undone_twin(self, new: Attempt) -> Attempt | None:
        """An undone attempt that is downloaded again comes back as itself, or undoing the undo would double it."""
        undone = (each for each in self._facts.ever.get(new.student, ()) if each.id not in self._facts.attempts)
        twins = (each for each in undone if replace(each, id=new.id, where=new.where) == new)
        return next(twins, None) if new.hand_in.order[0] else None

    def _undone_as(self, new: Attempt) -> Attempt | None:
        same = [
            each
            for each in self._facts.ever.get(new.student, ())
            if (each.work, each.problem) == (new.work, new.problem)
        ]
        return next(
            (each for each in same if each.id not in self._facts.attempts and each.hand_in.at == new.hand_in.at), None
        )


def _known_as(new: Attempt, earlier: list[Attempt]) -> Attempt | None:
    """The earlier attempt that this one is, downloaded again."""
    if not (same := [each for each in earlier if (each.work, each.problem) == (new.work, new.problem)]):
        return None
    hand_in, last = new.hand_in, latest(earlier)
    if hand_in.system == "moodle" and (last in same or last.hand_in.at == hand_in.at is not None):
        # The worksheet has one time for a student, which may be that of work that is not in this download.
        return same[-1]
    if hand_in.at or hand_in.attempt:
        return next((each for each in same if _stamp(each) == _stamp(new)), None)
    # With no time, it has been handed in again only if it has taken the place of the last attempt.
    return None if last not in same and last.where == new.where else same[-1]


def _regrouped(new: Attempt, copies: list[Attempt]) -> Iterator[Regrouped]:
    """Groups only grow: an older download lacks a partner who joined later, and the roster's may have changed since."""
    for known in copies:
        if new.group.keys() - known.group.keys() and (new.hand_in.system == "gradescope" or not known.group):
            yield Regrouped(known.id, known.group | new.group)


def _stamp(attempt: Attempt) -> object:
    hand_in = attempt.hand_in
    return hand_in.at, hand_in.attempt, hand_in.is_anonymous


def _has_anothers_time(new: Attempt, earlier: list[Attempt], submission: Submission | None) -> bool:
    """Moodle's download has no times. Unless the worksheet is fresh, other work could be older as well as newer."""
    timed = [each for each in earlier if each.hand_in.system == "moodle" and each.hand_in.at]
    if new.hand_in.system != "moodle" or new.was_in_folder or not timed:
        return False
    # Format 1 kept no text cells, so the same file may now have another digest.
    if submission and submission.is_same_work(latest(timed).work):
        return False
    return new.hand_in.at is None or any(each.hand_in.at == new.hand_in.at for each in timed)
