"""Grades a class: one job for each exercise of each submission, and one result for each student."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.batch.jobs import Done, Job
from grader.batch.pool import Pool
from grader.checking.recorded import RecordedExercise
from grader.checking.verdict import Finding, Verdict
from grader.course import Assignment
from grader.reading.discovery import Submission
from grader.reading.source import Unreadable, read_source
from grader.reading.work import Work
from grader.recording.result import Result, exercise_result, total


@dataclass
class _InProgress:
    submission: Submission
    work: Work | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)


def grade_class(
    pool: Pool,
    assignment: Assignment,
    recorded: dict[str, RecordedExercise],
    references: dict[str, Done],
    submissions: list[Submission],
    secret: str,
) -> Iterator[Result]:
    """Yields each result as soon as it is whole."""
    recorded = {name: each.with_outputs(references[name].outputs) for name, each in recorded.items()}
    settled: list[_InProgress] = []

    def jobs() -> Iterator[tuple[_InProgress, Job]]:
        for submission in submissions:
            student = _read(submission, assignment, references)
            left = [name for name in assignment.exercises if name not in student.verdicts]
            if student.work is None or not left:
                settled.append(student)
                continue
            for name in left:
                yield student, Job(assignment.name, student.work.programs[name], secret, recorded[name], pictures=True)

    for student, done in pool.run(jobs()):
        done.verdict.max_score = references[done.verdict.name].verdict.max_score
        student.verdicts[done.verdict.name] = done.verdict
        if len(student.verdicts) == len(assignment.exercises):
            yield _result(student, assignment)
    yield from (_result(student, assignment) for student in settled)


def _read(submission: Submission, assignment: Assignment, references: dict[str, Done]) -> _InProgress:
    student = _InProgress(submission)
    maxima = {name: done.verdict.max_score for name, done in references.items()}
    try:
        student.work = Work.of(read_source(submission.path), assignment)
    except Unreadable as error:
        findings = [Finding(cause="unreadable-file", why=str(error))]
        for name, maximum in maxima.items():
            student.verdicts[name] = Verdict(
                name=name, outcome="crashed", score=0, max_score=maximum, findings=findings
            )
    except (OSError, RecursionError) as error:
        for name, maximum in maxima.items():
            student.verdicts[name] = Verdict.fault(name, maximum, f"Cannot read {submission.path}: {error}")
    student.verdicts |= {name: done.verdict for name, done in references.items() if done.fault}
    return student


def _result(student: _InProgress, assignment: Assignment) -> Result:
    exercises = [exercise_result(student.verdicts[name], student.work) for name in assignment.exercises]
    return Result(
        student=student.submission.student,
        assignment=assignment.name,
        title=assignment.settings.title,
        file=student.work.source.name if student.work else f"a {student.submission.path.suffix} file",
        score=total(exercises),
        max_score=round(sum(exercise.max_score for exercise in exercises), 6),
        exercises=exercises,
    )
