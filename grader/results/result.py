"""One student's result for one assignment. The terminal, `--json` and the HTML report all show this record."""

from hashlib import sha256

import msgspec

from grader.checking.search import Judged
from grader.checking.verdict import Finding, Verdict
from grader.reading.file_names import named_by
from grader.reading.program import Program
from grader.reading.source import Source
from grader.reading.submission import HandIn

FORMAT_VERSION = 2
_MAX_CODE_LINES = 300
_MAX_LINE_CHARACTERS = 300


class CodeLine(msgspec.Struct):
    cell: int | None
    line: int
    text: str


class ExerciseResult(Verdict, kw_only=True):
    """In a notebook, `cell` counts all cells from 1, and `line` counts within the cell."""

    code: list[CodeLine] = msgspec.field(default_factory=list)
    answer_digest: str = ""

    @property
    def automatic_score(self) -> float | None:
        return None if self.outcome == "needs_marking" else self.score

    @property
    def is_worth_listing(self) -> bool:
        """An untouched stub's own bug is no news, but work that is filed under a misspelt name is."""
        return self.outcome != "not_started" or self.findings[0].subject == "name"

    @property
    def places(self) -> set[tuple[int | None, int | None]]:
        """The cell and the line of each finding."""
        return {(finding.cell, finding.line) for finding in self.findings}

    @property
    def answer(self) -> str:
        """A digest that is the same for the same answer, wherever in a file it stands."""
        return sha256(self.written_answer.encode()).hexdigest() if self.written_answer else self.answer_digest


class Mark(msgspec.Struct, omit_defaults=True):
    """What a person has entered for an exercise. It is stale once the answer has been handed in anew."""

    points: float | None = None
    extra: float = 0
    comment: str = ""
    is_stale: bool = False
    is_too_high: bool = False  # the exercise is worth less by now

    def applied_to(self, automatic: float | None) -> float | None:
        """A person's points if there are any, else the checks'. None while the exercise waits for either."""
        points = automatic if self.points is None else self.points
        return None if points is None or self.is_stale or self.is_too_high else points + self.extra


class Lateness(msgspec.Struct):
    """The times are as the learner should read them. `handed_in` is empty where only the fact is known."""

    due: str
    is_extended: bool
    handed_in: str
    days: int


class Standing(msgspec.Struct):
    """The final grade. `score` is None for an excused student, and for as long as `pending` gives a reason."""

    score: float | None
    pending: list[str] = []
    marks: dict[str, Mark] = {}
    late_penalty: float = 0
    lateness: Lateness | None = None
    notes: list[str] = []
    name: str = ""  # the student's, where that is known
    attempt: int = 0  # which of the student's attempts counts, from 1
    partners: list[str] = []
    given: float | None = None  # a person's grade for the whole assignment
    is_excused: bool = False


class Result(msgspec.Struct, kw_only=True):
    """`score` is that of the checks alone, and None while any exercise is held or has a grader fault."""

    format: int = FORMAT_VERSION
    student: str
    assignment: str
    title: str
    file: str
    score: float | None
    max_score: float
    exercises: list[ExerciseResult]
    hand_in: HandIn = HandIn()
    standing: Standing | None = None
    work_digest: str = ""
    checks_digest: str = ""
    seal: str = ""  # a digest of the exercises

    @property
    def score_so_far(self) -> float | None:
        """The final grade, with nothing for what waits for a person. None while a grader fault stands."""
        if self.standing and self.standing.given is not None:
            return self.standing.given
        if any(each.outcome == "grader_fault" and self.earned(each) is None for each in self.exercises):
            return None
        penalty = self.standing.late_penalty if self.standing else 0
        return round(max(sum(self.earned(each) or 0 for each in self.exercises) - penalty, 0), 6)

    def mark(self, exercise: ExerciseResult) -> Mark:
        return self.standing.marks.get(exercise.name, Mark()) if self.standing else Mark()

    def earned(self, exercise: ExerciseResult) -> float | None:
        return self.mark(exercise).applied_to(exercise.automatic_score)


def exercise_result(judged: Judged, source: Source) -> ExerciseResult:
    program, verdict = judged
    result = ExerciseResult(**msgspec.structs.asdict(verdict))
    marked = [finding.line for finding in verdict.findings if finding.line]
    focus = marked[0] if marked else program.definition.line if program.definition else 0
    # A marker must not take another exercise's line for a part of the answer.
    beside = marked if verdict.outcome != "needs_marking" else []
    lines = program.shown.lines | {line: program.lines[line] for line in beside if line in program.lines}
    shown = sorted(lines.items(), key=lambda line: abs(line[0] - focus))[:_MAX_CODE_LINES]
    result.code = [CodeLine(*source.locate(line), text[:_MAX_LINE_CHARACTERS]) for line, text in sorted(shown)]
    result.findings = [msgspec.structs.replace(finding) for finding in verdict.findings]
    for finding in result.findings:
        if finding.line:
            finding.cell, finding.line = source.locate(finding.line)
    result.findings += _files_left_out(program, verdict, source)
    return result


def _files_left_out(program: Program, verdict: Verdict, source: Source) -> list[Finding]:
    """Tells of the data files that were not kept, where the answer names one or has failed for want of a file."""
    if verdict.outcome == "passed":
        return []
    lacks_file = any(each.cause == "missing-file" for each in verdict.findings)
    paths = named_by(program, source.left_out) or [*source.left_out] * lacks_file
    why = " ".join(f"{path} was left out: {source.left_out[path]}." for path in paths)
    step = "Hand in only the files that your code reads, beside your work, and keep them small."
    return [Finding(cause="file-left-out", why=why, step=step)] if paths else []


def total(exercises: list[ExerciseResult]) -> float | None:
    scores = [exercise.score for exercise in exercises if exercise.score is not None]
    return round(sum(scores), 6) if len(scores) == len(exercises) else None
