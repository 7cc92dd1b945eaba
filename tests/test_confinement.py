"""Each guard is tried on the course's own files, or on a canary or a loopback listener that the test makes."""

import os
import socket
import subprocess
import sys

import pytest

from grader.errors import UsageError
from grader.running import confinement
from tests.support import ROOT, SIGMOID, summary

REFUSED = ("crashed", "access-refused")


def trying(statement):
    """An answer that is right if the statement is allowed."""
    lines = ["import os, socket, subprocess, sys", "import numpy as np", "def relu(x):", f"    {statement}"]
    return "\n".join([*lines, "    return np.maximum(x, 0)"])


@pytest.mark.parametrize(
    "path",
    [
        "solutions/essentials.py",
        "solutions/mistakes/essentials.py",
        "autograder_tests/test_essentials.py",
        "autograder_tests/data/fashion_mnist.npz",
        "assignments/essentials/recorded.msgpack",
    ],
)
def test_the_course_cannot_be_read(judge, path):
    assert (ROOT / path).is_file()
    assert summary(judge("relu", trying(f"open({str(ROOT / path)!r}, 'rb').read()"))) == REFUSED


def test_the_solution_cannot_be_imported(judge):
    code = f"import sys\nsys.path.insert(0, {str(ROOT)!r})\nfrom solutions.essentials import normalize_images"
    assert summary(judge("normalize_images", code)) in [REFUSED, ("crashed", "missing-module")]


@pytest.mark.parametrize(
    "statement",
    [
        "open({file!r}).read()",
        "open({file!r}, 'a')",
        "os.close(os.open({file!r}, os.O_RDONLY | os.O_TRUNC))",
        "os.truncate({file!r}, 0)",
        "os.remove({file!r})",
        "os.rename({file!r}, 'mine')",
        "os.link({file!r}, 'mine')",
        "open({file!r} + '.new', 'w')",
        "os.listdir(os.path.dirname({file!r}))",
        "os.chmod({file!r}, 0o777); open({file!r})",
    ],
)
def test_a_file_outside_the_scratch_folder_is_out_of_reach(judge, tmp_path, statement):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    mode = canary.stat().st_mode
    assert summary(judge("relu", trying(statement.format(file=str(canary))))) == REFUSED
    assert (list(tmp_path.iterdir()), canary.read_text(), canary.stat().st_mode) == ([canary], "canary", mode)


def test_the_scratch_folder_works_and_starts_empty_each_time(judge):
    code = "import os\nimport numpy as np\nFILES = os.listdir()\ndef relu(x):\n    open('kept', 'w').write('x')\n"
    code += "    return np.maximum(x, 0) if FILES == ['submission.py'] else None"
    assert [summary(judge("relu", code)) for _ in range(3)] == [("passed",)] * 3


def test_no_connection_can_be_made(judge):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert summary(judge("relu", trying(f"socket.socket().connect({listener.getsockname()})"))) == REFUSED
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("statement", ["subprocess.run([sys.executable, '-c', ''])", "os.fork() or os._exit(0)"])
def test_no_process_can_be_started(judge, statement):
    assert summary(judge("relu", trying(statement))) == REFUSED


@pytest.mark.parametrize("statement", ["os.kill({pid}, 9)", "open('/proc/{pid}/environ').read()"])
def test_another_process_is_out_of_reach(judge, statement):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as canary:
        assert summary(judge("relu", trying(statement.format(pid=canary.pid)))) == REFUSED
        canary.communicate(b"\n")
    assert canary.returncode == 0


def test_the_graders_environment_is_not_passed_on(judge):
    assert "PATH" in os.environ
    assert summary(judge("relu", trying("assert 'PATH' not in os.environ"))) == ("passed",)


def test_a_patched_library_does_not_reach_the_next_submission(judge):
    for _ in range(2):
        assert summary(judge("relu", trying("np.exp = None"))) == ("passed",)
    assert summary(judge("sigmoid", SIGMOID)) == ("passed",)


def test_a_private_folder_among_the_libraries_is_carved_out(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    for folder in ("numpy", "grader/bundled", "course/solutions"):
        (packages / folder).mkdir(parents=True)
    (packages / "shortcut").symlink_to(packages / "course/solutions")
    monkeypatch.syspath_prepend(packages)
    sandbox = confinement.plan_sandbox([packages / "course"])
    assert [path for path in sandbox.readable if path.startswith(str(tmp_path))] == [str(packages / "numpy")]


def test_without_landlock_grading_is_refused_with_the_ways_forward(monkeypatch):
    import py_landlock

    def absent():
        raise py_landlock.LandlockNotAvailableError("no Landlock")

    monkeypatch.setattr(py_landlock, "get_abi_version", absent)
    with pytest.raises(UsageError, match=r"WSL2 or a container.*--no-sandbox"):
        confinement.plan_sandbox([])
