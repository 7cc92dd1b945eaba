import json
import shutil
import sys

import pexpect
import pytest

from tests.support import ROOT, answer_sigmoid, grader, python, replace_in

SCRIPT, NOTEBOOK = "assignments/essentials/essentials.py", "assignments/essentials/essentials.ipynb"


def test_hints_come_one_step_at_a_time_for_the_next_problem(handout):
    shown = [grader("hint", cwd=handout).stdout.count(" of 3 for sigmoid: ") for _ in range(4)]
    assert shown == [1, 2, 3, 3]
    assert grader("hint", "softmax", cwd=handout).stdout.startswith("Hint 1 of 3 for softmax: ")
    assert "Did you mean softmax?" in grader("hint", "sofmax", cwd=handout).stderr


def test_status_follows_the_checks_and_notices_a_change(handout):
    def sigmoid_line():
        return next(line.strip() for line in grader("status", cwd=handout).stdout.split("\n") if "sigmoid" in line)

    assert sigmoid_line() == "· sigmoid: not started"
    answer_sigmoid(handout / SCRIPT)
    python("-m", "pytest", "-k", "sigmoid_values", cwd=handout)
    assert sigmoid_line() == "~ sigmoid: not checked since it changed"
    python("-m", "pytest", "-k", "sigmoid", cwd=handout)
    assert sigmoid_line() == "✓ sigmoid: passed"
    replace_in(handout / SCRIPT, "np.exp(-x)", "np.exp(x)")
    assert sigmoid_line() == "~ sigmoid: not checked since it changed"


@pytest.mark.parametrize("command", ["--help", "status", "hint"])
def test_help_status_and_hints_import_nothing_heavy(handout, command):
    run = python("-X", "importtime", "-m", "grader", command, cwd=handout)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.split("\n")}
    assert run.returncode == 0
    assert "grader.cli" in imported
    assert imported.isdisjoint({"numpy", "pytest", "tensorflow", "matplotlib", "pandas", "rich", "jinja2"})


@pytest.mark.parametrize("name", [SCRIPT, NOTEBOOK])
def test_reset_restores_one_exercise_and_keeps_a_backup(handout, name):
    path = handout / name
    answer_sigmoid(path, "'first answer'")
    answer_sigmoid(path, "'second answer'")
    before = path.read_text()
    assert grader("reset", "sigmoid", cwd=handout).returncode == 0
    assert [backup.read_text() for backup in (handout / "backups").iterdir()] == [before]
    assert path.read_text() == before.replace("return 'first answer'", "raise NotImplementedError")


@pytest.mark.parametrize("name", [SCRIPT, NOTEBOOK])
def test_reset_brings_a_lost_exercise_back(handout, name):
    answer_sigmoid(handout / name)
    replace_in(handout / name, "def relu(", "def something_else(")
    grader("reset", "relu", cwd=handout)
    text = (handout / name).read_text()
    assert text.count("def relu(x):") == text.count("def something_else(") == 1
    assert name == SCRIPT or json.loads(text)["cells"][-1]["id"]


def test_watch_rechecks_only_what_changed_in_a_real_terminal(handout):
    with pexpect.spawn(
        sys.executable, ["-m", "grader", "watch"], cwd=handout, encoding="utf-8", timeout=90
    ) as terminal:
        terminal.expect("This is still the stub")
        answer_sigmoid(handout / SCRIPT, "1 / (1 + np.exp(x))")
        terminal.expect(r"essentials.py, line (\d+)[^.]*np.exp\(x\)")
        line = int(terminal.match[1])
        terminal.sendline("h")
        terminal.expect("Hint 1 of 3 for sigmoid")
        replace_in(handout / SCRIPT, "def sigmoid", "# A comment, which moves the code.\ndef sigmoid")
        terminal.expect(f"line {line + 1}")
        assert "Checking" not in terminal.before
        replace_in(handout / SCRIPT, "np.exp(x)", "np.exp(-x)")
        terminal.expect(r"1 of 6 done[\s\S]*· relu  +essentials.py")
        answer_sigmoid(handout / SCRIPT, "np.maximum(x, 0)")
        terminal.expect("2 of 6 done")
        assert "Checking relu" in terminal.before
        assert "Checking sigmoid" not in terminal.before
        terminal.sendline("n")
        terminal.expect("Tensors, shapes and batches")
        terminal.sendline("q")
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0


def test_someone_studying_alone_gets_a_grade_and_then_the_reference(tmp_path):
    workspace = tmp_path / "study"
    assert "grader start" in grader("status", cwd=tmp_path).stderr
    assert grader("start", workspace, cwd=tmp_path).returncode == 0
    assert not (workspace / "solutions").exists()
    shutil.copy(ROOT / "solutions/tensors.py", workspace / "assignments/tensors")
    replace_in(workspace / "assignments/tensors/tensors.py", "np.ceil", "np.floor")
    assert "Pass one_hot first" in grader("solution", "one_hot", cwd=workspace).stdout
    assert "9/10" in grader("score", cwd=workspace).stdout
    assert (workspace / "grades/reports/me/tensors/report.html").is_file()
    assert "np.eye(num_classes)[labels]" in grader("solution", "one_hot", cwd=workspace).stdout
    refused = grader("solution", "batches_per_epoch", cwd=workspace)
    assert (refused.returncode, "ceil" in refused.stdout) == (1, False)
