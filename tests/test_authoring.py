import json
import re
import shutil

import pytest

from grader.author.mutants import mutants_of
from tests.support import ROOT, grader, program_of, python, replace_in, results_of, source_of

TOP_CLASS = {
    "assignments/starter/assignment.toml": """
[[exercises]]
name = "top_class"
hints = ["Each row is one example.", "You need a position, not a value.", "Look up `argmax`."]
""",
    "solutions/starter.py": '''
def top_class(scores):
    """Return the column of each row's largest score. scores has shape (n, k)."""
    return scores.argmax(axis=1)
''',
    "assignments/starter/test_starter.py": '''
def test_top_class_rows(learner, reference, rng):
    """Each row gives one class."""
    scores = rng.normal(size=(5, 3))
    assert_matches(learner.top_class(scores), reference.top_class(scores))
''',
    "autograder_tests/test_starter.py": '''
@points(2)
def test_top_class_any_size(learner, reference, rng):
    """It works for any number of classes."""
    scores = rng.normal(size=(20, rng.integers(4, 9)))
    assert_matches(learner.top_class(scores), reference.top_class(scores))
''',
    "solutions/mistakes/starter.py": """
@mistake("score-for-class", "You return the largest score, not its column.", "Use `argmax`.", near="max")
def top_class(scores):
    return scores.max(axis=1)
""",
    "solutions/alternatives/starter.py": """
def top_class(scores):
    return [list(row).index(max(row)) for row in scores]
""",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A new course, with a second function added to its sample."""
    folder = tmp_path_factory.mktemp("author") / "course"
    assert grader("new", folder, cwd=folder.parent).returncode == 0
    for name, text in TOP_CLASS.items():
        with (folder / name).open("a") as file:
            file.write("\n\n" + text)
    built = grader("build", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture
def copy(course, tmp_path):
    return shutil.copytree(course, tmp_path / "copy")


def test_functions_without_markers_verify_and_grade(course, tmp_path):
    verified = grader("verify", cwd=course)
    assert verified.returncode == 0, verified.stdout
    assert "4 mistakes, 6 mutants, 8 right answers, 4 stubs run, on 2 seeds" in verified.stdout
    assert "pass the hidden checks" not in verified.stdout
    assert "2 failed" in python("-m", "pytest", cwd=course).stdout
    (tmp_path / "one.py").write_text("def top_class(scores): return scores.max(axis=-1)")
    result = results_of(grader("grade", "starter", "one.py", "--course", course, "--json", cwd=tmp_path))["one"]
    assert result["exercises"]["top_class"]["findings"][0]["cause"] == "score-for-class"


def test_the_guides_first_assignment_verifies(copy):
    guide = (ROOT / "docs/authoring.md").read_text()
    assert grader("new", "week1", "--data", "heart", cwd=copy).returncode == 0
    files = re.findall(r"Write `(\S+)`:\n\n```\w+\n(.*?)```", guide, re.S)
    assert len(files) == 6
    for name, text in files:
        (copy / name).write_text(text)
    assert grader("build", "week1", cwd=copy).returncode == 0
    verified = grader("verify", "week1", "--seeds", "1", cwd=copy)
    assert (verified.returncode, "1 mistake, 4 mutants, 2 right answers" in verified.stdout) == (0, True), (
        verified.stdout
    )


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
    assert [mutant.label.partition(": ")[2] for mutant in mutants_of(program, program.statements, source_of(code))] == [
        "-x.sum(axis=-1) -> x.sum(axis=-1)",
        "-x.sum(axis=-1) / 0.5 -> -x.sum(axis=-1) * 0.5",
        "x.sum -> x.mean",
        "-1 -> 0",
        "0.5 -> 0.75",
        "'relu' -> 'linear'",
        "'mse' -> 'binary_crossentropy'",
    ]


def test_a_course_made_by_the_first_release_grades_verifies_and_builds_as_it_did(tmp_path):
    stored = ROOT / "tests/stored/format-1-course"
    course = shutil.copytree(stored, tmp_path / "course")
    results = results_of(grader("grade", "starter", "class", "--out", tmp_path / "out", "--json", cwd=course))
    assert json.loads((stored / "graded.json").read_text()) == {
        student: {
            name: [each["outcome"], each["score"], *(finding["cause"] for finding in each["findings"])]
            for name, each in result["exercises"].items()
        }
        for student, result in results.items()
    }
    for command in (["verify", "--seeds", "1"], ["build"], ["release", "--out", tmp_path / "handout"]):
        assert grader(*command, cwd=course).returncode == 0
    for stub in ("assignments/starter/starter.py", "assignments/starter/starter.ipynb"):
        assert (course / stub).read_text() == (stored / stub).read_text()
    released = (tmp_path / "handout/assignments").rglob("*.*")
    assert [path for path in released if b"private" in path.read_bytes()] == []
