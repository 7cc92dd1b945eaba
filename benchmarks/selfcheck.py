"""Times a learner's wait for a verdict, beside `nbgrader validate` on the same work."""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pexpect

from benchmarks import nbgrader_course
from benchmarks.cohort import Student, code_of
from benchmarks.measuring import timed
from grader.course import Course
from grader.reading.solution import read_solution

# Each edit keeps the answer right, but is new code, so that nothing can be reused.
EDITS = {
    "sigmoid": ("np.exp(-x))", "np.exp(-x)) + 0 * {}"),
    "build_circles_model": ("learning_rate=0.01", "learning_rate=0.01000{}"),
    "train_fashion_model": ("epochs=5", "epochs=5 + 0 * {}"),
}


def main(repeats: int) -> None:
    essentials = Course.bundled().assignment("essentials")
    answers = {name: code_of(program) for name, program in read_solution(essentials).programs.items()}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        student = Student("reference", answers)
        nbgrader_course.create(folder / "peer", essentials, [student], hidden=False)
        validate = [
            "nbgrader",
            "validate",
            str(nbgrader_course.submitted_notebook(folder / "peer", essentials, student)),
        ]
        peer = statistics.median(timed(validate, folder / "peer") for _ in range(repeats))
        timed(["grader", "release", "--course", str(essentials.course.root), "--out", "handout"], folder)
        script = Path(shutil.copy(essentials.solution, folder / "handout/assignments/essentials"))
        cold = [timed(["pytest", "-k", "sigmoid"], folder / "handout") for _ in range(repeats)]
        waits = {"cold pytest -k sigmoid": cold} | _watch(folder / "handout", script, repeats)
    print(f"Medians of {repeats} runs\n{'nbgrader validate':32} {peer:7.3f} s")
    for label, seconds in waits.items():
        print(f"{label:32} {statistics.median(seconds):7.3f} s  ratio {peer / statistics.median(seconds):.1f}")


def _watch(handout: Path, script: Path, repeats: int) -> dict[str, list[float]]:
    """From the save until the terminal shows the verdict."""
    waits: dict[str, list[float]] = {}
    command = ["-m", "grader", "watch", "essentials"]
    with pexpect.spawn(sys.executable, command, cwd=handout, encoding="utf-8", timeout=120) as terminal:
        terminal.expect("Every check passes")
        for name, (old, new) in EDITS.items():
            original = script.read_text()
            for number in range(1, repeats + 1):
                start = time.perf_counter()
                script.write_text(original.replace(old, new.format(number)))
                terminal.expect(f"Checking {name}")
                terminal.expect("Every check passes")
                waits.setdefault(f"watch {name}", []).append(time.perf_counter() - start)
    return waits


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    main(**vars(parser.parse_args()))
