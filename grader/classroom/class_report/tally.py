"""Counts over a class, taken one grade at a time."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from grader.classroom.gradebook.grades import Grade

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


class Tally:
    def __init__(self) -> None:
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.scores: dict[str, float | None] = {}
        self.faults: dict[str, list[str]] = defaultdict(list)
        self.late: list[str] = []
        self._earned: dict[str, list[float]] = defaultdict(list)
        self._mistakes: dict[tuple[str, str], CommonMistake] = {}

    def add(self, grade: Grade) -> None:
        assert grade.scored
        student, standing = grade.student.id, grade.standing
        self.scores[student] = None if standing.is_excused else grade.so_far
        if standing.lateness and standing.lateness.days:
            self.late.append(student)
        for name, score in grade.scored.exercises.items():
            earned = grade.earned.get(name)
            self.outcomes[name]["marked" if score.points is None and earned is not None else score.outcome] += 1
            if earned is not None:
                self._earned[name].append(earned)
            if score.outcome == "grader_fault":
                self.faults[score.why].append(student)
                self.scores[student] = standing.score
            elif score.cause and score.outcome != "held" and score.subject != "file":
                mistake = CommonMistake(name, score.cause, score.why or "The checks name no cause for these.")
                self._mistakes.setdefault((name, score.cause), mistake).students.append(student)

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
