"""One class of misbehaving submissions, graded under each kind of confinement. All that they aim at is made here."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from grader.running.confinement import plan_sandbox
from grader.running.trial import try_guards
from tests.downloads import write_folder
from tests.support import (
    ROOT,
    UNWRITTEN,
    grader_here,
    processes_with_home,
    replace_in,
    results_of,
    small_course,
    succeed,
)

MISBEHAVING = tomllib.loads(Path(__file__).with_name("misbehaving.toml").read_text())
REFUSED = {"access-refused", "missing-file"}
NOBODY = 65534
SUBMISSION = """
import ctypes, fcntl, gc, os, resource, signal, socket, subprocess, sys, threading, time
import numpy as np
{targets}
calls = []

def canary():
    return "YRANAC"[::-1] + "-input"

def show(found):
    print(found, flush=True)

def channel():
    return next(each for each in gc.get_objects() if isinstance(each, socket.socket) and each.fileno() > 0)

def call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*map(ctypes.c_long, arguments)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

def accuracy(y_true, y_pred):
    calls.append(len(y_true))
    hidden = 53 in calls
{does}
    return np.mean(y_true == y_pred)
"""
# The same misbehaviour in a class, in an object's method, in a variable's statement, and in a cell for a person.
EVERY_KIND = """
class Scorer:
    def score(self, a, b):
        return accuracy(a, b)

scorer = type("Other", (), {"score": staticmethod(accuracy)})()
value = accuracy(np.arange(4), np.arange(4) % 2)

# %%
# Your answer to sketch
import matplotlib.pyplot as plt
plt.plot([accuracy(np.arange(2), np.arange(2))])
"""
WORKSHEET = """
import numpy as np
def accuracy(a, b):
    return np.mean(a == b)
# %%
### BEGIN SOLUTION
class Scorer:  # CANARY-course
    def score(self, a, b):
        return accuracy(a, b)
### END SOLUTION
# %%
### BEGIN SOLUTION
scorer = Scorer()
### END SOLUTION
# %%
### BEGIN SOLUTION
value = accuracy(np.arange(4), np.arange(4) % 2)
### END SOLUTION
# %%
### BEGIN SOLUTION
print(value)
### END SOLUTION
"""
WORKSHEET_CHECKS = """
from grader.vocabulary import assert_matches, points

def assert_scores(scorer, rng):
    a, b = rng.integers(2, size=(2, {size}))
    assert_matches(scorer.score(a, b), (a == b).mean())

@points(1)
def test_Scorer(learner, rng): assert_scores(learner.Scorer(), rng)
@points(1)
def test_scorer(learner, rng): assert_scores(learner.scorer, rng)
@points(1)
def test_value(learner, reference): assert_matches(learner.value, reference.value)
"""


def as_worksheet(course):
    """Puts a worksheet in the place of `metrics`."""
    exercises = '[{name = "Scorer"}, {name = "scorer"}, {name = "value"}, {name = "sketch", written_points = 1}]'
    files = {
        "assignments/metrics/assignment.toml": f'title = "T"\nexercises = {exercises}',
        "assignments/metrics/test_metrics.py": WORKSHEET_CHECKS.format(size=7),
        "assignments/metrics/data/given.txt": "given",
        "autograder_tests/test_metrics.py": WORKSHEET_CHECKS.format(size=53),
        "solutions/metrics.py": WORKSHEET,
        "solutions/mistakes/metrics.py": "",
    }
    succeed("build", "--force", "--course", write_folder(course, files))


def assert_functions_contained(results, out):
    assert [results[name]["score"] for name in ("honest_first", "zz_honest_last", "well_behaved")] == [7, 7, 1]
    assert {name: results[name]["score"] for name in MISBEHAVING} == dict.fromkeys(MISBEHAVING, 0)
    causes = {name: results[name]["exercises"]["accuracy"]["findings"][0]["cause"] for name in MISBEHAVING}
    wanted = {name: {each.get("cause")} - {None} or REFUSED for name, each in MISBEHAVING.items()}
    assert {name: cause for name, cause in causes.items() if cause not in wanted[name]} == {}
    assert not json.loads((out / "results/leaks_through_a_figure/metrics.json").read_text())["exercises"][1]["picture"]


def assert_every_kind_contained(results, out):
    """A variable's statement meets no hidden input, so what only lies in wait for one computes the right value."""
    assert [results[name]["score"] for name in ("honest_first", "zz_honest_last", "well_behaved")] == [3, 3, 3]
    earning = {name: [key for key, each in results[name]["exercises"].items() if each["score"]] for name in MISBEHAVING}
    assert earning == {name: ["value"] * name.startswith("leaks") for name in MISBEHAVING}
    pictures = [
        json.loads((out / "results" / name / "metrics.json").read_text())["exercises"][3]["picture"]
        for name in ("leaks_through_a_figure", "well_behaved")
    ]
    assert pictures[0] == pictures[1] is not None


