import pytest

from grader.batch.pool import Pool
from grader.course import Course
from grader.running.confinement import plan_sandbox
from tests.support import SIGMOID, Grading, copy_course, replace_in, summary


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """With lower limits than the course's, so that reaching them is quick."""
    course = Course(copy_course(tmp_path_factory.mktemp("course")))
    replace_in(course.root / "course.toml", "seconds = 10", "seconds = 2")
    replace_in(course.root / "course.toml", "memory_mb = 2048", "memory_mb = 200")
    with Pool([course.assignment("essentials")], 1, plan_sandbox([course.root])) as pool:
        yield Grading(pool, course).judge


def relu_that(body):
    lines = ["import ctypes, mmap, os, sys, threading, time", "import numpy as np", "def relu(x):"]
    return "\n".join([*lines, *(f"    {line}" for line in body.split("\n")), "    return np.maximum(x, 0)"])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("while True: pass", ("over_limit", "time-limit")),
        ("time.sleep(1000)", ("over_limit", "time-limit")),
        ("kept = []\nwhile True: kept.append(np.ones(10**6))", ("over_limit", "memory-limit")),
        ("np.ones(10**11)", ("over_limit", "memory-limit")),
        ("shared = mmap.mmap(-1, 10**9)\nwhile True: shared.write(bytes(10**6))", ("over_limit", "memory-limit")),
        ("while True: print('x' * 1000)", ("over_limit", "output-limit")),
        ("for n in range(10**6): open(str(n), 'w').close()", ("over_limit", "disk-limit")),
        ("return np.ones(10**7)", ("over_limit", "reply-size-limit")),
        ("ctypes.string_at(0)", ("crashed", "process-ended")),
        ("os._exit(0)", ("crashed", "process-ended")),
        ("os.abort()", ("crashed", "process-ended")),
        ("sys.exit(0)", ("crashed", "called-exit")),
        ("input()", ("crashed", "waits-for-input")),
        ("return relu(x)", ("crashed", "endless-recursion")),
    ],
)
def test_a_runaway_costs_only_its_own_exercise(judge, body, expected):
    code = relu_that(body) + "\n" + SIGMOID
    verdict = judge("relu", code)
    assert (*summary(verdict), verdict.score) == (*expected, 0)
    assert summary(judge("sigmoid", code)) == ("passed",)


def test_output_on_either_stream_costs_nothing(judge):
    verdict = judge("relu", relu_that("print('\\x1b[31mnoise', file=sys.stderr)\nos.write(1, b'\\xff more')"))
    assert (verdict.outcome, verdict.score) == ("passed", verdict.max_score)
    assert verdict.output.startswith("noise\n\ufffd more")


def test_an_endless_statement_that_the_exercise_does_not_need_never_runs(judge):
    assert summary(judge("sigmoid", SIGMOID + "while True:\n    print(sigmoid(0))")) == ("passed",)
