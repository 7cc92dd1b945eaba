import csv
import html
import io
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from textwrap import dedent

import psutil

from grader.batch.jobs import Job
from grader.checking.examining import examine, run_rounds
from grader.checking.recorded import read_recorded
from grader.cli import main
from grader.course import Course
from grader.reading.readings import Reader
from grader.reading.solution import read_solution
from grader.reading.source import Source, parse_source
from grader.reading.work import Work

COURSE = Course.bundled()
ROOT = COURSE.root
SECRET = "the tests' secret"
IMPORTS = "import keras, numpy as np, tensorflow as tf, matplotlib.pyplot as plt\n"
SIGMOID = "import numpy as np\n\ndef sigmoid(x):\n    return 1 / (1 + np.exp(-x))\n"
METRICS = COURSE.assignment("metrics")
# It earns the 7 points that checks can give, and its written answer waits for the other 2.
RIGHT = METRICS.solution.read_text()
MISTAKEN = RIGHT.replace("np.mean(y_true == y_pred)", "np.mean(y_true != y_pred)")
UNWRITTEN = RIGHT[: RIGHT.index("# A screening")]
TOTAL = """import numpy as np

def total(factor):
    "The sum of data/numbers.csv, times the factor."
    return factor * np.loadtxt("data/numbers.csv").sum()
"""
TOTAL_CHECK = """
def test_total_scaled(learner, reference, data):
    numbers = map(int, (data / "numbers.csv").read_text().split())
    assert learner.total(2) == reference.total(2) == 2 * sum(numbers)
"""


def source_of(code, modules=None):
    if code.lstrip().startswith("{"):
        return parse_source("work.ipynb", code.encode())
    return replace(Source.from_text("work.py", dedent(code)), modules=modules or {})


def program_of(code, name, modules=None):
    return Reader(source_of(code, modules)).narrow(name)


class Grading:
    def __init__(self, pool, course=COURSE):
        self.pool, self.course, self.recorded = pool, course, {}

    def judge(self, name, code, modules=None):
        assignment = next(each for each in self.course.assignments([]) if name in each.exercises)

        def job(program):
            if program.name not in self.recorded:
                done = self.run(Job(assignment.name, read_solution(assignment).programs[program.name], SECRET))
                self.recorded[program.name] = read_recorded(assignment)[program.name].with_outputs(done.outputs)
            return Job(assignment.name, program, SECRET, self.recorded[program.name], pictures=True)

        return self._best(assignment, name, code, modules, job)

    def self_check(self, name, code, modules=None):
        assignment = next(each for each in self.course.assignments([]) if name in each.exercises)
        recorded = read_recorded(assignment)
        return self._best(
            assignment,
            name,
            code,
            modules,
            lambda each: Job(assignment.name, each, "", recorded[each.name], hidden=False),
        )

    def _best(self, assignment, name, code, modules, job):
        """The exercise's own verdict, with no follow-through."""
        rounds = examine(Work.of(source_of(code, modules), assignment), [name], None)
        return run_rounds(rounds, assignment, lambda sitting: [self.run(job(each)).verdict for each in sitting])[name][
            1
        ]

    def run(self, job):
        [(_, done)] = self.pool.run([(None, job)])
        assert not done.fault, done.fault
        return done


def summary(verdict):
    return verdict.outcome, *(finding.cause for finding in verdict.findings)


def python(*arguments, cwd=ROOT, env=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=os.environ | (env or {}), timeout=900)


def grader(*arguments, cwd=ROOT, env=None):
    return python("-m", "grader", *arguments, cwd=cwd, env=env)


def grader_here(*arguments):
    """In this process, which spares each call the import of nbgrader."""
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
    return subprocess.CompletedProcess(arguments, status, *(stream.buffer.getvalue().decode() for stream in streams))


def succeed(*arguments):
    run = grader_here(*arguments)
    assert run.returncode == 0, run.stderr
    return run


def exported(out, kind="csv", *options, assignment="metrics", by=0):
    rows = list(csv.DictReader(io.StringIO(succeed("export", kind, assignment, "--out", out, *options).stdout)))
    return {list(row.values())[by]: row for row in rows}


def report_text(out, student, assignment="metrics"):
    page = (out / "reports" / student / assignment / "report.html").read_text()
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", page)).split())


def small_course(target):
    """`metrics` alone, which needs no TensorFlow."""
    parts = (
        "assignments/metrics",
        "solutions/metrics.py",
        "solutions/mistakes/metrics.py",
        "autograder_tests/test_metrics.py",
    )
    return copy_course(target, "course.toml", *parts)


def results_of(run):
    """What `--json` printed: each student's record, with the exercises by name."""
    records = json.loads(run.stdout)
    return {each["student"]: each | {"exercises": {one["name"]: one for one in each["exercises"]}} for each in records}


def copy_course(target, *parts):
    for part in parts or ("course.toml", "pytest.ini", "assignments", "solutions", "autograder_tests"):
        (target / part).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / part).is_dir():
            shutil.copytree(ROOT / part, target / part, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / part, target / part)
    return target


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def notebook_text(*cells):
    """In the oldest format that learners hand in: version 4.0, with no cell ids."""
    cells = [{"cell_type": "code", "source": cell.splitlines(True), "metadata": {}, "outputs": []} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells})


def new_environment(folder):
    """Gives its site-packages. It borrows this environment's libraries, but not the checkout."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def answer_sigmoid(path, formula="1 / (1 + np.exp(-x))"):
    replace_in(path, "    raise NotImplementedError", f"    return {formula}")


def processes_with_home(home, seconds=10):
    """Those of a run that was given this HOME, which even the fork server inherits. They get a moment to end."""
    deadline = time.monotonic() + seconds
    while True:
        found = [
            each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("HOME") == str(home)
        ]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.05)


def files_in(folder):
    """With the time of each, so that even writing the same again shows."""
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@contextmanager
def nbgraders_gradebook(out):
    """What formgrader itself reads and writes through."""
    from grader.classroom.gradebook.course_folder.library import api

    with api.Gradebook(f"sqlite:///{out}/gradebook.db", "tensorgrade") as gradebook:
        yield gradebook
        gradebook.db.commit()


def killed_at_step(step, *arguments):
    """Runs a command in a process that dies just before its nth access for writing. False if it got to its end."""
    if not (child := os.fork()):
        steps = itertools.count(1)

        def count(event, details):
            is_writing = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
            if (is_writing or event in ("os.rename", "os.remove", "sqlite3.connect")) and next(steps) == step:
                os._exit(9)

        sys.addaudithook(count)
        try:
            grader_here(*arguments)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


def data_course(folder):
    """A course whose one exercise, `total`, adds up the numbers in the course's data/numbers.csv."""
    files = {
        "course.toml": 'title = "Data"\n',
        "pytest.ini": (ROOT / "pytest.ini").read_text().replace("= tests", "= assignments"),
        "assignments/sums/assignment.toml": 'title = "Sums"\n[[exercises]]\nname = "total"\n',
        "assignments/sums/data/numbers.csv": "1\n2\n3\n",
        "assignments/sums/data/more/notes.md": "notes",
        "assignments/sums/data/.scale": "1",
        "assignments/sums/test_sums.py": TOTAL_CHECK,
        "autograder_tests/test_sums.py": "from grader.vocabulary import points\n"
        + TOTAL_CHECK.replace("def ", "@points(1)\ndef "),
        "solutions/sums.py": TOTAL,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    succeed("build", "--course", folder, "--jobs", "1")
    return folder
