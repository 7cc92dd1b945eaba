"""The history and the attempts in words, for the instructor."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from grader.classroom.gradebook import events
from grader.classroom.gradebook.book import Book
from grader.classroom.gradebook.facts import undone_changes
from grader.classroom.gradebook.grades import Grade
from grader.reporting.text import points

_MAX_LISTED = 5


def grade_line(book: Book, grade: Grade) -> str:
    return f"{grade.student.id}: {_outcome(book, grade)}"


def attempt_lines(book: Book, grade: Grade) -> Iterator[str]:
    is_chosen = grade.attempt and grade.attempt.id == book.facts.dossier(grade.student.id).chosen
    for each in grade.tried:
        assert each.attempt
        role = ("counts, as you chose" if is_chosen else "counts") if each.attempt is grade.attempt else "kept"
        so_far = f" ({points(each.so_far)} so far)" if each.scored and each.standing.pending else ""
        yield f"  attempt {each.standing.attempt} ({role}): {_outcome(book, each)}{so_far}"
        partners = f", with {', '.join(each.standing.partners)}" if each.standing.partners else ""
        yield f"    {_when(book, each.attempt)}{partners}, from {each.attempt.where}"
        if each.work:
            yield f"    kept as {book.archive.work_path(each.work)}"


def history_lines(book: Book, student: str | None) -> Iterator[str]:
    """With a student, only the changes that name them; else each change, with the first few of its events."""
    undone = undone_changes(book.history)
    for change in book.history:
        if student:
            lines = [_describe(book, each) for each in change.events if student in _students(book, each)]
        else:
            lines = _summary(book, change)
        if lines or not student:
            yield change_line(book, change) + " (undone)" * (change.number in undone)
            yield from (f"    {line}" for line in lines)


def change_line(book: Book, change: events.Change) -> str:
    return f"{change.number}. {book.facts.policy.show(change.at)}, {change.by}: {change.command}"


def earlier_entries(book: Book, student: str, exercise: str, kinds: tuple[type, ...]) -> Iterator[str]:
    """The last mark or comment for an exercise, with who gave it."""
    dossier = book.facts.dossier(student)
    for entries in (dossier.marks, dossier.comments):
        for number, event in [each for each in entries if each[1].exercise == exercise and isinstance(each[1], kinds)][
            -1:
        ]:
            change = book.history[number - 1]
            yield f"Before, by {change.by} at {book.facts.policy.show(change.at)}: {_describe(book, event)}"


def _summary(book: Book, change: events.Change) -> list[str]:
    counts = Counter(type(event) for event in change.events)
    lines = [f"new attempts: {counts[events.Attempt]}"] * bool(counts[events.Attempt])
    lines += [f"graded: {counts[events.Scored]}"] * bool(counts[events.Scored])
    for event in change.events:
        if isinstance(event, events.Undone):
            lines.append(f"takes back {event.change}")
        elif isinstance(event, events.Ruled) and "due" in event.values:
            due = event.values["due"]
            lines.append(f"due at {book.facts.policy.show(datetime.fromisoformat(due))}" if due else "no due date")
    others = [each for each in change.events if not isinstance(each, events.Attempt) and _students(book, each)]
    lines += [_describe(book, each) for each in others[:_MAX_LISTED]]
    return lines + [f"and {len(others) - _MAX_LISTED} more"] * (len(others) > _MAX_LISTED)


def _students(book: Book, event: events.Event) -> list[str]:
    match event:
        case events.Attempt():
            return list(book.facts.attempts.get(event.id, event).members)
        case events.Marked() | events.Commented() | events.Chosen():
            return list(event.students)
        case events.Decided() | events.Penalised() | events.Removed():
            return [event.student]
        case events.Extended():
            return [event.who] if event.is_known else book.people.matching(event.who) or [event.who]
        case events.Retimed() | events.Regrouped():
            return list(book.facts.attempts.get(event.attempt, book.facts.every_attempt[event.attempt]).members)
    return []


def _describe(book: Book, event: events.Event) -> str:
    students, show = _students(book, event), book.facts.policy.show
    match event:
        case events.Attempt():
            text = f"{_when(book, event)}, from {event.where}"
        case events.Marked():
            mark = "no mark" if event.points is None else f"{points(event.points)} of {points(event.out_of)}"
            extra = f", and {points(event.extra)} extra" if event.extra else ""
            text = f"{event.exercise}: {mark}{extra}{_for_attempt(book, students[0], event.work)}"
        case events.Commented():
            comment = f"comment “{event.text}”" if event.text else "no comment"
            text = f"{event.exercise}: {comment}{_for_attempt(book, students[0], event.work)}"
        case events.Decided():
            text = "excused" if event.is_excused else f"grade given by hand: {points(event.points)}"
        case events.Extended():
            days = event.days + event.seconds / 86_400
            length = f"until {show(event.until)}" if event.until else f"of {days:g} day{'s' * (days != 1)}"
            text = "no extension" if event.is_taken_back else f"an extension {length}"
        case events.Penalised():
            text = f"nbgrader's late penalty: {points(event.points)}"
        case events.Chosen():
            chosen = book.facts.every_attempt.get(event.attempt or 0)
            text = f"chosen: {chosen.where}" if chosen else "no attempt is chosen"
        case events.Retimed():
            text = f"handed in at {show(book.facts.policy.aware(event.at))}"
        case events.Regrouped():
            text = "one group"
        case _:
            text = "removed"
    return f"{', '.join(students)}: {text}"


def _for_attempt(book: Book, student: str, work: str) -> str:
    numbers = [number for number, each in enumerate(book.facts.dossier(student).attempts, 1) if each.work == work]
    return f", for attempt {numbers[0]}" if numbers else ", for work that is not among the attempts" if work else ""


def _when(book: Book, attempt: events.Attempt) -> str:
    timing, policy = attempt.timing, book.facts.policy
    if timing.at and not timing.time_is_old:
        return f"handed in at {policy.show(policy.aware(timing.at))}"
    return "handed in late" if timing.marked_late else "handed in at an unknown time"


def _outcome(book: Book, grade: Grade) -> str:
    standing = grade.standing
    if standing.score is None:
        return grade.status if standing.is_excused else f"no grade yet: {grade.status}"
    late = f", after a late penalty of {points(standing.late_penalty)}" if standing.late_penalty else ""
    return f"{points(standing.score)}/{points(book.facts.defined.max_score)}{late}"
