"""The order of a student's attempts, and when two of them are the same work."""

from grader.classroom.gradebook.events import Attempt, Scored
from grader.reading.submission import HandIn


def latest(attempts: list[Attempt]) -> Attempt:
    """By the download's own times or numbers, and else by arrival. One whose time is in doubt replaces none."""
    ordered = [each for each in attempts if not each.hand_in.time_is_old] or attempts[:1]
    return next(one for one in reversed(ordered) if not any(one.hand_in.is_before(other.hand_in) for other in ordered))


def has_answers(attempt: Attempt, scored: Scored | None) -> bool:
    if scored is None or attempt.resembles:
        return False
    judged = [each for each in scored.exercises.values() if each.outcome != "grader_fault"]
    return not judged or any(each.outcome != "not_started" and each.subject != "file" for each in judged)


def timing_of(attempt: Attempt, attempts: list[Attempt], scores: dict[str, Scored]) -> HandIn:
    """The hand-in whose time counts: handing the same answers in again makes nobody late."""
    first = attempt.timing
    if len(attempts) == 1 or attempt.given_time:
        return first
    for other in attempts:
        is_timed = not other.hand_in.time_is_old and (other.timing.at or other.timing.attempt)
        is_earlier = other.hand_in.is_before(first) or not (first.at or first.attempt)
        if is_timed and is_earlier and _is_same_work(scores.get(attempt.work), scores.get(other.work)):
            first = other.timing
    return first


def _is_same_work(one: Scored | None, other: Scored | None) -> bool:
    """The file's name, its comments and its saved output make no difference."""
    if one is None or other is None:
        return False
    answers = [[(name, each.answer, each.points) for name, each in scored.exercises.items()] for scored in (one, other)]
    return answers[0] == answers[1]
