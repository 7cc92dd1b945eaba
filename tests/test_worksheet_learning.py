"""A learner's commands on a worksheet's handout, and the other ways in which it can be graded."""

import json
import sys

import nbformat
import pexpect
import pytest
from nbclient import NotebookClient

from benchmarks.dask_cluster import dask_cluster
from tests.support import grader, grader_here, python, replace_in, succeed
from tests.test_gradescope import Container
from tests.test_notebook import shown
from tests.worksheets import BLANKS, BY_HAND, code, differences, place

WRONG = {"sigmoid": "    return 1 / (1 + np.exp(z))", "mean_height": "mean_height = table.height.median()"}
FOLLOWED = dict.fromkeys(["chance", "centred", "w"], "passed follow-through")


@pytest.fixture
def own(week, tmp_path):
    """The assignment's folder in a handout."""
    succeed("release", "--course", week.course, "--out", tmp_path / "handout")
    return tmp_path / "handout/assignments/week"


def test_self_check_names_the_exercise_at_fault_and_no_right_value(week, own):
    (own / "week.py").write_text(week.script(**WRONG, cause="cause = 'a'"))
    run = python("-m", "pytest", cwd=own.parents[1], env={"PYTHONPATH": ""})
    said = " ".join(run.stdout.split())
    assert "5 failed, 8 passed" in said
    assert "This is the median." in said
    assert "This answer builds on `sigmoid` and `chance`, which do not pass yet." in said
    assert "Only the form of this answer is checked here." in said
    assert "It should be 38" not in said
    status = grader_here("status", "--course", own.parents[1]).stdout
    assert ("✓ model: passed" in status, "✗ centred: wrong" in status, "~ why" in status) == (True, True, True)
    assert "Use `mean`." in grader_here("hint", "mean_height", "--course", own.parents[1]).stdout


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_reset_puts_back_each_kind_of_blank_and_nothing_else(week, own, suffix):
    write = week.script if suffix == ".py" else week.notebook

    def lines(text):
        text = text if suffix == ".py" else "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        return [line for line in text.split("\n") if line.strip()]

    for name in BLANKS:
        (path := own / f"week{suffix}").write_text(write())
        succeed("reset", name, "--course", own.parents[1])
        assert lines(path.read_text()) == lines(write(**{name: None})), name


def test_watch_checks_every_kind_and_then_only_what_follows_a_change(week, own):
    (own / "week.py").write_text(week.script())
    command = {"args": ["-m", "grader", "watch"], "cwd": own.parents[1], "encoding": "utf-8", "timeout": 90}
    with pexpect.spawn(sys.executable, **command) as terminal:
        terminal.expect("15 of 15 done")
        replace_in(own / "week.py", "(model.predict(X) == y).mean()", "0.5")
        terminal.expect("14 of 15 done")
        assert "Checking mean_height" not in terminal.before
        terminal.sendline("q")
        terminal.expect(pexpect.EOF)


def test_each_check_in_a_notebook_sees_the_cells_as_they_were_last_run(week, own):
    def with_a_second_try(cells):
        at = place(cells, 'check("mean_height")')
        cells[at - 1 : at - 1] = [code("mean_height = centred = 0"), code("check('mean_height')")]
        cells.append(code("check('table')"))

    (own / "week.ipynb").write_text(week.notebook(with_a_second_try))
    notebook = nbformat.read(own / "week.ipynb", 4)
    NotebookClient(notebook, timeout=120).execute(cwd=own.parents[1])
    said = {cell.source: shown(cell) for cell in notebook.cells if cell.source.startswith("check(")}
    assert "is 0, which is not right" in said.pop("check('mean_height')")
    assert said.pop("check('table')") == "✓ passed table"
    assert "Only the form" in said.pop('check("cause")')
    assert said == {
        f'check("{name}")': f"? to be marked {name}" if name in BY_HAND else f"✓ passed {name}"
        for name in BLANKS
        if name != "cause"
    }


def test_pytest_with_the_hidden_checks_gives_follow_through(week, tmp_path):
    (tmp_path / "work.py").write_text(week.script(**WRONG))
    run = python("-m", "pytest", "autograder_tests", "--submission", tmp_path / "work.py", cwd=week.course)
    assert "2 failed, 11 passed" in run.stdout


def test_somebody_alone_gets_follow_through_and_then_the_solution(week, tmp_path):
    succeed("start", tmp_path / "study", "--course", week.course)
    (tmp_path / "study/assignments/week/week.py").write_text(week.script(**WRONG))
    assert "11/16" in grader("score", cwd=tmp_path / "study").stdout
    assert grader("solution", "model", cwd=tmp_path / "study").stdout.endswith("LogisticRegression().fit(X, y)\n")
    assert grader("solution", "why", cwd=tmp_path / "study").stdout == "CANARY-why: the two kinds overlap.\n"


def test_a_cluster_gives_the_same_verdicts(week, tmp_path):
    with dask_cluster(tmp_path / "dask", workers=1) as (address, _):
        results = week.grade(
            tmp_path, {"right.ipynb": week.notebook(), "wrong.py": week.script(**WRONG)}, "--scheduler", address
        )
    assert differences(results["right"]) == {}
    assert differences(results["wrong"]) == FOLLOWED | {"sigmoid": "wrong complement", "mean_height": "wrong median"}


def test_gradescope_gives_the_same_points(week, tmp_path, jail_home):
    succeed("gradescope", "week", "--course", week.course, "--out", tmp_path / "out", "--to", tmp_path / "a.zip")
    container = Container(tmp_path / "a.zip", tmp_path / "autograder", jail_home)
    assert (build := container.build()).returncode == 0, build.stderr
    report = container.grade({"week.ipynb": week.notebook(**WRONG)})
    assert {each["name"]: each["score"] for each in report["tests"]} == {
        name: name not in WRONG for name in BLANKS if name not in BY_HAND
    }
    assert "CANARY" not in json.dumps(report)
