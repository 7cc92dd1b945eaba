"""Grades a cohort with one `otter run` for each submission. Its report is a results.json; it writes no HTML."""

import json
import sys
import sysconfig
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cohort import Student
from benchmarks.measuring import ROOT, measured, timed
from benchmarks.nbgrader_course import submitted_notebook
from benchmarks.peer_cells import test_cells
from benchmarks.tools.run import Run
from grader.course import Assignment

_REQUIREMENT = "otter-grader==7.0.0"
_ENVIRONMENT = ROOT / ".venv" / f"otter-{sys.implementation.cache_tag}"
_TEST_FILE = """from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}

@test_case(points=1, hidden=True)
def test(env):
    exec({cell!r}, env)
"""


def grade(folder: Path, assignment: Assignment, cohort: list[Student]) -> Run:
    """Otter starts afresh for every submission, so it has no start-up that a class could share."""
    otter = install()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "tests").mkdir()
        for exercise, cell in test_cells(assignment).items():
            (scratch / "tests" / f"{exercise}.py").write_text(_TEST_FILE.format(name=exercise, cell=cell))
        timed([otter, "generate"], scratch)
        with measured() as usage:
            for student in cohort:
                (scratch / student.name).mkdir()
                notebook = submitted_notebook(folder, assignment, student)
                timed([otter, "run", notebook, "--output-dir", student.name], scratch)
        passed = {path.parent.name: _passes(path) for path in scratch.glob("*/results.json")}
    return Run(usage, passed, reports=len(passed), seconds_each=usage.seconds / len(cohort))


def install() -> Path:
    """Otter needs an older wrapt than ours, so it gets an environment of its own that borrows all other libraries."""
    marker = _ENVIRONMENT / _REQUIREMENT
    if not marker.exists():
        print(f"Installing {_REQUIREMENT} into {_ENVIRONMENT}", file=sys.stderr)
        venv.create(_ENVIRONMENT, clear=True, symlinks=True, with_pip=True)
        libraries = Path(sysconfig.get_path("purelib", "venv", {"base": str(_ENVIRONMENT)}))
        (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        timed([_ENVIRONMENT / "bin/python", "-m", "pip", "install", _REQUIREMENT], _ENVIRONMENT)
        marker.touch()
    return _ENVIRONMENT / "bin/otter"


def _passes(results: Path) -> int:
    return sum(test.get("score") == 1 for test in json.loads(results.read_bytes())["tests"])
