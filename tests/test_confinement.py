"""The guards as they hold for the bundled course, with TensorFlow loaded."""

import pytest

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
        "grader/datasets/hidden/fashion_mnist.npz",
        "assignments/essentials/recorded.msgpack",
    ],
)
def test_the_course_cannot_be_read(judge, path):
    assert (ROOT / path).is_file()
    assert summary(judge("relu", trying(f"open({str(ROOT / path)!r}, 'rb').read()"))) == REFUSED


def test_the_solution_cannot_be_imported(judge):
    code = f"import sys\nsys.path.insert(0, {str(ROOT)!r})\nfrom solutions.essentials import normalize_images"
    assert summary(judge("normalize_images", code)) in [REFUSED, ("crashed", "missing-module")]


def test_the_scratch_folder_works_and_starts_empty_each_time(judge):
    code = "import os\nimport numpy as np\nFILES = os.listdir()\ndef relu(x):\n    open('kept', 'w').write('x')\n"
    code += "    return np.maximum(x, 0) if sorted(FILES) == ['.line', 'submission.py'] else None"
    assert [summary(judge("relu", code)) for _ in range(3)] == [("passed",)] * 3


def test_a_patched_library_does_not_reach_the_next_submission(judge):
    for _ in range(2):
        assert summary(judge("relu", trying("np.exp = None"))) == ("passed",)
    assert summary(judge("sigmoid", SIGMOID)) == ("passed",)


def test_a_shared_training_set_cannot_be_changed_for_the_next_submission(judge):
    vandal = """
import mmap, os
def train_fashion_model(images, labels):
    images[:] = 0
    for descriptor in range(3, 64):
        for write in (lambda: os.pwrite(descriptor, b'x', 0), lambda: mmap.mmap(descriptor, 0).write(b'x')):
            try:
                if os.fstat(descriptor).st_size > 10**7:
                    write()
                    print("written")
            except OSError:
                print("refused")
"""
    verdict = judge("train_fashion_model", vandal)
    assert (summary(verdict), set(verdict.output.split())) == (("wrong", "argument-changed"), {"refused"})
    assert summary(judge("train_fashion_model", (ROOT / "solutions/essentials.py").read_text())) == ("passed",)
