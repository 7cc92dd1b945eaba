"""Counts over a class, taken one result at a time."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from grader.checking.verdict import Outcome
from grader.reporting.terminal import is_worth_listing
from grader.results.result import ExerciseResult, Result

_BARS = 10


@dataclass
class CommonMistake:
    exercise: str
    cause: str
    explanation: str
    students: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Spread:
    counts: list[int]  # by tenths of the full points; full marks are in the last
    mean: float
    median: float
    lowest: float
    highest: float


def _is_mistake(exercise: ExerciseResult) -> bool:
    is_judged = exercise.outcome != "held" and bool(exercise.findings)
    return is_judged and is_worth_listing(exercise) and exercise.findings[0].subject != "file"


class Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, Counter[Outcome]] = defaultdict(Counter)
        self.scores: dict[str, float | None] = {}
        self.faults: dict[str, list[str]] = defaultdict(list)
        self.late: list[str] = []
        self._earned: dict[str, list[float]] = defaultdict(list)
        self._mistakes: dict[tuple[str, str], CommonMistake] = {}

    def add(self, result: Result) -> None:
        self.scores[result.student] = result.score_so_far
        if result.standing and result.standing.lateness and result.standing.lateness.days:
            self.late.append(result.student)
        for exercise in result.exercises:
            self.outcomes[exercise.name][exercise.outcome] += 1
            if (earned := result.earned(exercise)) is not None:
                self._earned[exercise.name].append(earned)
            if exercise.outcome == "grader_fault":
                self.faults[exercise.findings[0].message].append(result.student)
            elif _is_mistake(exercise):
                finding = exercise.findings[0]
                mistake = CommonMistake(
                    exercise.name, finding.cause, finding.why or "The checks name no cause for these."
                )
                self._mistakes.setdefault((exercise.name, finding.cause), mistake).students.append(result.student)

    def mean(self, exercise: str) -> float | None:
        return statistics.fmean(self._earned[exercise]) if self._earned[exercise] else None

    def commonest_mistakes(self) -> list[CommonMistake]:
        return sorted(self._mistakes.values(), key=lambda each: (-len(each.students), each.exercise, each.cause))

    def spread(self, max_score: float) -> Spread | None:
        if not (scores := [score for score in self.scores.values() if score is not None]) or not max_score:
            return None
        bars = Counter(min(int(round(score / max_score * _BARS, 6)), _BARS - 1) for score in scores)
        return Spread(
            [bars[bar] for bar in range(_BARS)],
            statistics.fmean(scores),
            statistics.median(scores),
            min(scores),
            max(scores),
        )
