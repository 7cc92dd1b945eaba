"""Times the commands that work on a class's records, beside release 0.2.0 on the same class."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.cohort import Student, make_cohort, tested_exercises
from benchmarks.measuring import ROOT
from benchmarks.scale import write_download
from grader.course import Course

RELEASE = "2cfc926"
_TERMS = ["--zone=UTC", "--percent-per-day=10"]
# Work comes in on ten days in March, a tenth of the class on each.
COMMANDS = {
    "export csv": ["export", "csv", "metrics"],
    "export canvas": ["export", "canvas", "metrics"],
    "due, nobody late": ["due", "metrics", "2027-03-20", *_TERMS],
    "due, a tenth late": ["due", "metrics", "2027-03-09", *_TERMS],
    "due, everybody late": ["due", "metrics", "2027-02-28", *_TERMS],
    "mark": ["mark", "metrics", "s7", "accuracy", "0.5"],
    "report": ["report", "metrics"],
}


def _as_from_blackboard(number: int, _: Student) -> str:
    return f"metrics_s{number}_attempt_2027-03-{1 + number % 10:02}-10-00-00_work.ipynb"


def run(engine: Path, folder: Path, *arguments: str) -> tuple[float, bytes]:
    """The seconds that it takes, and what it prints."""
    command, environment = [sys.executable, "-m", "grader", *arguments], os.environ | {"PYTHONPATH": str(engine)}
    start = time.perf_counter()
    printed = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout
    return time.perf_counter() - start, printed


def grade_with_release(folder: Path, size: int) -> None:
    assignment, old = Course.bundled().assignment("metrics"), folder / "old"
    subprocess.run(["git", "archive", f"--output={folder}/release.tar", RELEASE], cwd=ROOT, check=True)
    shutil.unpack_archive(folder / "release.tar", folder / "release")
    old.mkdir()
    cohort = make_cohort(assignment, size, seed=4)
    # Left out, the written answers hold no grade back.
    for student in cohort:
        for exercise in student.answers.keys() - tested_exercises(assignment):
            del student.answers[exercise]
    write_download(old / "class.zip", assignment, cohort, _as_from_blackboard)
    people = (f"s{n},Student {n},s{n}@example.org,{10000 + n}" for n in range(1, size + 1))
    (old / "roster.csv").write_text("\n".join(["id,name,email,canvas id", *people]))
    run(folder / "release", old, "grade", "metrics", "class.zip", "--roster=roster.csv")


def compare(folder: Path) -> None:
    old, new = folder / "old", shutil.copytree(folder / "old", folder / "new")
    print(f"The migration takes {run(ROOT, new, 'report', 'metrics')[0]:.1f} s.")
    print(f"{'':22} {'0.2.0, s':>9} {'now, s':>7} {'ratio':>6}")
    for label, arguments in COMMANDS.items():
        before, now = run(folder / "release", old, *arguments)[0], run(ROOT, new, *arguments)[0]
        print(f"{label:22} {before:9.2f} {now:7.2f} {before / now:6.1f}", flush=True)
    exports = {
        run(engine, place, *COMMANDS["export csv"])[1] for engine, place in ((folder / "release", old), (ROOT, new))
    }
    if len(exports) > 1:
        raise SystemExit("The two give different grades.")
    print("Both give the same export.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=3000, help="students (default: 3000)")
    with tempfile.TemporaryDirectory() as name:
        grade_with_release(Path(name), parser.parse_args().size)
        compare(Path(name))
