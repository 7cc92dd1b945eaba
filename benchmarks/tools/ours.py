"""Grades a cohort with this checkout's tensorgrade, reports and gradebook included."""

import json
import sys
from pathlib import Path

from benchmarks.cohort import Student
from benchmarks.measuring import measured, timed
from benchmarks.tools.run import Run
from grader.course import Assignment


def grade(folder: Path, assignment: Assignment, cohort: list[Student], *options: str) -> Run:
    """Grades all of `folder`/submitted into `folder`/grades. `options` go to `grader grade`."""
    command = [sys.executable, "-m", "grader", "grade", assignment.name, "submitted"]
    with measured() as usage:
        timed([*command, "--course", assignment.course.root, "--no-cache", *options], folder)
    passed = {each.name: _passes(folder / "grades/results" / each.name / f"{assignment.name}.json") for each in cohort}
    return Run(usage, passed, len(list(folder.glob("grades/reports/*/*/*.html"))))


def _passes(result: Path) -> int:
    return sum(exercise["outcome"] == "passed" for exercise in json.loads(result.read_bytes())["exercises"])
