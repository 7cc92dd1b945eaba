"""Joins the example worksheets into one, and grades the same notebooks with tensorgrade and with nbgrader."""

import argparse
import random
import re
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import tomli_w

from benchmarks import nbgrader_course
from benchmarks.cohort import Student
from benchmarks.measuring import ROOT, timed
from benchmarks.throughput import print_row, print_titles
from benchmarks.tools import nbgrader_peer, ours
from grader.author.answers import read_mistakes
from grader.course import Assignment, Course

_EXAMPLES = Course(ROOT / "examples/course")
_WITHOUT_TENSORFLOW = ["table", "choice", "backprop", "pipeline", "report"]
WORKSHEETS = {
    "every kind": [*_WITHOUT_TENSORFLOW, "convolution", "layer", "callback", "trained"],
    "without TensorFlow": _WITHOUT_TENSORFLOW,
}
_MARKER_LINE = re.compile(r".*(BEGIN|END) SOLUTION.*\n?")
_SHARE_MISTAKEN = 0.2


def joined(parts: list[Assignment], folder: Path) -> Assignment:
    """Built, in a copy of the example course."""
    whole = Assignment(Course(shutil.copytree(_EXAMPLES.root, folder / "course")), "week")
    shutil.copytree(_EXAMPLES.assignment("table").data, whole.data)
    exercises = [each for part in parts for each in tomllib.loads(part.settings_file.read_text())["exercises"]]
    whole.settings_file.write_text(tomli_w.dumps({"title": "A week", "exercises": exercises}))
    cells = [cell for part in parts for cell in jupytext.read(part.solution).cells]
    whole.solution.write_text(jupytext.writes(nbformat.v4.new_notebook(cells=cells), "py:percent"))
    for checks in ("public_checks", "hidden_checks"):
        paths = (getattr(part, checks) for part in parts)
        getattr(whole, checks).write_text("\n".join(path.read_text() for path in paths if path.is_file()))
    timed([sys.executable, "-m", "grader", "build", whole.name], whole.course.root)
    return whole


def answer_cells(whole: Assignment) -> Iterator[tuple[Any, str | None]]:
    """Each cell, with the exercise that it answers."""
    names = iter(whole.exercises)
    for cell in jupytext.read(whole.solution).cells:
        yield cell, next(names) if _MARKER_LINE.search(cell.source) else None


def for_nbgrader(whole: Assignment) -> Any:
    tests, cells = tomllib.loads((ROOT / "benchmarks/peer_checks/worksheet.toml").read_text()), []
    for cell, name in answer_cells(whole):
        cells.append(cell)
        if name:
            cell.metadata = nbgrader_course.graded_cell(name, "", solution=True).metadata
            cell.metadata.nbgrader |= {} if name in tests else {"grade": True, "points": 1}
        if name in tests:
            hidden = f"### BEGIN HIDDEN TESTS\n{tests[name]}### END HIDDEN TESTS"
            cells.append(nbgrader_course.graded_cell(f"test-{name}", hidden, solution=False))
    return nbgrader_course.notebook_of(cells)


def make_class(whole: Assignment, parts: list[Assignment], size: int, seed: int) -> list[Student]:
    right = {name: _MARKER_LINE.sub("", cell.source) for cell, name in answer_cells(whole) if name}
    wrong = {each.program.name: each.text for part in parts for each in read_mistakes(part)}
    rng = random.Random(seed)
    return [
        Student(
            f"s{n:04}",
            {name: wrong.get(name, text) if rng.random() < _SHARE_MISTAKEN else text for name, text in right.items()},
        )
        for n in range(size)
    ]


def compare(title: str, size: int, peer_size: int, seed: int) -> None:
    parts = [_EXAMPLES.assignment(name) for name in WORKSHEETS[title]]
    print(f"{title}: {size} submissions, of which nbgrader grades {peer_size}. No verdict is shared or cached.")
    with tempfile.TemporaryDirectory() as scratch:
        whole, folder = joined(parts, Path(scratch)), Path(scratch, "class")
        cohort = make_class(whole, parts, size, seed)
        shutil.copytree(whole.data, folder / "source" / whole.name / "data")
        nbgrader_course.hand_in(folder, whole, cohort, for_nbgrader(whole))
        print_titles()
        print_row("tensorgrade", our_run := ours.grade(folder, whole, cohort), our_run)
        print_row("nbgrader", nbgrader_peer.grade(folder, whole, cohort[:peer_size]), our_run)
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worksheet", action="append", choices=WORKSHEETS, help="repeatable (default: all)")
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--peer-size", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for each in options.worksheet or WORKSHEETS:
        compare(each, options.size, options.peer_size, options.seed)
