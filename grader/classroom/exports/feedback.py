"""The learners' reports, named so that they reach the right person."""

from collections.abc import Callable
from pathlib import Path

from grader.classroom.gradebook.standings import Entry, Standings
from grader.errors import UsageError
from grader.results.files import new_zip, write_whole
from grader.results.folder import OutputFolder

_COMMENT = b"tensorgrade feedback"


def _for_canvas(entry: Entry, _: Standings) -> str | None:
    """Canvas finds the student and the submission by the two numbers in the name that it gave the file."""
    return f"{entry.hand_in.prefix}feedback.html" if entry.hand_in.system == "canvas" and entry.hand_in.prefix else None


def _for_moodle(entry: Entry, standings: Standings) -> str | None:
    participant = standings.roster.participant(entry.student, entry.hand_in)
    if not (number := participant.number if participant else entry.hand_in.system == "moodle" and entry.hand_in.key):
        return None
    # Moodle splits the name at underscores, and passes over one that starts with a dot.
    name = "".join(sign if sign.isalnum() else " " for sign in entry.name or entry.student).strip()
    return f"{name or 'Participant'}_{number}_assignsubmission_file_/feedback.html"


def _by_student(entry: Entry, standings: Standings) -> str | None:
    return f"{entry.student}-{standings.assignment}.html"


NAMERS: dict[str, Callable[[Entry, Standings], str | None]] = {
    "canvas": _for_canvas,
    "moodle": _for_moodle,
    "files": _by_student,
}


def write_feedback(kind: str, standings: Standings, folder: OutputFolder, target: Path) -> tuple[int, list[str]]:
    """Gives the number of reports written, and a note on each that was not."""
    reports, notes = {}, []
    for entry in standings.entries:
        if not (name := NAMERS[kind](entry, standings)):
            notes.append(f"Left out: {entry.student} did not hand in through {kind.title()}.")
        elif entry.score is not None:
            reports[name] = folder.report_path(entry.student, standings.assignment)
    if not reports:
        raise UsageError("\n".join(["No report is ready to go back.", *notes]))
    if kind == "files" and target.suffix.lower() != ".zip":
        for name, path in reports.items():
            write_whole(target / name, path.read_bytes())
        return len(reports), notes
    with new_zip(target, _COMMENT) as archive:
        for name, path in reports.items():
            archive.write(path, name)
    return len(reports), notes
