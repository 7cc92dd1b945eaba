"""The autograder zip, and what it runs for each submission."""

import json
import re
import secrets
import sys
import zipfile
from contextlib import ExitStack
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from grader.batch.bundle import course_files
from grader.batch.keys import ENGINE, files_under
from grader.batch.starting import Choices, start_grading
from grader.classroom.intake.choosing import Chooser
from grader.classroom.intake.deliveries import Delivery
from grader.classroom.intake.files import files_in_folder
from grader.course import Assignment, Course
from grader.errors import GraderFault, UsageError
from grader.reading.submission import Submission
from grader.reporting.text import LABELS, finding_text, points, printable
from grader.results.files import new_zip, write_whole
from grader.results.folder import OutputFolder
from grader.results.result import Result

_SCRIPTS = Path(__file__).with_name("scripts")
# There is no gradebook and no class report on Gradescope.
_NOT_NEEDED = ("alembic", "copydetect", "nbformat", "nbgrader", "sqlalchemy", "traitlets")


def write_autograder(assignment: Assignment, secret: str | None, visibility: str, target: Path) -> None:
    """The secret is fixed in the zip, so that the same work always gets the same score."""
    files = {f"course/{name}": content for name, content in course_files(assignment, with_answers=True).items()}
    engine = files_under(path for path in ENGINE.iterdir() if path.name != "bundled")
    files |= {f"engine/{path.relative_to(ENGINE.parent).as_posix()}": path.read_bytes() for path in engine}
    files["grades/private/secret"] = (secret or secrets.token_hex(32)).encode()
    files["settings.json"] = json.dumps({"assignment": assignment.name, "visibility": visibility}).encode()
    files["requirements.txt"] = _requirements().encode()
    scripts = {path.name: path.read_bytes().replace(b"\r\n", b"\n") for path in _SCRIPTS.iterdir()}
    with new_zip(target, b"tensorgrade autograder") as archive:
        for name, content in sorted((files | scripts).items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _requirements() -> str:
    """At the versions installed here, which are those that the checks have been tried with."""
    lines = []
    for requirement in (each for each in requires("tensorgrade") or () if "extra ==" not in each):
        name = re.split(r"[^\w.-]", requirement)[0]
        if name not in _NOT_NEEDED:
            try:
                lines.append(f"{name}=={version(name)}\n")
            except ModuleNotFoundError:
                lines.append(f"{requirement}\n")
    return "".join(lines)


def grade_submission(root: Path) -> None:
    """After a fault or a hold no result is written, so that Gradescope shows a failed autograder and not a score."""
    source = root / "source"
    settings = json.loads((source / "settings.json").read_bytes())
    assignment = Course(source / "course").assignment(settings["assignment"])
    results = root / "results" / "results.json"
    results.unlink(missing_ok=True)
    files = list(files_in_folder(root / "submission", lambda _: True))
    found = list(Chooser(assignment).choose([Delivery("you", "Your upload", files)]))
    notes = [
        f"{each.where.removeprefix(f'{root}/submission/')}: {each.reason}."
        for each in found
        if not isinstance(each, Submission)
    ]
    if submissions := [each for each in found if isinstance(each, Submission)]:
        with OutputFolder(source / "grades").locked() as folder, ExitStack() as stack:
            # One job at a time, since the container is short of memory.
            [(_, result)] = start_grading(assignment, folder, Choices(jobs=1), 1, [root], stack).results(submissions)
        report = _report(result, assignment, notes, settings["visibility"])
    else:
        report = {
            "score": 0,
            "output": printable("\n".join(["Nothing could be graded.", *notes])),
            "visibility": "visible",
        }
    write_whole(results, json.dumps(report | {"output_format": "text", "stdout_visibility": "hidden"}).encode())


def _report(result: Result, assignment: Assignment, notes: list[str], visibility: str) -> dict[str, Any]:
    if faults := [f"{each.name}: {each.findings[0].message}" for each in result.exercises if each.score is None]:
        raise GraderFault("\n".join(faults))
    tests = []
    for exercise in result.exercises:
        if written := assignment.exercises[exercise.name].written_points:
            notes.append(f"{exercise.name} is a written answer. Its {points(written)} points are given by a person.")
            continue
        status = "passed" if exercise.outcome == "passed" else "failed"
        output = finding_text(exercise, result.file) or LABELS[exercise.outcome][1]
        test = {"name": exercise.name, "score": exercise.score, "max_score": exercise.max_score, "status": status}
        tests.append(test | {"output": output, "output_format": "text", "visibility": visibility})
    output = printable("\n".join([f"Graded {result.file}.", *notes]))
    return {"score": result.score, "output": output, "visibility": visibility, "tests": tests}


if __name__ == "__main__":
    try:
        grade_submission(Path(sys.argv[1]).resolve())
    except (GraderFault, UsageError) as error:
        sys.exit(f"GRADER FAULT: {error}")
