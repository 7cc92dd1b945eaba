"""Sets the grading of one assignment going: confined, on this machine or on a cluster."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from grader.batch.grading import Grading
from grader.batch.jobs import Runner
from grader.batch.pool import Pool, usable_cores
from grader.batch.references import packages_of
from grader.course import Assignment, Course
from grader.errors import UsageError
from grader.packages import require_packages
from grader.results.folder import OutputFolder
from grader.running.child.libraries import EVERYTHING, TENSORFLOW
from grader.running.confinement import plan_sandbox, plan_self_check

_SMALL_CLASS = 5
_FEW_WORKERS = 2


@dataclass(frozen=True)
class Choices:
    jobs: int | None = None
    use_cache: bool = True
    confined: bool = True
    scheduler: str | None = None
    own_code: bool = False


def assignment_with_answers(course: Path | None, name: str) -> Assignment:
    opened = Course.open(course)
    if not opened.has_answers:
        raise UsageError(f"{opened.root} has no solutions/. Name the full course with --course, or use `grader score`.")
    # Without them every answer would fail, and be recorded as the student's own failure.
    require_packages(opened)
    return opened.assignment(name)


def start_grading(
    assignment: Assignment,
    folder: OutputFolder,
    choices: Choices,
    students: int,
    paths: Iterable[Path],
    stack: ExitStack,
) -> Grading:
    """`paths` hold the submissions. Whatever is started ends with `stack`."""
    course = assignment.course
    private = [
        course.root,
        folder.root,
        *paths,
        Path.home(),
        *(course.root / path for path in course.settings.data.values()),
    ]
    plan = plan_self_check if choices.own_code else plan_sandbox
    sandbox = plan(private) if choices.confined and not choices.scheduler else None

    def start() -> Runner:
        if choices.scheduler:
            from grader.batch.cluster import Cluster

            return stack.enter_context(Cluster(choices.scheduler, assignment, confined=choices.confined))
        workers = min(choices.jobs or usable_cores(), max(students, 1) * len(assignment.exercises))
        packages = packages_of([assignment])
        # Somebody in a class will need the rest. Loaded now it is shared; later, each worker loads its own.
        if students > _SMALL_CLASS and (workers > _FEW_WORKERS or packages & TENSORFLOW):
            packages = EVERYTHING
        return stack.enter_context(Pool([assignment], workers, sandbox, own_code=choices.own_code, packages=packages))

    return Grading(assignment, folder, start, confined=choices.confined, use_cache=choices.use_cache)
