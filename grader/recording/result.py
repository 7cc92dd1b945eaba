"""One student's result for one assignment. The terminal, `--json` and the HTML report all show this record."""

import msgspec

from grader.checking.verdict import Verdict
from grader.reading.work import Work

FORMAT_VERSION = 1
_MAX_CODE_LINES = 300
_MAX_LINE_CHARACTERS = 300


class CodeLine(msgspec.Struct):
    cell: int | None
    line: int
    text: str


class ExerciseResult(Verdict, kw_only=True):
    """In a notebook, `cell` counts all cells from 1, and `line` counts within the cell."""

    code: list[CodeLine] = msgspec.field(default_factory=list)


class Result(msgspec.Struct, kw_only=True):
    """`score` is None while any exercise has a grader fault."""

    format: int = FORMAT_VERSION
    student: str
    assignment: str
    title: str
    file: str
    score: float | None
    max_score: float
    exercises: list[ExerciseResult]


def exercise_result(verdict: Verdict, work: Work | None) -> ExerciseResult:
    result = ExerciseResult(**msgspec.structs.asdict(verdict))
    if work is None:
        return result
    program, marked = work.programs[verdict.name], [finding.line for finding in verdict.findings if finding.line]
    focus = marked[0] if marked else 0
    shown = sorted(program.lines.items(), key=lambda line: abs(line[0] - focus))[:_MAX_CODE_LINES]
    result.code = [CodeLine(*work.source.locate(line), text[:_MAX_LINE_CHARACTERS]) for line, text in sorted(shown)]
    result.findings = [msgspec.structs.replace(finding) for finding in verdict.findings]
    for finding in result.findings:
        if finding.line:
            finding.cell, finding.line = work.source.locate(finding.line)
    return result


def total(exercises: list[ExerciseResult]) -> float | None:
    scores = [exercise.score for exercise in exercises if exercise.score is not None]
    return round(sum(scores), 6) if len(scores) == len(exercises) else None
