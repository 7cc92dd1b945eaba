"""What Gradescope runs for each submission. It keeps results.json up to date while it grades."""

import json
import sys
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.exports.gradescope.rehearsal import POINTS_FILE
from grader.classroom.exports.gradescope.resources import grading_seconds, quickest_first
from grader.classroom.exports.gradescope.settings import open_source
from grader.classroom.exports.gradescope.turns import Examiner, take_turns
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.intake.files import files_in_folder
from grader.course import Assignment
from grader.errors import GraderFault, UsageError
from grader.reading.submission import Submission
from grader.reading.work import Work
from grader.reporting.text import LABELS, finding_text, points, printable
from grader.results.files import write_whole
from grader.results.result import ExerciseResult
from grader.running.confinement import plan_sandbox

_NOT_FINISHED = "Not finished: the autograder ran out of time, or was stopped, before it had graded this exercise."


@dataclass
class _Scoresheet:
    """The exercises that have been graded so far, as results.json shows them."""

    assignment: Assignment
    max_scores: dict[str, float]
    visibility: str
    file: str
    notes: list[str]
    graded: dict[str, ExerciseResult] = field(default_factory=dict)

    def report(self) -> dict[str, object]:
        checked = [name for name, each in self.assignment.exercises.items() if not each.written_points]
        lines = [f"Graded {self.file}.", *self.notes]
        if unfinished := [name for name in checked if name not in self.graded]:
            lines.insert(0, f"Not finished, and counted as 0: {', '.join(unfinished)}.")
        lines += [
            f"{name} is a written answer. Its {points(each.written_points)} points are given by a person."
            for name, each in self.assignment.exercises.items()
            if each.written_points
        ]
        return {
            "score": round(sum(each.score or 0 for each in self.graded.values()), 6),
            "output": printable("\n".join(lines)),
            "visibility": self.visibility,
            "tests": [self._test(name) for name in checked],
        }

    def _test(self, name: str) -> dict[str, object]:
        result = self.graded.get(name)
        return {
            "name": name,
            "score": result.score if result else 0,
            "max_score": self.max_scores[name],
            "status": "passed" if result and result.outcome == "passed" else "failed",
            "output": (finding_text(result, self.file) or LABELS[result.outcome][1]) if result else _NOT_FINISHED,
            "output_format": "text",
            "visibility": self.visibility,
        }


def grade_submission(root: Path) -> None:
    """After a fault or a hold no result is left, so that Gradescope shows a failed autograder and not a score."""
    results = root / "results" / "results.json"
    results.unlink(missing_ok=True)
    try:
        _grade(root, results)
    except Exception:
        results.unlink(missing_ok=True)
        raise


def _grade(root: Path, results: Path) -> None:
    settings, assignment = open_source(root / "source")
    deadline = time.monotonic() + grading_seconds(settings.timeout_minutes)
    submission, notes = _read_upload(root / "submission", assignment)
    if not (submission and submission.source):
        notes += [f"{submission.file}: {submission.problem}"] if submission else []
        output = printable("\n".join(["Nothing could be graded.", *notes]))
        _write(results, {"score": 0, "output": output, "visibility": "visible"})
        return
    max_scores = json.loads((root / "source" / POINTS_FILE).read_bytes())
    sheet = _Scoresheet(assignment, max_scores, settings.visibility, submission.file, notes)
    _write(results, sheet.report())
    sandbox = plan_sandbox([root, assignment.course.root, Path.home()])
    with closing(Examiner(assignment, Work.of(submission.source, assignment), settings.secret, sandbox)) as examiner:
        for result in take_turns(quickest_first(assignment), examiner.grade, lambda: deadline - time.monotonic()):
            if result.score is None:
                raise GraderFault(f"{result.name}: {result.findings[0].message}")
            sheet.graded[result.name] = result
            _write(results, sheet.report())


def _read_upload(folder: Path, assignment: Assignment) -> tuple[Submission | None, list[str]]:
    """The file to grade, and a note on each that was passed over."""
    files = list(files_in_folder(folder, lambda _: True))
    found = list(Chooser(assignment).choose([Delivery("you", "Your upload", files)]))
    notes = [
        f"{each.where.removeprefix(f'{folder}/')}: {each.reason}." for each in found if not isinstance(each, Submission)
    ]
    return next((each for each in found if isinstance(each, Submission)), None), notes


def _write(results: Path, report: dict[str, object]) -> None:
    content = json.dumps(report | {"output_format": "text", "stdout_visibility": "hidden"})
    write_whole(results, content.encode(), alone=True)


if __name__ == "__main__":
    try:
        grade_submission(Path(sys.argv[1]).resolve())
    except (GraderFault, UsageError) as error:
        sys.exit(f"GRADER FAULT: {error}")
