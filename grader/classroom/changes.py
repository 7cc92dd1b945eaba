"""Whose score a command has moved, and why."""

from contextlib import suppress

from grader.classroom.gradebook.book import Book
from grader.reporting.text import points
from grader.results.folder import Damaged
from grader.results.result import ExerciseResult, Result


def moved_scores(before: Book, after: Book) -> list[str]:
    lines = []
    for old in before.graded:
        new = after.grades.by_student.get(old.student.id)
        if not (new and new.scored):
            lines.append(f"{old.student.id}: {points(old.so_far)} -> no work to grade")
        elif (old.earned, old.standing, old.work) != (new.earned, new.standing, new.work):
            with suppress(Damaged):
                lines += _describe_change(before.result(old), after.result(new))
    return lines


def _describe_change(before: Result, after: Result) -> list[str]:
    """A line for the student, and one for each exercise that has a part in it. Nothing if no score has moved."""
    old, new = ({exercise.name: exercise for exercise in result.exercises} for result in (before, after))
    is_new_work = bool(before.work_digest) and before.work_digest != after.work_digest
    lines = [f"  {name} is no longer an exercise" for name in old if name not in new]
    for name, exercise in new.items():
        if name not in old:
            lines.append(f"  {name} is a new exercise, and scores {_score(exercise)}")
        elif _score(old[name]) != _score(exercise):
            is_new_answer = is_new_work and exercise.answer != old[name].answer
            why = "the answer has changed" if is_new_answer else _changed_checks(old[name], exercise)
            is_marked = after.mark(exercise).points is not None and after.earned(exercise) is not None
            kept = "; your mark stands" if is_marked else ""
            lines.append(f"  {name} {_score(old[name])} -> {_score(exercise)}: {why}{kept}")
        if after.mark(exercise).is_stale and not before.mark(exercise).is_stale:
            lines.append(f"  {name} was handed in again after you marked it, and needs marking again")
        if after.mark(exercise).is_too_high and not before.mark(exercise).is_too_high:
            lines.append(f"  {name} is now worth less than your mark, and needs marking again")
    if before.standing and after.standing and before.standing.late_penalty != after.standing.late_penalty:
        lines.append(
            f"  the late penalty {points(before.standing.late_penalty)} -> {points(after.standing.late_penalty)}"
        )
    if not lines and before.score_so_far != after.score_so_far:
        lines.append("  the marks have changed")
    is_held = bool(before.standing and after.standing and after.standing.pending and not before.standing.pending)
    now = "no grade yet" if is_held else points(after.score_so_far)
    return lines and [f"{after.student}: {points(before.score_so_far)} -> {now}", *lines]


def _changed_checks(before: ExerciseResult, after: ExerciseResult) -> str:
    if "grader_fault" in (before.outcome, after.outcome):
        return "a grader fault" if after.outcome == "grader_fault" else "the grader fault is gone"
    if "held" in (before.outcome, after.outcome):
        return "it is held" if after.outcome == "held" else "it is no longer held"
    old, new = ({check.name: check for check in each.checks if check.hidden} for each in (before, after))
    reasons = [f"the check “{check.title}” is gone" for name, check in old.items() if name not in new and new]
    for name, check in new.items():
        verb = "passes" if check.status == "passed" else "fails"
        if name not in old and old:
            reasons.append(f"it {verb} the new check “{check.title}”")
        elif name in old and (old[name].status == "passed") != (check.status == "passed"):
            reasons.append(f"it now {verb} “{check.title}”")
        elif name in old and old[name].points != check.points:
            reasons.append(f"“{check.title}” is now worth {points(check.points)}")
    if not reasons and before.max_score != after.max_score:
        return "the exercise's points have changed"
    return "; ".join(reasons) or f"it is now {' '.join([after.outcome, *(each.cause for each in after.findings[:1])])}"


def _score(exercise: ExerciseResult) -> str:
    return f"{points(exercise.automatic_score)}/{points(exercise.max_score)}"
