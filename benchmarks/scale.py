"""Times every command on classes of several sizes, and a regrade beside the run before it. No two answers are equal."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.cohort import Student, make_cohort, tested_exercises
from benchmarks.measuring import ROOT, timed
from grader.course import Assignment, Course

GRADER = [sys.executable, "-m", "grader"]
_SECONDS_BETWEEN_SAMPLES = 0.25
_TERMS = [
    "n",
    "m",
    "1",
    "2",
    "7",
    "(n + 1)",
    "(m - 3)",
    "abs(n)",
    "min(n, m)",
    "len([n, m])",
    "-m",
    "[n][0]",
    "int(n > m)",
]


def _as_from_canvas(number: int, student: Student) -> str:
    return f"{student.name}_{10000 + number}_{500000 + number}_work.ipynb"


def write_download(
    path: Path, assignment: Assignment, cohort: list[Student], name_of: Callable[[int, Student], str] = _as_from_canvas
) -> None:
    """Each answer has a helper of its own, so that the cache spares nothing and likeness takes work."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(cohort, start=1):
            rng = random.Random(number)
            cells: list[dict[str, object]] = []
            for name, code in student.answers.items():
                if name in tested_exercises(assignment):
                    lines = (
                        f"    n = {''.join(rng.choice(_TERMS) + rng.choice('+-*') for _ in range(6))}1"
                        for _ in range(6)
                    )
                    code = "\n".join([code, f"def about_{name}(n, m):", *lines, f"{name}.about = about_{name}"])
                cells.append(
                    {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": code}
                )
            notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
            archive.writestr(name_of(number, student), json.dumps(notebook))


def regrade(assignment: Assignment, size: int, folder: Path) -> None:
    write_download(folder / "class.zip", assignment, make_cohort(assignment, size, seed=2))
    first, again = (timed([*GRADER, "grade", assignment.name, "class.zip"], folder) for _ in range(2))
    kept = timed([*GRADER, "regrade", assignment.name], folder)
    print(f"{assignment.name}, {size} submissions: the first run takes {first:.1f} s")
    print(
        f"  `grade` again: {again:.1f} s ({again / first:.1%}); `regrade`: {kept:.1f} s ({kept / first:.1%})\n",
        flush=True,
    )


def commands(assignment: Assignment, folder: Path, size: int) -> Iterator[tuple[str, list[str]]]:
    name, exercise = assignment.name, next(iter(assignment.exercises))
    rows = (f"Participant {n},Student {n},{n}@example.org,,100.00,-" for n in range(10001, 10001 + size))
    (folder / "sheet.csv").write_text(
        "\n".join(["Identifier,Full name,Email,Grade,Maximum grade,Last modified (grade)", *rows])
    )
    people = (f"{n},{n},{n}@example.org" for n in range(10001, 10001 + size))
    (folder / "roster.csv").write_text("\n".join(["id,canvas id,email", *people]))
    yield "grade", ["grade", name, "class.zip", "--roster=roster.csv", "--roster=sheet.csv"]
    yield "grade, unchanged", ["grade", name, "class.zip", "--json"]
    yield "regrade", ["regrade", name]
    yield "due", ["due", name, "2027-03-01", "--zone=UTC", "--percent-per-day=10"]
    yield "extend", ["extend", name, "10001", "--days=2"]
    yield "mark", ["mark", name, "10002@example.org", exercise, "0.5"]
    yield "report", ["report", name]
    yield from ((f"export {kind}", ["export", kind, name]) for kind in ("csv", "canvas", "moodle"))
    yield "feedback canvas", ["feedback", "canvas", name]
    yield "gradescope", ["gradescope", name]


def watched(arguments: list[str], folder: Path) -> tuple[float, float, float]:
    """Seconds, and the peak RSS in MiB of the command's own process and of its largest other one."""
    start, own, others = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile() as log:
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        run = subprocess.Popen([*GRADER, *arguments], cwd=folder, env=environment, stdout=log, stderr=log)
        while run.poll() is None:
            own = max(own, _peak(run.pid))
            with suppress(psutil.Error):
                others = max([others, *(_peak(each.pid) for each in psutil.Process(run.pid).children(recursive=True))])
            with suppress(subprocess.TimeoutExpired):
                run.wait(_SECONDS_BETWEEN_SAMPLES)
        if run.returncode:
            log.seek(0)
            raise SystemExit(f"{arguments} failed:\n{log.read()[-2000:].decode(errors='replace')}")
    return time.perf_counter() - start, own / 1024, others / 1024


def _peak(pid: int) -> int:
    """In KiB. The kernel keeps the highest value, so little is missed between two looks."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1])
    return 0


def growth(assignment: Assignment, sizes: list[int]) -> None:
    cells: dict[str, list[str]] = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            cohort = make_cohort(assignment, size, seed=3)
            # Left out, the written answers hold no grade back.
            for student in cohort:
                for exercise in student.answers.keys() - tested_exercises(assignment):
                    del student.answers[exercise]
            write_download(Path(name, "class.zip"), assignment, cohort)
            for label, arguments in commands(assignment, Path(name), size):
                seconds, own, others = watched(arguments, Path(name))
                memory = f"{own:.0f}" + (f"/{others:.0f}" if others > own else "")
                cells.setdefault(label, []).append(f"{seconds:6.1f} s {1000 * seconds / size:6.1f} ms {memory:>7} MiB")
    print(f"{assignment.name}: time, time for each submission, and peak memory (own/largest other process)")
    print(f"{'':18}" + "".join(f"{size:>33}" for size in sizes))
    print("\n".join(f"{label:18}" + "".join(f"{cell:>33}" for cell in row) for label, row in cells.items()))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regrade", type=int, default=300, metavar="N", help="the regraded class's size; 0 for none")
    parser.add_argument("--sizes", type=int, nargs="*", default=[30, 300, 3000])
    parser.add_argument("--assignment", default="metrics", help="for the sizes (default: metrics)")
    options, course = parser.parse_args(arguments), Course.bundled()
    if options.regrade:
        with tempfile.TemporaryDirectory() as name:
            regrade(course.assignment("essentials"), options.regrade, Path(name))
    if options.sizes:
        growth(course.assignment(options.assignment), options.sizes)


if __name__ == "__main__":
    main()
