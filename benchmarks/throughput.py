"""Grades one class with nbgrader and with tensorgrade, feedback included, and prints the ratio of their throughputs."""

import argparse
import json
import tempfile
import warnings
from pathlib import Path

from nbgrader.api import Gradebook

from benchmarks import nbgrader_course
from benchmarks.cohort import make_cohort
from benchmarks.nbgrader_course import timed
from grader.batch.pool import usable_cores
from grader.course import Course


def main(size: int, seed: int) -> None:
    course = Course.bundled()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nbgrader_course.create(folder, make_cohort(course.assignment("essentials"), size, seed))
        ours = timed(["grader", "grade", "essentials", "submitted", "--course", str(course.root), "--no-cache"], folder)
        autograde = timed(["nbgrader", "autograde", "essentials"], folder)
        feedback = timed(["nbgrader", "generate_feedback", "essentials"], folder)
        passed = _our_passes(folder), _their_passes(folder)
        reports = len(list(folder.glob("grades/reports/*/*/*.html"))), len(list(folder.glob("feedback/*/*/*.html")))
    print(f"{size} submissions, {usable_cores()} cores, seed {seed}")
    for label, seconds, right, written in zip(
        ("tensorgrade", "nbgrader"), (ours, autograde + feedback), passed, reports, strict=True
    ):
        print(f"{label:12} {seconds:7.1f} s  {seconds / size:6.2f} s each  {right} exercises passed  {written} reports")
    print(f"nbgrader's time is {autograde:.1f} s of autograde and {feedback:.1f} s of generate_feedback")
    print(f"throughput ratio: {(autograde + feedback) / ours:.1f}")


def _our_passes(folder: Path) -> int:
    results = [json.loads(path.read_text()) for path in folder.glob("grades/results/*/essentials.json")]
    return sum(exercise["outcome"] == "passed" for result in results for exercise in result["exercises"])


def _their_passes(folder: Path) -> int:
    with warnings.catch_warnings(action="ignore"), Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
        return int(sum(submission.score for submission in gradebook.assignment_submissions("essentials")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    main(**vars(parser.parse_args()))
