"""Grades one class with tensorgrade and with its peers, reports included, and prints their times and memory."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import nbgrader_course
from benchmarks.cohort import Student, make_cohort, share_right
from benchmarks.tools import nbgrader_peer, otter_peer, ours
from benchmarks.tools.run import Run
from grader.batch.pool import usable_cores
from grader.course import Assignment, Course

PEERS: dict[str, Callable[[Path, Assignment, list[Student]], Run]] = {
    "nbgrader": nbgrader_peer.grade,
    "nbgrader-per-core": partial(nbgrader_peer.grade, processes=usable_cores()),
    "otter": otter_peer.grade,
}
_ROW = "{:18} {:>6} {:>8} {:>7} {:>7} {:>5} {:>8} {:>9} {:>6}"
_HEADINGS = ("", "graded", "seconds", "s each", "passed", "ours", "reports", "peak PSS", "ratio")


def compare(assignment: Assignment, peers: list[str], size: int, peer_size: int | None, seed: int) -> None:
    cohort = make_cohort(assignment, size, seed)
    sample = cohort[:peer_size]
    _print_heading(assignment, cohort, sample, seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nbgrader_course.create(folder, assignment, cohort)
        our_run = ours.grade(folder, assignment, cohort)
        print_row("tensorgrade", our_run, our_run)
        for peer in peers:
            print_row(peer, PEERS[peer](folder, assignment, sample), our_run)
    print()


def _print_heading(assignment: Assignment, cohort: list[Student], sample: list[Student], seed: int) -> None:
    right = f"{share_right(assignment, cohort):.0%} of answers right"
    print(f"{assignment.name}: {len(cohort)} submissions, {right}, {usable_cores()} cores, seed {seed}")
    if repeats := sum(student.is_repeat for student in cohort):
        print(f"The course has too few answers for so many: {repeats} differ from another only by a comment.")
    if len(sample) < len(cohort):
        print(f"SAMPLE: the peers grade only the first {len(sample)} ({share_right(assignment, sample):.0%} right).")
        print(f'Their "s each" and ratio are estimates for all {len(cohort)}, with the start-up counted once.')
    print_titles()


def print_titles() -> None:
    print('"passed" counts exercises, and "ours" those that tensorgrade passed in the same submissions.')
    print(_ROW.format(*_HEADINGS), flush=True)


def print_row(tool: str, run: Run, our_run: Run) -> None:
    size = len(our_run.passed)
    seconds = run.seconds_for(size)
    times = f"{run.usage.seconds:.1f}", f"{seconds / size:.3f}"
    work = sum(run.passed.values()), sum(our_run.passed[student] for student in run.passed), run.reports
    memory, ratio = f"{run.usage.peak_pss / 2**20:.0f} MiB", f"{seconds / our_run.usage.seconds:.1f}"
    print(_ROW.format(tool, len(run.passed), *times, *work, memory, ratio), flush=True)
    if len(run.passed) < size:
        scaled = f"{size} x {run.seconds_each:.2f} s / {min(run.processes, size)} at a time"
        print(f"  estimate: {run.start_up:.1f} s of start-up + {scaled} = {seconds:.0f} s", flush=True)


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    course = Course.bundled()
    parser = argparse.ArgumentParser(description=__doc__)
    names = course.assignment_names()
    parser.add_argument("--assignment", action="append", choices=names, help="repeatable (default: essentials)")
    parser.add_argument("--peer", action="append", choices=PEERS, help="repeatable (default: all)")
    parser.add_argument("--size", type=_count, default=100, help="submissions in the class (default: 100)")
    parser.add_argument("--peer-size", type=_count, metavar="N", help="the peers grade only the first N (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    peers = options.peer or list(PEERS)
    if "otter" in peers:
        otter_peer.install()  # A failure should come before the long runs.
    for assignment in course.assignments(options.assignment or ["essentials"]):
        compare(assignment, peers, options.size, options.peer_size, options.seed)


if __name__ == "__main__":
    main()
