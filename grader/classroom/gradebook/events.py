"""What can happen to an assignment. These are stored, so a change here is a change of format."""

from datetime import datetime
from typing import Any

import msgspec

from grader.checking.verdict import Outcome, Subject
from grader.classroom.intake.deliveries import Skipped
from grader.reading.submission import HandIn


class _Event(msgspec.Struct, frozen=True, tag=True, omit_defaults=True, gc=False):
    pass


class Defined(_Event, frozen=True):
    """The assignment as a run found it. `texts` is the archive's key for its stubs and solutions."""

    course: str = ""  # empty for the bundled one
    course_title: str = ""
    title: str = ""
    checks_digest: str = ""
    maxima: dict[str, float] = {}
    texts: str = ""

    @property
    def max_score(self) -> float:
        return round(sum(self.maxima.values()), 6)


class Attempt(_Event, frozen=True):
    """Something that was handed in. `work` is its key in the archive; without one, `problem` says what is wrong."""

    id: int
    student: str
    where: str
    hand_in: HandIn = HandIn()
    file: str = ""
    work: str = ""
    problem: str = ""
    group: dict[str, HandIn] = {}
    resembles: str = ""  # another assignment, which it seems to be for
    was_in_folder: bool = False  # it was found in the output folder, and not in a download
    given_time: datetime | None = None  # a person's, in place of the download's

    @property
    def timing(self) -> HandIn:
        return msgspec.structs.replace(self.hand_in, at=self.given_time) if self.given_time else self.hand_in

    @property
    def members(self) -> dict[str, HandIn]:
        return self.group or {self.student: self.hand_in}


class SeenAgain(_Event, frozen=True):
    """These attempts came in this download too, so they stay if the run that first brought them is undone."""

    attempts: list[int]


class Retimed(_Event, frozen=True):
    attempt: int
    at: datetime
    is_given: bool = False  # by a person, and not by a worksheet


class Regrouped(_Event, frozen=True):
    attempt: int
    group: dict[str, HandIn]


class ExerciseScore(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """As much of a verdict as grades and the class report need. `answer` is a digest of the learner's text."""

    outcome: Outcome
    points: float | None
    max_score: float
    answer: str
    subject: Subject
    cause: str
    why: str


class Scored(_Event, frozen=True):
    """What the checks made of some work. `verdicts` is the archive's key for the whole of it."""

    work: str
    checks_digest: str
    verdicts: str
    exercises: dict[str, ExerciseScore]
    is_repeatable: bool = True


class Marked(_Event, frozen=True):
    """A person's points for an exercise of `work`, when it was worth `out_of`. With no points, it clears them."""

    students: tuple[str, ...]
    exercise: str
    work: str
    points: float | None = None
    extra: float = 0
    out_of: float = 0


class Commented(_Event, frozen=True):
    students: tuple[str, ...]
    exercise: str
    work: str
    text: str = ""


class Decided(_Event, frozen=True):
    """A person's word on the whole assignment. With neither points nor an excuse, it takes that back."""

    student: str
    work: str = ""
    points: float | None = None
    is_excused: bool = False
    known_as: HandIn = HandIn()  # for a student with no work, should the roster be replaced

    @property
    def is_taken_back(self) -> bool:
        return self.points is None and not self.is_excused


class Extended(_Event, frozen=True):
    """More time for `who`: a student's id if `is_known`, else a name as it was typed. With no length, none."""

    who: str
    is_known: bool = True
    days: float = 0
    seconds: float = 0
    until: datetime | None = None

    @property
    def is_taken_back(self) -> bool:
        return not (self.days or self.seconds or self.until)


class Penalised(_Event, frozen=True):
    """A late penalty that nbgrader has given by the course's own rule."""

    student: str
    work: str
    points: float


class Chosen(_Event, frozen=True):
    students: tuple[str, ...]
    attempt: int | None


class Removed(_Event, frozen=True):
    student: str


class Ruled(_Event, frozen=True):
    """New values for some fields of the `Policy`."""

    values: dict[str, Any]


class WorksheetGiven(_Event, frozen=True):
    key: str


class PassedOver(_Event, frozen=True):
    """All that is listed as not graded from now on."""

    files: list[Skipped]


class Undone(_Event, frozen=True):
    change: int


Event = (
    Defined
    | Attempt
    | SeenAgain
    | Retimed
    | Regrouped
    | Scored
    | Marked
    | Commented
    | Decided
    | Extended
    | Penalised
    | Chosen
    | Removed
    | Ruled
    | WorksheetGiven
    | PassedOver
    | Undone
)


class Change(msgspec.Struct, frozen=True):
    """All that one command did. It takes effect whole, or not at all."""

    number: int
    at: datetime
    by: str
    command: str
    events: list[Event]
