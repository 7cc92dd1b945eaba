"""Grades a cohort with `nbgrader autograde` and `generate_feedback`, in one process or in several."""

import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook

from benchmarks.cohort import Student
from benchmarks.measuring import measured, timed
from benchmarks.tools.run import Run
from grader.course import Assignment


def grade(folder: Path, assignment: Assignment, cohort: list[Student], processes: int = 1) -> Run:
    """Each process has its own copy of the course in `folder`, so that none waits for another's gradebook."""

    def grade_share(course: Path) -> float:
        return sum(timed(["nbgrader", step, assignment.name], course) for step in ("autograde", "generate_feedback"))

    shares = [cohort[first::processes] for first in range(min(processes, len(cohort)))]
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(processes) as threads:
        courses = [_copy_course(folder, share, Path(scratch, share[0].name)) for share in shares]
        with measured() as usage:
            busy = list(threads.map(grade_share, courses))
        # Run again, both steps start up, find that every student is done, and stop.
        start_ups = list(map(min, threads.map(grade_share, courses), busy))
        passed = {name: count for course in courses for name, count in _passes(course, assignment).items()}
        reports = len(list(Path(scratch).glob("*/feedback/*/*/*.html")))
    return Run(usage, passed, reports, mean(start_ups), (sum(busy) - sum(start_ups)) / len(cohort), processes)


def _copy_course(folder: Path, students: list[Student], target: Path) -> Path:
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns("submitted", "grades"))
    for student in students:
        shutil.copytree(folder / "submitted" / student.name, target / "submitted" / student.name)
    return target


def _passes(course: Path, assignment: Assignment) -> dict[str, int]:
    with warnings.catch_warnings(action="ignore"), Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return {each.student.id: int(each.score) for each in gradebook.assignment_submissions(assignment.name)}
