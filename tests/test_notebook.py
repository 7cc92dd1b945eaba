"""Runs in real kernels."""

import nbformat
import pytest
from nbclient import NotebookClient

from grader.reading.solution import read_solution
from grader.reading.source import read_source
from grader.reading.work import Work
from tests.support import COURSE


def stub_notebook(handout, name):
    return nbformat.read(handout / "assignments" / name / f"{name}.ipynb", 4)


def shown(cell, kind="text/plain"):
    return "".join(output.get("data", {}).get(kind, "") + output.get("text", "") for output in cell.outputs)


@pytest.fixture(scope="module")
def colab(released, tmp_path_factory):
    """As on Colab: the handout is unpacked beside the kernel, and the notebook is no file. Gives each cell's result."""
    folder = tmp_path_factory.mktemp("content")
    (folder / "course").symlink_to(released)
    cells = {
        "setup": stub_notebook(released, "essentials").cells[1].source,
        "engine": "import grader; print(grader.__file__)",
        "missing": "check('sigmoid')",
        "define": "%matplotlib inline\nimport numpy as np\n\ndef sigmoid(x):\n    return 1 / (1 + np.exp(x))",
        "wrong": "check('sigmoid')",
        "redefine": "%%time\ndef sigmoid(x):\n    return 1 / (1 + np.exp(-x))\nprint('<b>ran</b>')",
        "right": "check(sigmoid)",
        "raises first": "1 / 0\ndef sigmoid(x):\n    return x",
        "refused": "def sigmoid(x):\n    return x\nx = (",
        "still right": "check('sigmoid')",
        "delete": "del sigmoid",
        "deleted": "check('sigmoid')",
        "draw": "from matplotlib.pyplot import *\ndef make_confusion_matrix(*_):\n    imshow([[1]], label='<i>')",
        "picture": "check('make_confusion_matrix')",
        "hint": "hint('relu')",
        "unknown": "check('sigmod')",
        "light": "import sys; print('tensorflow' in sys.modules)",
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells.values()])
    NotebookClient(notebook, allow_errors=True, timeout=120).execute(cwd=folder)
    return dict(zip(cells, notebook.cells, strict=True))


def test_the_check_judges_the_function_that_is_now_defined(colab):
    assert "/course/grader/" in shown(colab["engine"])
    assert "There is no `sigmoid`" in shown(colab["missing"])
    assert "cell 4, line 5" in shown(colab["wrong"])
    assert "minus sign in the exponent is missing" in shown(colab["wrong"])
    assert shown(colab["right"]) == shown(colab["still right"]) == "✓ passed sigmoid"
    assert "There is no `sigmoid`" in shown(colab["deleted"])
    assert shown(colab["light"]) == "False\n"


def test_the_finding_and_its_picture_are_shown_inline(colab):
    assert shown(colab["wrong"], "text/html").count("<polyline") == 2
    assert "data:image/png;base64," in shown(colab["picture"], "text/html")
    assert "&lt;i&gt;" in shown(colab["picture"], "text/html")


def test_hints_and_slips_get_plain_text(colab):
    assert shown(colab["hint"]).startswith("Hint 1 of 3 for relu")
    assert "Did you mean sigmoid?" in shown(colab["unknown"])


@pytest.mark.parametrize("assignment", COURSE.assignments([]), ids=lambda each: each.name)
def test_a_stub_notebook_with_the_answers_filled_in_runs_and_plots(handout, assignment):
    notebook, programs = stub_notebook(handout, assignment.name), list(read_solution(assignment).programs.values())
    answers = [cell for cell in notebook.cells if cell.id.startswith("answer-")]
    for cell, program in zip(answers, programs, strict=True):
        cell.source = program.definition.text
    # The test above covers `check`, and test_course.py the verdicts.
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("check-")]
    NotebookClient(notebook, timeout=300).execute(cwd=handout / "assignments" / assignment.name)
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))
    # Grading the saved notebook runs the same code as grading the solution does, and none of the trying out.
    nbformat.write(notebook, handout / "filled.ipynb")
    saved = Work.of(read_source(handout / "filled.ipynb"), assignment).programs.values()
    assert list(map(code_beside_imports, saved)) == list(map(code_beside_imports, programs))


def code_beside_imports(program):
    return [each.text for each in program.statements if not each.text.startswith(("import ", "from "))]
