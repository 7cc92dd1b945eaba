"""Turns what an attempt's checks found into an outcome and a score. Passing one more check never lowers the score."""

from dataclasses import replace

from grader.checking.attempt import Attempt, Miss
from grader.checking.diagnosis.explain import Diagnosis
from grader.checking.diagnosis.holds import tampering
from grader.checking.verdict import CheckResult


def conclude(attempt: Attempt) -> tuple[Diagnosis | None, float | None]:
    """What went wrong, if anything did, and the score. A held grade has none."""
    if attempt.forfeit:
        return attempt.forfeit, 0.0
    hidden = [result for result in attempt.results if result.hidden]
    earned = [result.points for result in hidden if result.status == "passed"]
    misses = [miss for miss in attempt.misses if not _excuse(miss, hidden)]
    if held := next((miss.diagnosis for miss in misses if miss.diagnosis.outcome == "held"), None):
        return held, None
    if misses and hidden and len(earned) == len(hidden):
        # Only a public check failed. They hold no points, but a wrong answer never gets full marks.
        earned.remove(min(earned))
    alarm = next(filter(None, (process.alarm(attempt.program) for process in attempt.processes)), None)
    if alarm and (earned or not misses):
        return Diagnosis("held", tampering(alarm)), None
    diagnosis = misses[0].diagnosis if misses else None
    if diagnosis and diagnosis.outcome == "not_started" and len(misses) < len(attempt.results):
        # It has a branch that is still the stub, and others that work.
        diagnosis = replace(diagnosis, outcome="crashed")
    return diagnosis, float(sum(earned))


def _excuse(miss: Miss, hidden: list[CheckResult]) -> bool:
    """Where hidden checks have measured a model, its score on the practice examples does not count."""
    measured = [result for result in hidden if result.score]
    if miss.result.hidden or not measured or not miss.result.score or miss.result.score.is_enough:
        return False
    if all(result.status == "passed" for result in measured):
        miss.result.status = "excused"
    return True
