import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import ROOT, SIGMOID, answer_sigmoid, copy_course, python, replace_in


@pytest.fixture
def clone(tmp_path):
    """The course without solutions/ and autograder_tests/."""
    return copy_course(tmp_path, "course.toml", "pytest.ini", "assignments/essentials", "assignments/common")


def check(folder, *arguments):
    return python("-m", "pytest", *arguments, cwd=folder, env={"COLUMNS": "100"})


def test_right_answers_pass_without_the_solutions_or_hidden_checks(clone):
    shutil.copy(ROOT / "examples/class/right.py", clone / "assignments/essentials/essentials.py")
    run = check(clone, "assignments/essentials")
    assert (run.returncode, run.stderr) == (0, "")
    assert "14 passed" in run.stdout


def test_each_mistake_gives_one_short_finding_at_the_learners_line(clone):
    shutil.copy(ROOT / "examples/class/mistaken.py", clone / "assignments/essentials/essentials.py")
    run = check(clone, "assignments/essentials")
    assert (run.returncode, run.stderr) == (1, "")
    assert "5 failed" in run.stdout
    assert "essentials.py, line 8\n  > return 1 / (1 + np.exp(x))\n" in run.stdout
    assert "the minus sign in the exponent is missing" in run.stdout
    assert not [
        noise for noise in ("Traceback", "site-packages", "grader/", "tensorflow/", "WARNING") if noise in run.stdout
    ]


def test_a_selection_and_exit_first_work(clone):
    assert "1 failed, 2 skipped, 11 deselected" in check(clone, "assignments/essentials", "-k", "sigmoid").stdout
    stopped = check(clone, "assignments/essentials", "-x")
    assert "This is still the stub" in stopped.stdout
    assert "relu" not in stopped.stdout


def test_the_edited_file_is_checked_and_the_newer_of_two(clone):
    script, notebook = (clone / f"assignments/essentials/essentials.{suffix}" for suffix in ("py", "ipynb"))
    answer_sigmoid(notebook)
    assert check(clone, "assignments/essentials", "-k", "sigmoid").returncode == 0
    script.write_text(SIGMOID.replace("-x", "x"))
    os.utime(notebook, (0, 0))
    run = check(clone, "assignments/essentials", "-k", "sigmoid")
    assert run.returncode == 1
    assert "Checked the newer one: essentials.py" in run.stdout


def test_a_damaged_notebook_gets_a_plain_message(clone):
    (clone / "assignments/essentials/essentials.ipynb").write_text(json.dumps({"cells": 3}))
    run = check(clone, "assignments/essentials", "-k", "sigmoid")
    assert run.returncode == 1
    assert "not a complete Jupyter notebook" in run.stdout


def test_the_hidden_checks_run_as_ordinary_pytest(tmp_path):
    (tmp_path / "one.py").write_text((ROOT / "solutions/tensors.py").read_text().replace("np.ceil", "np.floor"))
    run = check(ROOT, "autograder_tests", "--submission", tmp_path / "one.py")
    assert run.returncode == 1
    assert "1 failed, 8 passed" in run.stdout
    assert "✗ batches_per_epoch" in run.stdout


def test_the_hidden_checks_need_a_submission():
    run = check(ROOT, "autograder_tests")
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "add --submission FILE" in run.stderr


AS_ON_WINDOWS = """
import os, sys
del os.fork
sys.modules.update(dict.fromkeys(["py_landlock", "pyseccomp", "grader.running.confinement.limits"]))
"""


@pytest.mark.parametrize("submission", ["right.py", "mistaken.py", "crashing.py", "never_ending.py"])
def test_without_forking_or_confinement_the_verdicts_are_the_same(clone, submission):
    shutil.copy(ROOT / "examples/class" / submission, clone / "assignments/essentials/essentials.py")
    replace_in(clone / "course.toml", "seconds = 10", "seconds = 3")
    replace_in(clone / "course.toml", "memory_mb = 2048", "memory_mb = 600")
    (clone / "site").mkdir()
    (clone / "site/sitecustomize.py").write_text(AS_ON_WINDOWS)
    arguments = ("-m", "pytest", "assignments/essentials", "-v", "--no-header")
    with ThreadPoolExecutor() as threads:
        forked, spawned = threads.map(
            lambda env: python(*arguments, cwd=clone, env=env), [{}, {"PYTHONPATH": str(clone / "site")}]
        )
    assert spawned.stdout.count("::test_") >= 13
    assert (spawned.returncode, spawned.stderr) == (forked.returncode, "")
    assert spawned.stdout.split("\n")[:-2] == forked.stdout.split("\n")[:-2]


def test_a_numpy_answer_is_checked_without_tensorflow(clone):
    (clone / "site/tensorflow").mkdir(parents=True)
    (clone / "site/tensorflow/__init__.py").write_text(f"open({str(clone / 'imported')!r}, 'w')")
    answer_sigmoid(clone / "assignments/essentials/essentials.py")
    run = python("-m", "pytest", "assignments", "-k", "sigmoid", cwd=clone, env={"PYTHONPATH": str(clone / "site")})
    assert "3 passed" in run.stdout
    assert not (clone / "imported").exists()


def test_an_answer_cannot_lean_on_the_courses_modules_which_grading_refuses(clone):
    code = SIGMOID.replace("    return", "    from assignments.common import datasets\n    return")
    (clone / "assignments/essentials/essentials.py").write_text(code)
    assert "raised ModuleNotFoundError" in check(clone, "assignments/essentials", "-k", "sigmoid").stdout


REFUSED = {
    "open(OUTSIDE + '/new', 'w')": "PermissionError",
    "os.makedirs(OUTSIDE + '/a/b', exist_ok=True)": "PermissionError",
    "open(OUTSIDE + '/data.csv')": "PermissionError",
    "open('essentials.py')": "FileNotFoundError",
    "__import__('socket').socket()": "PermissionError",
    "__import__('subprocess').run(['true'])": "PermissionError",
}


@pytest.mark.parametrize("line", REFUSED)
def test_self_check_refuses_what_grading_refuses_in_the_same_words(clone, judge, tmp_path_factory, line):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "data.csv").write_text("")
    own = "os.makedirs('own'), open('own/file', 'w')"
    code = f"import os\nOUTSIDE = {str(outside)!r}\n" + SIGMOID.replace(
        "    return", f"    {own}\n    {line}\n    return"
    )
    (clone / "assignments/essentials/essentials.py").write_text(code)
    (clone / "site").mkdir()
    (clone / "site/sitecustomize.py").write_text(AS_ON_WINDOWS)
    finding = judge("sigmoid", code).findings[0]
    assert REFUSED[line] in finding.seen
    for env in ({}, {"TENSORGRADE_LANDLOCK": "0"}, {"PYTHONPATH": str(clone / "site")}):
        run = python("-m", "pytest", "assignments/essentials", "-k", "sigmoid", cwd=clone, env=env)
        assert "".join(finding.message.split()) in "".join(run.stdout.split()), env
    assert [path.name for path in outside.iterdir()] == ["data.csv"]
