"""What the files for upload have in common."""

from dataclasses import dataclass, field

from grader.classroom.gradebook.grades import Grade


@dataclass
class Sheet:
    """`notes` name whatever the instructor should know before using the rows."""

    rows: list[list[object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def only(self, grades: list[Grade]) -> Grade | None:
        """The one grade for a row. Somebody who handed in under two names has none until one is removed."""
        real = [each for each in grades if each.attempt or not each.standing.pending]
        if len(real) > 1:
            names = " and ".join(each.student.id for each in real)
            self.notes.append(f"Left out: {names} are one person. Take one out with `grader remove`.")
        return real[0] if len(real) == 1 else None


@dataclass(frozen=True)
class Scale:
    ours: float
    theirs: float

    def of(self, points: float | None) -> float | None:
        return None if points is None else number(points * self.theirs / (self.ours or 1))

    @property
    def notes(self) -> list[str]:
        return [] if self.ours == self.theirs else [f"Scores are scaled from {self.ours:g} points to {self.theirs:g}."]


def number(points: float | None) -> float | None:
    if points is None:
        return None
    rounded = round(float(points), 4)
    return int(rounded) if rounded.is_integer() else rounded
