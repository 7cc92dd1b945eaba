"""An assignment as an nbgrader course, and a cohort as the notebooks that its students hand in to every tool."""

from pathlib import Path
from typing import Any

import nbformat

from benchmarks.cohort import Student
from benchmarks.measuring import timed
from benchmarks.peer_cells import setup_cell, test_cells
from grader.course import Assignment

# At the default of 30 seconds, a busy machine would cut a right answer's training short.
# Anything on stderr, such as TensorFlow's notes, would cost a test cell its points.
_CONFIG = """import os
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
c = get_config()
c.CourseDirectory.course_id = "benchmark"
c.Execute.timeout = 300
"""


def create(folder: Path, assignment: Assignment, cohort: list[Student], hidden: bool = True) -> None:
    """Writes the course into `folder`, and the cohort's notebooks into its `submitted`."""
    hand_in(folder, assignment, cohort, _instructor_notebook(assignment, hidden))


def hand_in(folder: Path, assignment: Assignment, cohort: list[Student], instructors: Any) -> None:
    """The same, for the notebook `instructors`."""
    source = _notebook_in(folder / "source", assignment)
    source.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(instructors, source)
    (folder / "nbgrader_config.py").write_text(_CONFIG)
    timed(["nbgrader", "generate_assignment", assignment.name], folder)
    notebook = nbformat.read(_notebook_in(folder / "release", assignment), 4)
    for student in cohort:
        for cell in notebook.cells:
            cell.source = student.answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        target = submitted_notebook(folder, assignment, student)
        target.parent.mkdir(parents=True)
        nbformat.write(notebook, target)


def submitted_notebook(folder: Path, assignment: Assignment, student: Student) -> Path:
    return _notebook_in(folder / "submitted" / student.name, assignment)


def _notebook_in(folder: Path, assignment: Assignment) -> Path:
    return folder / assignment.name / f"{assignment.name}.ipynb"


def _instructor_notebook(assignment: Assignment, hidden: bool) -> Any:
    cells, tests = [nbformat.v4.new_code_cell(setup_cell(assignment))], test_cells(assignment)
    for name in assignment.exercises:
        cells.append(graded_cell(name, "### BEGIN SOLUTION\npass\n### END SOLUTION", solution=True))
        if test := tests.get(name):
            source = f"### BEGIN HIDDEN TESTS\n{test}### END HIDDEN TESTS" if hidden else test
            cells.append(graded_cell(f"test-{name}", source, solution=False))
    return notebook_of(cells)


def notebook_of(cells: list[Any]) -> Any:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def graded_cell(name: str, source: str, solution: bool) -> Any:
    metadata = {
        "grade_id": name,
        "schema_version": 3,
        "solution": solution,
        "grade": not solution,
        "locked": not solution,
    }
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata | ({} if solution else {"points": 1})})
