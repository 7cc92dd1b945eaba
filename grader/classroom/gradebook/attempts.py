"""The order of a student's attempts, and when two of them are the same work."""

from grader.classroom.gradebook.events import Attempt, Scored
from grader.reading.submission import HandIn


def latest(attempts: list[Attempt]) -> Attempt:
    """By the download's own times or numbers, and else by arrival. One whose time is in doubt replaces none."""
    if len(attempts) == 1:
        return attempts[0]
    ordered = [each for each in attempts if not each.hand_in.time_is_old] or attempts[:1]
    last_places = dict(sorted(each.hand_in.order for each in ordered))
    return next(each for each in reversed(ordered) if each.hand_in.order in last_places.items())


def has_answers(attempt: Attempt, scored: Scored | None) -> bool:
    if scored is None or attempt.resembles:
        return False
    judged = [each for each in scored.exercises.values() if each.outcome != "grader_fault"]
    return not judged or any(each.outcome != "not_started" and each.subject != "file" for each in judged)


def timings(attempts: list[Attempt], scores: dict[str, Scored]) -> list[HandIn]:
    """For each attempt, the hand-in whose time counts: handing the same answers in again makes nobody late."""
    if len(attempts) < 2:
        return [each.timing for each in attempts]
    answers = [_answers(scores[each.work]) if each.work in scores else each.id for each in attempts]
    firsts: dict[object, Attempt] = {}
    for attempt, own in zip(attempts, answers, strict=True):
        is_timed = attempt.timing.order[0] and not attempt.hand_in.time_is_old
        if is_timed and (own not in firsts or attempt.hand_in.is_before(firsts[own].hand_in)):
            firsts[own] = attempt
    return [
        (each if each.given_time else firsts.get(own, each)).timing for each, own in zip(attempts, answers, strict=True)
    ]


def _answers(scored: Scored) -> object:
    """The file's name, its comments and its saved output make no difference."""
    return tuple((name, each.answer, each.points) for name, each in scored.exercises.items())
