"""What checking one exercise concludes."""

from typing import Literal

import msgspec

Outcome = Literal["passed", "not_started", "wrong", "crashed", "over_limit", "needs_marking", "held", "grader_fault"]
# What a finding is about: the answer; its name, under which other work is filed; or the file as a whole.
Subject = Literal["answer", "name", "file"]
DONE: tuple[Outcome, ...] = ("passed", "needs_marking")  # nothing is left for the learner to do


class Finding(msgspec.Struct, kw_only=True):
    """`seen` and `expected` may quote values; `why` and `step` never do, so they are safe after a hidden check."""

    cause: str
    message: str = ""
    line: int | None = None
    cell: int | None = None
    seen: str = ""
    expected: str = ""
    why: str = ""
    step: str = ""
    subject: Subject = "answer"

    def __post_init__(self) -> None:
        self.message = " ".join(filter(None, (self.seen, self.expected, self.why, self.step)))


class Score(msgspec.Struct):
    """A model's best result, computed on the trusted side."""

    name: str
    value: float
    threshold: float
    tries: int

    def __post_init__(self) -> None:
        # An author's scorer may well give a NumPy number, which cannot be stored.
        self.value, self.threshold = float(self.value), float(self.threshold)

    @property
    def is_enough(self) -> bool:
        """Judged on the figures as they are shown, so that a report never says that enough was too little."""
        return float(f"{self.value:.1%}"[:-1]) >= float(f"{self.threshold:.1%}"[:-1])


class CheckResult(msgspec.Struct):
    name: str
    title: str
    hidden: bool
    points: float
    # A practice threshold is excused when the model reaches every hidden one.
    status: Literal["passed", "failed", "excused", "not_run"]
    score: Score | None = None


class Comparison(msgspec.Struct, tag=True):
    """The learner's curve and the right one."""

    x: list[float]
    seen: list[float | None]
    expected: list[float]


class Boundary(msgspec.Struct, tag=True):
    """A digit for the class of each cell, bottom row first; and labelled points, in shares of the width and height."""

    rows: list[str]
    points: list[tuple[float, float, int]]


class Example(msgspec.Struct):
    png: bytes
    predicted: str
    true: str


class Gallery(msgspec.Struct, tag=True):
    examples: list[Example]


Illustration = Comparison | Boundary | Gallery


class Verdict(msgspec.Struct, kw_only=True):
    """`score` is None if held or after a grader fault. Pictures, curves and output come from public inputs alone."""

    name: str
    outcome: Outcome
    score: float | None
    max_score: float
    findings: list[Finding] = []
    checks: list[CheckResult] = []
    picture: bytes | None = None
    illustration: Illustration | None = None
    curves: dict[str, list[float | None]] = {}
    output: str = ""
    written_answer: str = ""
    # False where a limit, or what is installed, had a part in it: on another run it could differ.
    is_repeatable: bool = True
    may_lack_code: bool = False  # it raised an error that a statement which was left out could prevent
    # How the top-level statements ran. After a stall, the first finding is at the one that did not come to an end.
    top_level: Literal["ran", "raised", "stalled"] = "ran"

    @classmethod
    def fault(cls, name: str, max_score: float, message: str) -> "Verdict":
        finding = Finding(cause="grader-fault", why=message)
        return cls(
            name=name, outcome="grader_fault", score=None, max_score=max_score, findings=[finding], is_repeatable=False
        )
