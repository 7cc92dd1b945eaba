import json
import shutil

import pytest

from tests.support import COURSE, ROOT, SIGMOID, copy_course, grader, notebook_text, replace_in, results_of

ESSENTIALS = COURSE.assignment("essentials")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    shutil.copy(ESSENTIALS.solution, folder / "reference.py")
    shutil.copy(ESSENTIALS.stubs[0], folder / "stub.py")
    (folder / "broken.ipynb").write_text("{")
    (folder / "cells.ipynb").write_text(
        notebook_text("import numpy as np", "x = 1\n\ndef relu(x):\n    return np.abs(x)")
    )
    files = sorted(folder.iterdir())
    run = grader("grade", "essentials", ROOT / "examples/class", *files, "--out", folder / "out", "--json")
    assert (run.returncode, run.stderr) == (0, "")
    return folder / "out", results_of(run)


def outcomes(result):
    return [
        " ".join([exercise["outcome"], *(finding["cause"] for finding in exercise["findings"])])
        for exercise in result["exercises"].values()
    ]


def test_the_example_class_gets_the_right_verdicts(graded):
    _, results = graded
    assert outcomes(results["right"]) == outcomes(results["reference"]) == ["passed"] * 6
    assert outcomes(results["mistaken"]) == [
        "wrong sign-flipped",
        "wrong argument-changed",
        "wrong divided-by-own-maximum",
        "wrong no-output-activation",
        "passed",
        "wrong transposed",
    ]
    assert outcomes(results["crashing"]) == [
        "crashed syntax-error",
        "crashed python-max-on-array",
        "crashed process-ended",
        "crashed keras2-lr",
        "crashed one-hot-with-sparse-loss",
        "passed",
    ]
    assert (
        outcomes(results["never_ending"])
        == ["passed", "over_limit time-limit", "over_limit memory-limit"] + ["passed"] * 3
    )
    assert outcomes(results["messy"]) == ["passed", "passed", "not_started misspelt-name"] + ["passed"] * 3
    assert outcomes(results["broken"]) == ["crashed unreadable-file"] * 6
    assert outcomes(results["untouched"]) == outcomes(results["stub"])
    assert {exercise["outcome"] for exercise in results["stub"]["exercises"].values()} == {"not_started"}


def test_scores_add_up(graded):
    scores = {student: (result["score"], result["max_score"]) for student, result in graded[1].items()}
    assert [scores[student] for student in ("reference", "mistaken", "stub")] == [(10, 10), (2.5, 10), (0, 10)]


def test_a_finding_in_a_notebook_gives_its_cell_and_line(graded):
    [finding] = graded[1]["cells"]["exercises"]["relu"]["findings"]
    assert (finding["cause"], finding["cell"], finding["line"]) == ("absolute-value", 2, 4)
    assert "should become 0" in finding["message"]


def test_each_student_has_a_versioned_record_and_a_report(graded):
    out, results = graded
    for student, result in results.items():
        stored = json.loads((out / "results" / student / "essentials.json").read_text())
        assert (stored["format"], stored["score"]) == (2, result["score"])
        assert result["report"] == str(out / "reports" / student / "essentials/report.html")
        assert student in (out / "reports" / student / "essentials/report.html").read_text()


def test_a_report_has_the_learners_pictures_and_none_of_the_courses_secrets(graded):
    out, _ = graded
    report = (out / "reports/mistaken/essentials/report.html").read_text()
    assert report.count('alt="The figure that your make_confusion_matrix drew') == 1
    assert report.count("The validation loss goes from") == report.count("The training accuracy goes from") == 1
    secrets = [(out / "private/secret").read_text(), "np.add.at", "hidden_data", "assert_", str(ROOT)]
    assert not [secret for secret in secrets if secret in report]


def test_a_second_run_in_the_folder_gives_the_same_record_and_prints_a_table(graded):
    out, _ = graded
    before = (out / "results/reference/essentials.json").read_text()
    run = grader("grade", "essentials", out.parent / "reference.py", "--out", out, "--jobs", "1")
    assert (out / "results/reference/essentials.json").read_text() == before
    assert run.returncode == 0
    assert "10/10" in run.stdout
    assert str(out / "reports/reference/essentials/report.html") in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["essential", "examples/class"], "It has: essentials"),
        (["essentials", "absent.py"], "does not exist"),
        (["essentials", "docs"], "Found no submission"),
        (["essentials", "examples/class", "--course", "docs"], "has no course.toml"),
        (["essentials", "examples/class", "--jobs", "0"], "above 0"),
        (["essentials", "examples/class", "--out", "README.md"], "as the output folder"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, cause):
    run = grader("grade", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr


def test_rival_files_are_reported_and_the_rest_is_graded(tmp_path):
    for name in ("one.py", "One.py", "two.py"):
        (tmp_path / name).write_text(f"def batches_per_epoch(n, size): return -(-n // size) + 0 * {ord(name[0])}")
    run = grader("grade", "tensors", tmp_path, "--out", tmp_path / ".out", "--json")
    assert (run.returncode, list(results_of(run))) == (2, ["two"])
    assert run.stderr.count("2 files with answers claim") == 2


def test_an_authors_error_is_a_fault_and_never_a_zero(tmp_path):
    course = copy_course(tmp_path / "course")
    replace_in(course / "solutions/tensors.py", "np.eye(num_classes)[labels]", "np.eye(canary)[labels]")
    replace_in(course / "autograder_tests/test_tensors.py", "def test_batch_shape(", "def batch_shape(")
    (tmp_path / "one.py").write_text(SIGMOID + "def batches_per_epoch(n, size): return -(-n // size)")
    run = grader("grade", "tensors", tmp_path / "one.py", "--course", course, "--out", tmp_path / "out", "--json")
    result = results_of(run)["one"]
    scores = {name: exercise["score"] for name, exercise in result["exercises"].items()}
    assert (run.returncode, result["score"]) == (1, None)
    assert (scores["one_hot"], scores["batch_shape"], scores["batches_per_epoch"]) == (None, None, 1)
    assert "The reference solution of one_hot fails" in run.stderr
    assert "has no check for batch_shape" in run.stderr
    report = (tmp_path / "out/reports/one/tensors/report.html").read_text()
    assert "No grade yet" in report
    assert "canary" not in report


@pytest.mark.parametrize("name", ["heart", "training"])
def test_scores_that_are_not_accuracies_can_be_stored(tmp_path, name):
    run = grader("grade", name, COURSE.assignment(name).solution, "--out", tmp_path, "--json")
    result = results_of(run)["solutions"]
    assert result["standing"]["score"] == result["max_score"] > 0
