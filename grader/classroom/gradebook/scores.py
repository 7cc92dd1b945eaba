"""Boils a result down to what the history keeps of it."""

from grader.classroom.gradebook.events import ExerciseScore, Scored
from grader.results.result import ExerciseResult, Result


def scored_from(result: Result, work: str, verdicts: str) -> Scored:
    exercises = {each.name: _score(each) for each in result.exercises}
    return Scored(work, result.checks_digest, verdicts, exercises, all(each.is_repeatable for each in result.exercises))


def _score(exercise: ExerciseResult) -> ExerciseScore:
    known = exercise.outcome, exercise.automatic_score, exercise.max_score, exercise.answer
    if not exercise.findings:
        return ExerciseScore(*known, "answer", "", "")
    finding = exercise.findings[0]
    why = finding.message if exercise.score is None else finding.why
    return ExerciseScore(*known, finding.subject, *((finding.cause, why) if exercise.is_worth_listing else ("", "")))
