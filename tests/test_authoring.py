import re
import shutil

import pytest

from grader.author.mutants import mutants_of
from tests.support import ROOT, grader, program_of, python, replace_in, results_of


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A new course, with the exercise of the author's guide added to it exactly as the guide says."""
    folder = tmp_path_factory.mktemp("author") / "course"
    assert grader("new", folder, cwd=folder.parent).returncode == 0
    guide = (ROOT / "docs/authoring.md").read_text()
    additions = re.findall(r"Add to `(\S+)`:\n\n```\w+\n(.*?)```", guide, re.S)
    assert len(additions) == 6
    assert sum(len(text.split("\n")) for _, text in additions) < 40
    for name, text in additions:
        with (folder / name).open("a") as file:
            file.write("\n\n" + text)
    built = grader("build", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture
def copy(course, tmp_path):
    return shutil.copytree(course, tmp_path / "copy")


def test_the_guides_exercise_verifies_and_grades(course, tmp_path):
    verified = grader("verify", cwd=course)
    assert verified.returncode == 0, verified.stdout
    assert "4 mistakes, 6 mutants, 8 right answers, 4 stubs run, on 2 seeds" in verified.stdout
    assert "pass the hidden checks" not in verified.stdout
    assert "2 failed" in python("-m", "pytest", cwd=course).stdout
    (tmp_path / "one.py").write_text("def top_class(scores): return scores.max(axis=-1)")
    result = results_of(grader("grade", "starter", "one.py", "--course", course, "--json", cwd=tmp_path))["one"]
    assert result["exercises"]["top_class"]["findings"][0]["cause"] == "score-for-class"


def test_a_bundled_assignment_is_copied_under_a_new_name_and_verifies(copy):
    assert grader("new", "week2", "--from", "metrics", cwd=copy).returncode == 0
    assert grader("verify", "week2", "--seeds", "1", "--no-mutants", cwd=copy).returncode == 0
    assert "`week2.py`" in (copy / "assignments/week2/README.md").read_text()
    assert "already there" in grader("new", "week2", cwd=copy).stderr


def test_verify_finds_a_weak_check_a_wrong_alternative_and_a_wrong_cause(copy):
    hidden = copy / "autograder_tests/test_starter.py"
    replace_in(hidden, "assert_matches(learner.center(x), reference.center(x))", "assert len(learner.center(x)) > 0")
    with (copy / "solutions/alternatives/starter.py").open("a") as file:
        file.write("\ndef top_class(scores):\n    return scores.argmin(axis=1)\n")
    run = grader("verify", "--seeds", "1", cwd=copy)
    assert run.returncode == 1
    assert "the mistake passes every hidden check" in run.stdout
    assert "(top_class): a right answer is wrong" in run.stdout
    assert "a copied public output earns 1 points" in run.stdout
    assert "center, line 6: np.mean -> np.sum" in run.stdout


def test_stale_stubs_are_noticed_and_edited_ones_are_not_overwritten(copy):
    replace_in(copy / "solutions/starter.py", "Return the 2-D array", "Give the 2-D array")
    assert "starter.py is out of date" in grader("verify", cwd=copy).stdout
    replace_in(copy / "assignments/starter/starter.py", "raise NotImplementedError", "return 'mine'")
    assert "has been edited" in grader("build", cwd=copy).stderr
    assert "'mine'" in (copy / "assignments/starter/starter.py").read_text()


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("autograder_tests/test_starter.py", "", "has no check for center"),
        ("autograder_tests/test_starter.py", "import absent", "cannot be imported. ModuleNotFoundError"),
        ("autograder_tests/test_starter.py", "def test_center_x(learner): pass", "needs @points"),
        ("autograder_tests/test_starter.py", "def test_other(learner): pass", "belongs to no exercise"),
        ("solutions/starter.py", "def center(x:", "The reference solution of center is broken"),
        ("assignments/starter/assignment.toml", "titel = 'x'", "unknown field `titel`"),
    ],
)
def test_an_authors_error_is_a_clear_fault(copy, file, text, message):
    (copy / file).write_text(text)
    (copy / "one.py").write_text("def center(x): return x")
    run = grader("grade", "starter", "one.py", cwd=copy)
    assert run.returncode == 1
    assert "GRADER FAULT" in run.stderr
    assert message in run.stderr


def test_mutants_change_operators_axes_constants_activations_and_losses():
    code = "def f(x):\n    return g(-x.sum(axis=-1) / 0.5, 'relu', 'mse', verbose=0)"
    program = program_of(code, "f")
    assert [mutant.label.partition(": ")[2] for mutant in mutants_of(program, program.statements)] == [
        "-x.sum(axis=-1) -> x.sum(axis=-1)",
        "-x.sum(axis=-1) / 0.5 -> -x.sum(axis=-1) * 0.5",
        "x.sum -> x.mean",
        "-1 -> 0",
        "0.5 -> 0.75",
        "'relu' -> 'linear'",
        "'mse' -> 'binary_crossentropy'",
    ]