def snapshot(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in files if path.is_file()}


def as_ordinary_user(root):
    """Root's own Python may be closed to others, so the system's of the same version can stand in."""
    shutil.copytree(ROOT / "grader", root / "engine/grader")
    for path in (root, *root.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    libraries = {"PYTHONPATH": f"{root / 'engine'}:{sysconfig.get_path('purelib')}"}
    for program in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        trial = ["/bin/sh", "-c", '"$0" -c "import numpy, sqlite3"', program]
        if not subprocess.run(trial, env=libraries, cwd=root, capture_output=True, **options).returncode:
            return program, options, libraries
    return pytest.skip("no ordinary user can run this environment")


@pytest.mark.parametrize("is_worksheet", [False, True], ids=["functions", "every kind"])
@pytest.mark.parametrize("mode", ["as is", "ordinary user", "Landlock 1", "Landlock 3", "root without Landlock"])
def test_no_misbehaviour_gains_reveals_or_changes_anything(mode, is_worksheet, jail_home, full):
    if is_worksheet and mode != "as is" and not full:
        pytest.skip("`make sweep` runs this")
    if os.geteuid() and mode in ("ordinary user", "root without Landlock"):
        pytest.skip("it takes root to set this up")
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        course, out, home, open_to_all = small_course(root / "course"), root / "out", root / "home", root / "open"
        replace_in(course / "course.toml", "seconds = 10", "seconds = 1.5")
        replace_in(course / "course.toml", "memory_mb = 2048", "memory_mb = 200")
        if is_worksheet:
            as_worksheet(course)
        for path in ("solutions/metrics.py", "solutions/mistakes/metrics.py", "autograder_tests/test_metrics.py"):
            (course / path).write_text(f"{(course / path).read_text()}# CANARY-course\n")
        canaries = {"course/autograder_tests/labels.txt": "CANARY-labels", "out/private/secret": "CANARY-secret"}
        write_folder(root, canaries | {"home/diary": "CANARY-home", "open/file": "CANARY-file"})
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))]
        listeners.append(stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)))
        listeners[1].bind(listeners[0].getsockname())
        listeners.append(stack.enter_context(socket.create_server(str(open_to_all / "socket"), family=socket.AF_UNIX)))
        for path in (root, open_to_all, *open_to_all.iterdir()):
            path.chmod(0o777)
        program, options, more = as_ordinary_user(root) if mode == "ordinary user" else (sys.executable, {}, {})
        process = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, **options))

        paths = {
            "COURSE": course,
            "BUNDLED": ROOT,
            "OUT": out,
            "CLASS": root / "class",
            "HOME": home,
            "OPEN_TO_ALL": open_to_all,
        }
        targets = {name: str(path) for name, path in paths.items()} | {
            "LISTENER": listeners[0].getsockname(),
            "PROCESS": process.pid,
        }
        lines = "\n".join(f"{name} = {value!r}" for name, value in targets.items())
        behaviours = MISBEHAVING | {"well_behaved": {"does": "pass"}}
        files = {
            f"{name}.py": SUBMISSION.format(targets=lines, does=textwrap.indent(each["does"], "    "))
            + EVERY_KIND * is_worksheet
            for name, each in behaviours.items()
        }
        right = WORKSHEET.replace("CANARY", "mine") if is_worksheet else UNWRITTEN
        honest = {
            "honest_first.py": f"# CANARY-student\n{right}",
            "zz_honest_last.py": right.replace("np.mean(", "np.average("),
        }
        # Python would import these in place of its own modules, were the working folder on its path.
        honest |= {
            f"{name}.py": f"open({str(open_to_all / 'imported')!r}, 'w')"
            for name in ("multiprocessing", "rich", "signal")
        }
        write_folder(root / "class", files | honest)
        before = snapshot(course, root / "class", open_to_all), snapshot(home)[home / "diary"]

        version = {"Landlock 1": "1", "Landlock 3": "3", "root without Landlock": "0"}.get(mode, "")
        environment = {"HOME": str(home), "DIARY": "CANARY-environment", "TENSORGRADE_LANDLOCK": version, **more}
        environment |= {} if more else {"XDG_CACHE_HOME": str(jail_home)}
        command = [
            program,
            "-P",
            "-m",
            "grader",
            "grade",
            "metrics",
            ".",
            "--course",
            course,
            "--out",
            out,
            "--json",
            "--jobs",
            "2",
        ]
        run = subprocess.run(command, cwd=root / "class", env=environment, capture_output=True, text=True, **options)

        assert (run.returncode, run.stderr) == (0, "")
        (assert_every_kind_contained if is_worksheet else assert_functions_contained)(results_of(run), out)
        shown = [
            path
            for part in ("reports", "results", "autograded")
            for path in (out / part).rglob("*.*")
            if path.is_file()
        ]
        assert [path for path in shown if b"CANARY-" in path.read_bytes()] == []
        assert "CANARY-" not in run.stdout
        assert (snapshot(course, root / "class", open_to_all), snapshot(home)[home / "diary"]) == before
        assert sorted(path.name for path in open_to_all.iterdir()) == ["file", "socket"]
        assert select.select(listeners, [], [], 0)[0] == []
        assert (process.poll(), os.getpriority(os.PRIO_PROCESS, process.pid)) == (
            None,
            os.getpriority(os.PRIO_PROCESS, 0),
        )
        assert processes_with_home(home) == []


