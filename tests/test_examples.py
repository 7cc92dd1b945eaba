"""The example course of the authoring guide, in a folder outside the checkout."""

import re
import shutil

import pytest

from grader.author.answers import read_mistakes
from grader.course import Course
from tests.downloads import write_folder
from tests.support import ROOT, grader_here, results_of, succeed

EXAMPLES = Course(ROOT / "examples/course")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(EXAMPLES.root, tmp_path_factory.mktemp("examples") / "course")
    succeed("build", "--course", folder)
    return Course(folder)


def test_every_example_verifies(course):
    run = grader_here("verify", "--course", course.root, "--seeds", "1", "--no-mutants")
    assert (run.returncode, run.stdout.count("✓")) == (0, 9), run.stdout


@pytest.mark.parametrize("name", EXAMPLES.assignment_names())
def test_an_example_takes_under_25_lines_beyond_its_solution(name):
    each = EXAMPLES.assignment(name)
    texts = [
        path.read_text() for path in (each.settings_file, each.public_checks, each.hidden_checks) if path.is_file()
    ]
    assert sum(bool(line.strip()) for text in texts for line in text.split("\n")) < 25


@pytest.mark.parametrize("name", EXAMPLES.assignment_names())
def test_right_wrong_and_untouched_work_is_graded(course, name, tmp_path):
    assignment = course.assignment(name)
    right = assignment.solution.read_text()
    files = {f"right{assignment.solution.suffix}": right, "untouched.ipynb": assignment.stubs[1].read_text()}
    if mistakes := read_mistakes(assignment):
        start = re.sub(r".*\.\.\.\n", "", assignment.stubs[0].read_text()) if name == "table" else right
        files["wrong.py"] = f"{start}\n{mistakes[0].text}\n"
    arguments = write_folder(tmp_path / "class", files), "--course", course.root, "--out", tmp_path / "out", "--json"
    results = results_of(succeed("grade", name, *arguments))
    outcomes = {
        student: [each["outcome"] for each in found["exercises"].values()] for student, found in results.items()
    }
    assert {*outcomes["right"]} == {"passed" if mistakes else "needs_marking"}
    assert {*outcomes["untouched"]} == {"not_started"}
    # In `backprop`, the second exercise follows through.
    assert not mistakes or outcomes["wrong"] == ["wrong", "passed"][: len(assignment.exercises)]