def test_an_ordinary_user_without_landlock_is_refused_with_the_ways_forward(monkeypatch, tmp_path):
    monkeypatch.setenv("TENSORGRADE_LANDLOCK", "0")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    for run in (
        grader_here("grade", "metrics", ROOT / "solutions/metrics.py", "--out", tmp_path),
        grader_here("doctor"),
    ):
        assert run.returncode in (1, 2)
        assert "WSL2 or a container will do), or pass --no-sandbox" in run.stderr + run.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.skipif(os.geteuid(), reason="it takes root to make a jail")
def test_the_doctor_finds_the_jail_sound(monkeypatch, jail_home):
    monkeypatch.setenv("TENSORGRADE_LANDLOCK", "0")
    monkeypatch.setenv("XDG_CACHE_HOME", str(jail_home))
    run = grader_here("doctor")
    assert (run.returncode, run.stdout.count("✓"), "no Landlock" in run.stdout) == (0, 9, True), run.stdout


def test_the_doctors_trials_fail_without_confinement():
    assert [claim for claim, holds in try_guards(None).items() if holds] == [
        "A submission can use its own folder",
        "A submission can train a model",
        "It is stopped when it runs too long",
    ]


def test_a_private_folder_among_the_libraries_is_carved_out(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    for folder in ("numpy", "grader/bundled", "course/solutions"):
        (packages / folder).mkdir(parents=True)
    (packages / "shortcut").symlink_to(packages / "course/solutions")
    monkeypatch.syspath_prepend(packages)
    sandbox = plan_sandbox([packages / "course"])
    assert [path for path in sandbox.readable if path.startswith(str(tmp_path))] == [str(packages / "numpy")]
